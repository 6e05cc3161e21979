"""How the two layers of a compatible mesh take over from each other."""

from dataclasses import dataclass
from typing import NamedTuple

import scipy.sparse as sp

from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.surface import SurfacePoints


class Stations(NamedTuple):
    """The two points on one input between which each vertex's share of that input moves.

    The corners are the input's vertices and, numbered after them, the carrier's.
    """

    corners: Ints  # [2, N, 3] its place on the input, and its detour
    bary: Floats  # [2, N, 3]
    carrier: sp.csr_matrix  # [C, n] the carrier's vertices as mixes of the input's


@dataclass(frozen=True, eq=False)
class Handover:
    """Both layers ride on the carrier: the closed, coarse mesh that maps one proxy to the other.

    A layer on top has its own exact shape, and heads for its detour on the other body. Where the front has
    passed, it sinks, lies down on its own detour, and only then heads for its place on the other body.
    """

    faces: Ints  # [K, 3] the carrier's
    opposites: tuple[SurfacePoints, ...]  # [C] the point across the body from each vertex, on either input
    size: float  # sqrt(area) of the source, in its units
    on_carrier: SurfacePoints  # [N]
    layer: Ints  # [N] 0 for the source's, 1 for the target's
    front: Floats  # [N] the shape weight at which the target's layer comes out on top
    relief: Floats  # [N] how far it stands out, in sqrt(area)
    buried: Mask  # [N] it lies under other pieces of its own layer
    ends: Ints  # [N] the vertex to which its patch shrinks, or itself
