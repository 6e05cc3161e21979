"""A mesh as parallel cameras see it from eight sides, by a depth buffer in double precision."""

from typing import NamedTuple

import numpy as np

from tasks.geometry.kernel import kernel, plain
from tasks.geometry.mesh import area_normals, unit
from tasks.model.arrays import Floats, Ints, Mask

PIXELS = 160
MARGIN = 1e-4  # of a picture, lest its outermost pixels lie just on a straight outline
# To the corners of a flattened box. Each is also looked along backward, by keeping the farthest hit.
_AHEAD = unit(np.array([[1, y, z] for y in (-0.45, 0.45) for z in (-0.8, 0.8)]))
_ACROSS = unit(np.cross(_AHEAD, [0, 1, 0]))
_AXES = np.stack([_ACROSS, np.cross(_ACROSS, _AHEAD), _AHEAD], axis=1)
_TOWARD_EYE = _AHEAD[:, None] * np.array([[-1], [1]])


class Views(NamedTuple):
    """Pixels are [4, 2, PIXELS²]: by axis, by forward or backward, and along the rows."""

    face: Ints  # -1 where nothing shows
    depth: Floats  # along the axis
    normals: Floats  # [m, 3] unit
    window: Floats  # [4, 2, 2] the lowest and highest coordinates that each axis's pixels cover

    @staticmethod
    def of(points: Floats, faces: Ints, window: Floats | None = None) -> "Views":
        """Without a `window`, the pictures just hold the points."""
        points, faces = plain(points, float), plain(faces, np.int64)
        turned = (_AXES.reshape(-1, 3) @ points.T).reshape(len(_AXES), 3, -1)
        if window is None:
            window = np.stack([turned[:, :2].min(axis=2), turned[:, :2].max(axis=2)], axis=1)
            window += MARGIN * (window - window[:, ::-1])
        turned[:, :2] -= window[:, 0, :, None]
        turned[:, :2] *= (PIXELS - 1) / (window[:, 1] - window[:, 0] + 1e-30)[..., None]
        face = np.full((len(_AXES), 2, PIXELS**2), -1)
        depth = np.zeros(face.shape)
        for axis, coordinates in enumerate(turned):
            _rasterize(coordinates, faces, face[axis], depth[axis])
        return Views(face, depth, unit(area_normals(points, faces)), window)

    @property
    def covered(self) -> Mask:
        return self.face >= 0

    def from_behind(self) -> Mask:
        """For each covered pixel, whether it shows the back of its triangle."""
        facing = _TOWARD_EYE @ self.normals.T
        return np.take_along_axis(facing, self.face, axis=2)[self.covered] < 0


@kernel
def _rasterize(coordinates: Floats, faces: Ints, face: Ints, depth: Floats) -> None:
    """Keeps the nearest triangle of each pixel in row 0, and the farthest in row 1."""
    xs, ys, zs = coordinates[0], coordinates[1], coordinates[2]
    for f in range(len(faces)):
        a, b, c = faces[f, 0], faces[f, 1], faces[f, 2]
        left = max(np.ceil(min(xs[a], xs[b], xs[c])), 0.0)
        right = min(np.floor(max(xs[a], xs[b], xs[c])), PIXELS - 1.0)
        top = max(np.ceil(min(ys[a], ys[b], ys[c])), 0.0)
        bottom = min(np.floor(max(ys[a], ys[b], ys[c])), PIXELS - 1.0)
        if not (left <= right and top <= bottom):
            continue
        bx, by, cx, cy = xs[b] - xs[a], ys[b] - ys[a], xs[c] - xs[a], ys[c] - ys[a]
        area = bx * cy - by * cx
        if abs(area) < 1e-12:
            continue
        for y in range(int(top), int(bottom) + 1):
            for x in range(int(left), int(right) + 1):
                v = ((x - xs[a]) * cy - (y - ys[a]) * cx) / area
                w = (bx * (y - ys[a]) - by * (x - xs[a])) / area
                if min(v, w, 1 - v - w) < -1e-9:
                    continue
                pixel, z = y * PIXELS + x, zs[a] + v * (zs[b] - zs[a]) + w * (zs[c] - zs[a])
                if face[0, pixel] < 0 or z < depth[0, pixel]:
                    face[0, pixel], depth[0, pixel] = f, z
                if face[1, pixel] < 0 or z > depth[1, pixel]:
                    face[1, pixel], depth[1, pixel] = f, z
