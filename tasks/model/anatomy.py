"""What one character's shape says about it, before it meets another."""

from dataclasses import dataclass

import numpy as np

from tasks.model.arrays import Floats, Ints
from tasks.model.proxy import Proxy
from tasks.model.surface import SurfacePoints


@dataclass(frozen=True, eq=False)
class Limbs:
    """Parts that stick out. Each is a stack of rings, at a depth that is measured from its tip."""

    tips: Ints  # [L] proxy vertices
    depth: Floats  # [L, P] the depth of the ring through each proxy vertex
    meets: Floats  # [L, L] the depth at which limb i runs into limb j
    apart: Floats  # [L, L] the distance along the surface between tips
    ring_depth: Floats  # [L, K] evenly spaced rings, from the tip to the core of the body
    ring_weights: Floats  # [L, K, P] each ring's centre as a mix of proxy vertices
    ring_radius: Floats  # [L, K]
    ring_area: Floats  # [L, K] the area between each ring and the tip


@dataclass(frozen=True, eq=False)
class Anatomy:
    """Lengths are in units of the proxy's size."""

    proxy: Proxy
    frames: Ints  # [F] frames that sample the clip
    poses: Floats  # [F, P, 3] the proxy in those frames
    strain: Floats  # [F] how far each is from the rest pose
    typical: int  # the entry of `frames` on which the proxy was built
    limbs: Limbs
    relief: Floats  # [P] about 1 on the tips of ears and toes, 0 on the flat, negative in creases
    thinness: Floats  # [P] near 1 on ears, fins and other sheets
    mirror: SurfacePoints | None  # [P] each vertex's mirror image, if the body is symmetric in some pose
    core: Ints  # the proxy vertices in the middle of the body
    coarse_faces: Ints  # a still coarser mesh, for trying out pairings
    coarse_vertices: Ints  # its vertices among the proxy's
    up: Floats  # [3] a signed coordinate axis

    def sample_of(self, frame: int) -> int:
        """The entry of `frames` that is this frame of the clip."""
        return int(np.searchsorted(self.frames, frame))

    @property
    def points(self) -> Floats:
        return self.poses[self.typical]
