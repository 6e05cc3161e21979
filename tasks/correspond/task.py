"""The correspond step's tasks. They are part of the patent's step 1, and count under `rig`."""

from tasks.correspond.landmarks import find_landmarks, limb_votes
from tasks.correspond.pairing.pair import pair_up
from tasks.correspond.pairing.side import Side
from tasks.correspond.registration.match import Match, register_pair
from tasks.geometry.level import axis_named
from tasks.model.anatomy import Anatomy
from tasks.model.correspondence import LimbCorrespondence, PairingConfidence
from tasks.model.markers import Landmarks, Markers
from tasks.model.rig_settings import RigSettings
from tasks.model.sequence import MeshSequence
from tasks.runtime.task import task


@task(step="rig")
def pair_limbs(
    sequences: tuple[MeshSequence, MeshSequence],
    anatomies: tuple[Anatomy, Anatomy],
    markers: Markers | None,
    rests: tuple[int | None, int | None],
    forwards: tuple[str | None, str | None],
    edited: LimbCorrespondence | None,
    settings: RigSettings,
) -> tuple[LimbCorrespondence, PairingConfidence, Landmarks | None]:
    landmarks = find_landmarks(sequences, (anatomies[0].proxy, anatomies[1].proxy), markers)
    if edited is not None:
        rearranged = any(limb.tips[0] != limb.tips[1] for limb in edited.limbs)
        if landmarks is not None and landmarks.same_mesh and rearranged:
            landmarks = None
        one, other = (max(len(anatomy.limbs.tips) - len(edited.limbs), 0) for anatomy in anatomies)
        return (
            edited,
            PairingConfidence(1.0, "none", (one, other), ("The limbs are paired as the rig file says.",)),
            landmarks,
        )
    source, target = map(Side.of, anatomies, rests, map(axis_named, forwards))
    return *pair_up(
        source, target, None if landmarks is None else limb_votes(*anatomies, landmarks), settings
    ), landmarks


@task(step="rig")
def draw_sections(
    anatomies: tuple[Anatomy, Anatomy],
    correspondence: LimbCorrespondence,
    landmarks: Landmarks | None,
    fixed: tuple[bool, bool],
) -> Match:
    return register_pair(*anatomies, correspondence, landmarks, fixed)
