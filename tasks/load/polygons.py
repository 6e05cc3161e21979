"""Splitting polygons into triangles, in file order and without new vertices."""

from pathlib import Path

import numpy as np

from tasks.load.checks import bad_file, check_size
from tasks.model.arrays import Floats, Ints

MAX_EAR_CLIPPED_CORNERS = 1000


def run_starts(counts: Ints) -> Ints:
    return np.cumsum(counts) - counts


def fan_corners(path: Path, counts: Ints) -> Ints:
    """For polygons with these corner `counts`, each triangle's places in the list of corners: [m, 3]."""
    counts = counts.astype(np.int64)
    if (counts < 3).any():
        face = np.argmax(counts < 3)
        raise bad_file(path, f"face {face} has only {counts[face]} corners, so it is damaged or cut off")
    check_size(path, 0, 0, int((counts - 2).sum()))
    polygon = np.repeat(np.arange(len(counts)), counts - 2)
    first = run_starts(counts)[polygon]
    second = first + 1 + np.arange(len(polygon)) - run_starts(counts - 2)[polygon]
    return np.stack([first, second, second + 1], axis=1)


def triangle_corners(path: Path, counts: Ints, indices: Ints, points: Floats) -> Ints:
    """Like `fan_corners`, but a concave n-gon whose fan would fold over itself is ear-clipped.

    Quads always keep the diagonal from their first corner, so that the split does not depend on the pose.
    """
    corners = fan_corners(path, counts)
    if counts.max(initial=0) <= 4 or indices.min() < 0 or indices.max() >= len(points):
        return corners
    a, b, c = points[indices[corners]].astype(np.float64).transpose(1, 0, 2)
    normals, starts = np.cross(b - a, c - a), run_starts(counts - 2)
    whole = np.add.reduceat(normals, starts)
    share = np.einsum("ij,ij->i", normals, np.repeat(whole, counts - 2, axis=0))
    folded = np.minimum.reduceat(share, starts) < -1e-3 * (whole**2).sum(axis=1)
    for polygon in np.flatnonzero(folded & (counts > 4) & (counts <= MAX_EAR_CLIPPED_CORNERS)):
        start, count = starts[polygon], counts[polygon]
        first = corners[start, 0]
        outline = points[indices[first : first + count]].astype(np.float64)
        corners[start : start + count - 2] = first + _clip_ears(outline, whole[polygon])
    return corners


def _clip_ears(outline: Floats, normal: Floats) -> Ints:
    axis = int(np.argmax(np.abs(normal)))
    flat = outline[:, (axis + 1) % 3] + 1j * np.sign(normal[axis]) * outline[:, (axis + 2) % 3]

    def is_ear(ring: list[int]) -> bool:
        a, b, c = flat[ring[:3]]
        others = flat[ring[3:]]
        inside = [(np.conj(q - p) * (others - p)).imag >= 0 for p, q in ((a, b), (b, c), (c, a))]
        return bool((np.conj(b - a) * (c - a)).imag > 0 and not np.all(inside, axis=0).any())

    ring, triangles, misses = list(range(len(flat))), [], 0
    # An outline that crosses itself runs out of ears. What is left of it becomes a fan.
    while len(ring) > 3 and misses < len(ring):
        if is_ear(ring):
            triangles.append(ring[:3])
            del ring[1]
            misses = 0
        else:
            ring.append(ring.pop(0))
            misses += 1
    return np.array(triangles + [[ring[0], ring[k], ring[k + 1]] for k in range(1, len(ring) - 1)])
