"""What one character's shape says about it, before it meets another."""

from dataclasses import dataclass, replace

import numpy as np

from tasks.model.arrays import Floats, Ints
from tasks.model.features import Feature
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
class BodyPlan:
    """One reading of which limb is which. Tips are proxy vertices, and rows are the values of `Slot`."""

    tips: Ints  # [6] -1 where the body lacks that limb
    face: int  # the front of an upright body's head, whose tip is the crown; otherwise -1
    beyond: Floats  # [6, 3] the area beyond the rig's wrist, elbow and shoulder, or their like; NaN for none
    others: Ints  # the tips of limbs that have no slot
    forward: Floats  # [3] zero for a body without arms or legs
    axis: Floats  # [3] toward the head
    upright: bool
    on_all_fours: bool
    cost: float  # the negative logarithm of its probability
    oddness: float  # how unlike its left and right limbs are: 0 for mirror images

    @property
    def has_limbs(self) -> bool:
        """Arms or legs."""
        return bool((self.tips[2:] >= 0).any())

    @property
    def is_rigged(self) -> bool:
        return not np.isnan(self.beyond).all()

    def unpaired(self, paired: Ints) -> Ints:
        """The tips of the limbs that are not among these."""
        tips = np.r_[self.tips[int(self.face in paired) :], self.others]
        return tips[(tips >= 0) & ~np.isin(tips, paired)]


@dataclass(frozen=True, eq=False)
class Digit:
    """A finger or a toe of the artist's rig, in the bind pose."""

    vertices: Ints  # of the input
    axis: Floats  # [k, 3] evenly spaced, from the knuckle to the tip


@dataclass(frozen=True, eq=False)
class Hand:
    tip: int  # of its limb
    axes: Floats  # [3, 3] columns: away from the wrist, away from the thumb, and square to both
    digits: tuple[Digit, ...]  # from the thumb on


@dataclass(frozen=True, eq=False)
class Anatomy:
    """Lengths are in units of the proxy's size."""

    proxy: Proxy
    points: Floats  # [P, 3] the proxy as it was built
    frames: Ints  # [F] frames that sample the clip
    poses: Floats  # [F, P, 3] the proxy in those frames
    strain: Floats  # [F] how far each is from the rest pose
    typical: int  # the entry of `frames` with the least
    bound: bool  # `points` are the bind pose of the artist's rig, not the typical frame
    plans: tuple[BodyPlan, ...]  # the likeliest first
    limbs: Limbs  # those of all the plans
    hands: tuple[Hand, ...]  # of the likeliest plan
    peaks: Ints  # every vertex that stands out at all
    relief: Floats  # [P] about 1 on the tips of ears and toes, 0 on the flat, negative in creases
    thinness: Floats  # [P] near 1 on ears, fins and other sheets
    mirror: SurfacePoints | None  # [P] each vertex's mirror image, if the body is symmetric in some pose
    core: Ints  # the proxy vertices in the middle of the body
    coarse_faces: Ints  # a still coarser mesh, for trying out pairings
    coarse_vertices: Ints  # its vertices among the proxy's
    up: Floats  # [3] a signed coordinate axis
    forward: Floats  # [3] as the user said, or else as is usual; a body with limbs has its own in its plan
    notes: tuple[str, ...]
    features: tuple[Feature, ...] = ()
    stand_in: Floats | None = None  # [P, 3] the shape in which a cloth is fitted

    def sample_of(self, frame: int) -> int:
        """The entry of `frames` that is this frame of the clip."""
        return int(np.searchsorted(self.frames, frame))

    def as_built(self) -> "Anatomy":
        """With the bind pose, or else the typical frame, as its only pose. A cloth has its stand-in."""
        first, pose = slice(1), self.points if self.stand_in is None else self.stand_in
        return replace(
            self, frames=self.frames[first], poses=pose[None], strain=self.strain[first], typical=0
        )

    @property
    def axes(self) -> Floats:
        """[3, 3] columns: left, up and `forward`."""
        return np.c_[np.cross(self.up, self.forward), self.up, self.forward]

    @property
    def is_compact(self) -> bool:
        """It has neither limbs nor ends, as a ball."""
        return bool((self.plans[0].tips < 0).all())
