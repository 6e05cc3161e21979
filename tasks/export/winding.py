"""The consistent winding that smooth normals need."""

from dataclasses import replace

import numpy as np

from tasks.export.clip import Clip
from tasks.export.corners import turned
from tasks.geometry.topology import components, twins
from tasks.model.arrays import Ints, Mask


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
    layer = clip.layers[0]
    if layer.parents or layer.look.keeps_winding or not (flip := against_the_grain(layer.faces)).any():
        return clip, 0
    look = layer.look.with_corners(lambda values: turned(values, flip))
    return replace(clip, layers=(replace(layer, faces=turned(layer.faces, flip), look=look),)), int(
        flip.sum()
    )
