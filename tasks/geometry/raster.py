"""Which point of a mesh each pixel of a small orthographic view shows."""

import numpy as np

from tasks.geometry.kernel import kernel, plain
from tasks.model.arrays import Floats, Ints
from tasks.model.surface import SurfacePoints


def rasterize(points: Floats, faces: Ints, width: int) -> tuple[Ints, SurfacePoints]:
    """The pixels that are covered, row by row, and what they show. The view is of [-1, 1]², from +Z."""
    face, bary = np.full(width * width, -1), np.zeros((width * width, 3))
    _draw(plain((points + 1) * width / 2 - 0.5, float), plain(faces, np.int64), width, face, bary)
    covered = np.flatnonzero(face >= 0)
    return covered, SurfacePoints(face[covered], bary[covered])


@kernel
def _draw(points: Floats, faces: Ints, width: int, face: Ints, bary: Floats) -> None:
    nearest = np.full(len(face), -np.inf)
    for f in range(len(faces)):
        a, b, c = faces[f, 0], faces[f, 1], faces[f, 2]
        ax, ay = points[a, 0], points[a, 1]
        bx, by, cx, cy = points[b, 0] - ax, points[b, 1] - ay, points[c, 0] - ax, points[c, 1] - ay
        area = bx * cy - by * cx
        if area == 0:
            continue
        for y in range(max(int(ay + min(0.0, by, cy)), 0), min(int(ay + max(0.0, by, cy)) + 1, width)):
            for x in range(max(int(ax + min(0.0, bx, cx)), 0), min(int(ax + max(0.0, bx, cx)) + 1, width)):
                v, w = ((x - ax) * cy - (y - ay) * cx) / area, ((y - ay) * bx - (x - ax) * by) / area
                u, pixel = 1 - v - w, y * width + x
                depth = u * points[a, 2] + v * points[b, 2] + w * points[c, 2]
                if min(u, v, w) > -1e-9 and depth > nearest[pixel]:
                    nearest[pixel], face[pixel] = depth, f
                    bary[pixel, 0], bary[pixel, 1], bary[pixel, 2] = u, v, w
