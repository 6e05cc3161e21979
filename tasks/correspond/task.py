"""The correspond step's tasks. They are part of the patent's step 1, and count under `rig`."""

from dataclasses import replace

import numpy as np

from tasks.correspond.landmarks import find_landmarks
from tasks.correspond.pairing.naming import unpaired_limbs
from tasks.correspond.pairing.pair import pair_up
from tasks.correspond.registration.match import Match, register_pair
from tasks.correspond.rig_file.draft import SIDES, complete_draft
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Ints
from tasks.model.correspondence import LimbCorrespondence, PairingConfidence
from tasks.model.markers import Landmarks, Markers
from tasks.model.rig_settings import RigSettings
from tasks.model.sequence import MeshSequence
from tasks.runtime.task import step_task

SAME_TIP = 0.05  # in sqrt(area)

read_edited_rig = step_task("rig")(complete_draft)


@step_task("rig")
def pair_limbs(
    sequences: tuple[MeshSequence, MeshSequence],
    anatomies: tuple[Anatomy, Anatomy],
    markers: Markers | None,
    rests: tuple[int | None, int | None],
    edited: LimbCorrespondence | None,
    settings: RigSettings,
) -> tuple[LimbCorrespondence, PairingConfidence, Landmarks | None]:
    landmarks = find_landmarks(sequences, (anatomies[0].proxy, anatomies[1].proxy), markers)
    notes = tuple(
        f"The {side} {note}" for side, own in zip(SIDES, anatomies, strict=True) for note in own.notes
    )
    if edited is not None:
        rearranged = any(limb.tips[0] != limb.tips[1] for limb in edited.limbs)
        if landmarks is not None and landmarks.same_mesh and rearranged:
            landmarks = None
        one, other = (
            unpaired_limbs(
                anatomy, anatomy.plans[0], _taken(anatomy, edited, side), sequences[side], edited.rest[side]
            )
            for side, anatomy in enumerate(anatomies)
        )
        notes = ("The limbs are paired as the rig file says.", *notes)
        return edited, PairingConfidence(1.0, "none", (one, other), (False, False), notes), landmarks
    correspondence, pairing = pair_up(sequences, anatomies, rests, landmarks, settings)
    if rigged := [side for side, own in zip(SIDES, pairing.by_rig, strict=True) if own]:
        notes = (f"The rig in the file gave the limbs of the {' and the '.join(rigged)}.", *notes)
    return correspondence, replace(pairing, notes=notes), landmarks


def _taken(anatomy: Anatomy, correspondence: LimbCorrespondence, side: int) -> Ints:
    """The tips that were found at or beside those of a rig file."""
    tips = anatomy.proxy.vertex_near(np.array([limb.tips[side] for limb in correspondence.limbs]))
    return anatomy.limbs.tips[anatomy.limbs.depth[:, tips].min(axis=1) < SAME_TIP]


@step_task("rig")
def draw_sections(
    anatomies: tuple[Anatomy, Anatomy],
    correspondence: LimbCorrespondence,
    landmarks: Landmarks | None,
    fixed: tuple[bool, bool],
) -> Match:
    return register_pair(*anatomies, correspondence, landmarks, fixed)
