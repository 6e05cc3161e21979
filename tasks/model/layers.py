"""How the two layers of a compatible mesh take over from each other."""

from dataclasses import dataclass

import scipy.sparse as sp

from tasks.model.arrays import Floats, Ints
from tasks.model.surface import SurfacePoints


@dataclass(frozen=True, eq=False)
class Handover:
    """Both layers ride on the carrier: the closed, coarse mesh that maps one proxy to the other.

    A layer that shows has its own exact shape, and heads for its `detours` on the other body. Where the front
    has passed, it sinks, lies down on its own `detours`, and heads for its place in the `SurfaceMap`.
    """

    faces: Ints  # [K, 3] the carrier's
    carriers: tuple[sp.csr_matrix, ...]  # [C, n] its vertices as mixes of each input's
    on_carrier: SurfacePoints  # [N]
    # For each input, [N, 3] corners and their weights. The carrier's vertices are numbered after the input's.
    detours: tuple[tuple[Ints, Floats], ...]
    layer: Ints  # [N] 0 for the source's, 1 for the target's
    front: Floats  # [N] the shape weight at which the target's layer comes out on top
    relief: Floats  # [N] how far it stands out, in sqrt(area)
    depth: Floats  # [N, 2] how far it may sink into each body, in sqrt(area)
    size: float  # sqrt(area) of the source, in its units
