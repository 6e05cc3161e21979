"""How two characters go together: the part of the rig that a user may edit, and the fit that follows."""

from dataclasses import dataclass
from typing import NamedTuple

from tasks.model.anatomy import Digit
from tasks.model.arrays import Floats
from tasks.model.roles import Role
from tasks.model.surface import SurfacePoints


@dataclass(frozen=True)
class LimbPair:
    name: str
    role: Role
    tips: tuple[int, int]  # a vertex of the source and one of the target
    # Depths from the tip, in sqrt(area), on the source and on the target.
    base: tuple[float, float]  # where the limb leaves the torso
    joints: tuple[tuple[float, float], ...]  # from the base outward


class DigitPair(NamedTuple):
    source: Digit
    target: Digit
    rotation: Floats  # [3, 3] from the one's hand to the other's


@dataclass(frozen=True)
class Spine:
    """Joints across the torso, which part some limbs from the root."""

    limbs: tuple[int, ...]  # their places among the paired limbs
    joints: tuple[float, ...]  # rising from 0, on the root's side, to 1, where these limbs branch


@dataclass(frozen=True)
class LimbCorrespondence:
    limbs: tuple[LimbPair, ...]
    spines: tuple[Spine, ...]
    rest: tuple[int, int]  # the frames in which source and target stand alike


@dataclass(frozen=True)
class UnpairedLimb:
    """It rides inside a segment."""

    name: str  # as in "tail" or "upper front left limb"
    vertex: int  # its tip
    place: tuple[float, ...]  # of that in the rest frame


@dataclass(frozen=True)
class PairingConfidence:
    """How the limb pairing was reached."""

    confidence: float  # the probability that every head, arm and leg has its true partner
    runner_up: str  # how the second-best pairing differs, in words
    unpaired: tuple[tuple[UnpairedLimb, ...], tuple[UnpairedLimb, ...]]  # the source's and the target's
    by_rig: tuple[bool, bool]  # its limbs are those of the artist's rig, and not those of its shape
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Registration:
    """The source's proxy bent onto the target's. Both are in like poses, in units of their size."""

    source: Floats  # [P, 3]
    target: Floats  # [Q, 3]
    fitted: Floats  # [P, 3] the source, lying on the target
    forward: SurfacePoints  # [P] on the target
    backward: SurfacePoints  # [Q] on the source
    trust: Floats  # [Q] from 0 to 1: how well the fit covers each target vertex
