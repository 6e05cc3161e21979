"""Bones that carry a mesh, and their motion."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tasks.model.arrays import Floats, Ints
from tasks.model.motion import Footwork

if TYPE_CHECKING:
    import scipy.sparse as sp


@dataclass(frozen=True, eq=False)
class BoneClip:
    """A clip of a `Skin`."""

    name: str
    fps: float
    moves: Floats  # [T, B, 4, 4] each bone's matrix from the bind pose to the frame


@dataclass(frozen=True, eq=False)
class Retargeted:
    clip: BoneClip  # of all the target's bones, in its own coordinates
    feet: Ints  # the limbs that both stand on
    source: Footwork
    result: Footwork


@dataclass(frozen=True, eq=False)
class Chain:
    """The bones of one paired limb, from the torso outward."""

    bones: Ints
    tip: Floats  # [3]
    knots: Floats  # the places in it of the elbow and the wrist, or of the skull; none if they are not known


@dataclass(frozen=True, eq=False)
class Armature:
    """The bones that have flesh, joined as the body is. Parents come first. In the input's units."""

    parents: Ints  # [B] -1 for the root
    joints: Floats  # [B, 3] where each hangs on its parent
    weights: "sp.csr_matrix"  # [n, B]
    points: Floats  # [n, 3] the bind pose, or the rest frame
    body: Ints  # the vertices that are no props
    chains: tuple[Chain, ...]  # in the order of the common skeleton's limbs
    filed: Ints  # [B] their numbers among the bones of the skin, or the joints of the common skeleton
    leaders: Ints  # for each of those, the one of these that it moves with, or -1 if it stays
    bound: bool  # it is the artist's
    upright: bool

    def line(self, limb: int) -> Floats:
        """[k + 1, 3] the joints of a limb, and then its tip."""
        return np.r_[self.joints[self.chains[limb].bones], [self.chains[limb].tip]]

    def arcs(self, limb: int) -> Floats:
        """[k + 1] how far along its `line` each of those is."""
        return np.r_[0, (np.linalg.norm(np.diff(self.line(limb), axis=0), axis=1) + 1e-12).cumsum()]

    def wrist(self, limb: int) -> int:
        """The place in a limb at which its hand or foot begins. On a peg leg that is the tip."""
        chain = self.chains[limb]
        return max(round(chain.knots[-1]) if len(chain.knots) else len(chain.bones) - 1, 1)


@dataclass(frozen=True, eq=False)
class RiggedFile:
    """A glTF with all that it refers to in one buffer."""

    document: str  # JSON
    buffer: Ints  # uint8
