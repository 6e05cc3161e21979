"""Smooth normals, and the consistent winding that they need."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from tasks.export.clip import Clip
from tasks.geometry.mesh import area_normals, lengths
from tasks.geometry.topology import components, twins
from tasks.model.arrays import Floats, Ints, Mask


class SmoothNormals:
    """Area-weighted unit normals [n, 3] float32, for any frame of one mesh."""

    def __init__(self, faces: Ints, count: int) -> None:
        self.faces = np.require(faces, np.int64, ["C", "W"])
        columns = np.arange(0, faces.size + 1, 3)
        self.around = sp.csc_matrix(
            (np.ones(faces.size), faces.flatten(), columns), (count, len(faces))
        ).tocsr()

    def __call__(self, points: Floats) -> Floats:
        normals = self.around @ area_normals(points, self.faces)
        size = lengths(normals)
        # An unused vertex, or a shell shrunk to a point, has no direction. Viewers still need a unit vector.
        flat = size < 1e-100
        normals[flat], size[flat] = (0, 1, 0), 1
        normals /= size[:, None]
        return normals.astype(np.float32)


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
