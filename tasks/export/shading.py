"""Smooth normals, and the consistent winding that they need."""

from dataclasses import replace

import numpy as np

from tasks.export.clip import Clip
from tasks.geometry.kernel import kernel
from tasks.geometry.topology import components, twins
from tasks.geometry.vector import cross, dot, minus, row
from tasks.model.arrays import Floats, Ints, Mask


def smooth_normals(points: Floats, faces: Ints) -> Floats:
    """Area-weighted unit normals [n, 3] float32, in one pass, as every frame of a long clip needs them."""
    return _smooth_normals(
        np.require(points, np.float32, ["C", "W"]), np.require(faces, np.int64, ["C", "W"])
    )


@kernel
def _smooth_normals(points: Floats, faces: Ints) -> Floats:
    sums = np.zeros((len(points), 3))
    for f in range(len(faces)):
        a, b, c = faces[f, 0], faces[f, 1], faces[f, 2]
        normal = cross(minus(row(points, b), row(points, a)), minus(row(points, c), row(points, a)))
        for vertex in (a, b, c):
            for axis in range(3):
                sums[vertex, axis] += normal[axis]
    normals = np.empty_like(points)
    for vertex in range(len(points)):
        size = np.sqrt(dot(row(sums, vertex), row(sums, vertex)))
        for axis in range(3):
            # An unused vertex, or a shell shrunk to a point, has no direction. Viewers still need one.
            normals[vertex, axis] = sums[vertex, axis] / size if size > 0 else (0.0, 1.0, 0.0)[axis]
    return normals


def against_the_grain(faces: Ints) -> Mask:
    """The triangles that are wound against most of their connected piece."""
    count, twin = len(faces), twins(faces)
    edge = np.flatnonzero(twin > np.arange(faces.size))
    clash = faces.ravel()[edge] == faces.ravel()[twin[edge]]
    if not clash.any():
        return np.zeros(count, bool)
    # Node f is a triangle as it is, and node count + f the same turned over. Links join those that agree.
    one, other = edge // 3, twin[edge] // 3
    side = components(
        2 * count, np.append(one, one + count), np.append(other + count * clash, other + count * ~clash)
    )
    kept, turned = side[:count], side[count:]
    votes = np.bincount(kept, minlength=side.max() + 1)
    return (votes[kept] < votes[turned]) | ((votes[kept] == votes[turned]) & (kept > turned))


def evenly_wound(clip: Clip) -> tuple[Clip, int]:
    """The clip with one winding for each piece, and the number of triangles turned over."""
    flip = against_the_grain(clip.sequence.faces)
    if not flip.any():
        return clip, 0

    def turned(corner_data: Floats) -> Floats:
        result = corner_data.copy()
        result[flip] = corner_data[flip][:, ::-1]
        return result

    look = clip.look
    look = replace(
        look,
        uvs=None if look.uvs is None else turned(look.uvs),
        colors=None if look.colors is None else turned(look.colors),
    )
    sequence = replace(clip.sequence, faces=turned(clip.sequence.faces), appearance=look)
    return replace(clip, sequence=sequence), int(flip.sum())
