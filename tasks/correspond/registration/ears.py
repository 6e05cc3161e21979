"""Find ears that a fit has left apart. They are too small to be found as limbs, but can be paired as such."""

from typing import NamedTuple

import numpy as np

from tasks.correspond.limb_warp import THIN_LIMB, PosedProxy
from tasks.geometry.mesh import lengths, sum_by, vertex_areas
from tasks.geometry.topology import components, half_edges
from tasks.model.arrays import Floats, Ints

SPIKE, SHEET = 0.85, 0.4  # the relief or the thinness that an ear has
LEAST_HEIGHT = 1.35  # from the limb's axis, in its radii: a collar or a brow has less
# In sqrt(area): ears stand clear of the tip, and about equally far from it.
CLEAR, LEVEL = 0.06, 0.012
UNEQUAL = 3.0  # the most that two ears differ in area
MET, TOO_FAR = 0.035, 0.14
FAR_FOR_ITS_SIZE = 2.0  # a large ear is unmistakable, and is fetched from so many times its width
UNEVEN = 1.5  # true pairs are about equally far from their partners


class Ears(NamedTuple):
    tips: Ints  # [2]
    width: float  # the root of the area of each


def ears_apart(source: PosedProxy, target: PosedProxy, fitted: Floats) -> tuple[int, Ints] | None:
    """Their limb, and their tips [side, ear] in pairs. `fitted` is the source, lying on the target."""
    for limb, (one, other) in enumerate(zip(_ears(source), _ears(target), strict=True)):
        if one is None or other is None:
            continue
        options = np.array([other.tips, other.tips[::-1]])
        distances = lengths(target.points[options] - fitted[one.tips])
        nearer = distances.sum(axis=1).argmin()
        near, far = np.sort(distances[nearer])
        if near > MET and far < min(TOO_FAR + FAR_FOR_ITS_SIZE * max(one.width, other.width), UNEVEN * near):
            return limb, np.array([one.tips, options[nearer]])
    return None


def _ears(body: PosedProxy) -> list[Ears | None]:
    """For each thick limb, the two like spikes or sheets, side by side, that stand out most."""
    raised, (tail, head) = (body.relief > SPIKE) | (body.thinness > SHEET), half_edges(body.faces)
    inside, areas = raised[tail] & raised[head], vertex_areas(body.points, body.faces)
    vertices = np.flatnonzero(raised)
    piece = np.unique(components(len(raised), tail[inside], head[inside])[vertices], return_inverse=True)[1]
    found: list[Ears | None] = [None] * len(body.centre)
    if len(vertices) == 0:
        return found
    area = np.bincount(piece, areas[vertices])
    middle = sum_by(piece, areas[vertices, None] * body.points[vertices], len(area)) / area[:, None]
    # An elephant's ears are behind the base of its head, so there the nearest base decides.
    deepest = np.array([np.bincount(piece, along[vertices] + 1, len(area)) for along in body.along])
    bases = lengths(body.centre[:, :1] - middle)
    holder = np.where(deepest.any(axis=0), deepest.argmax(axis=0), bases.argmin(axis=0))
    for limb, (centre, radius) in enumerate(zip(body.centre, np.median(body.radius, axis=1), strict=True)):
        height = lengths(body.points[vertices, None] - centre).min(axis=1)
        tips = np.lexsort((height, piece))[np.cumsum(np.bincount(piece)) - 1]
        reach = lengths(middle[:, None] - centre[[-1, -5]])
        own = (holder == limb) & (reach[:, 0] > CLEAR)
        standing = (own & (height[tips] > LEAST_HEIGHT * radius)) * height[tips] * area**0.25
        level = np.abs(reach[:, None] - reach).max(axis=2) < LEVEL + np.sqrt(area) / 4
        alike = level & level.T & (np.abs(np.log(area[:, None] / area)) < np.log(UNEQUAL))
        scores = np.triu(alike * np.minimum(standing[:, None], standing), 1)
        if body.radius[limb].max() > 2 * THIN_LIMB and radius > THIN_LIMB and scores.any():
            pair = list(np.unravel_index(scores.argmax(), scores.shape))
            found[limb] = Ears(vertices[tips[pair]], float(np.sqrt(area[pair].mean())))
    return found
