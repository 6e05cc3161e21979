"""The rig step's tasks."""

import numpy as np

from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats
from tasks.model.markers import Markers, Ties
from tasks.model.plan import Plan, Verdict
from tasks.model.rig import Outline, Pose, Rig
from tasks.model.sequence import MeshSequence
from tasks.rig.cage.build import build_rig
from tasks.rig.cage.carry import carry_rig
from tasks.rig.fit.match import Match, follow_plan
from tasks.rig.pairing.plan import make_plan
from tasks.rig.pairing.side import Side
from tasks.rig.pairing.ties import find_ties, limb_votes
from tasks.rig.settings import RigSettings
from tasks.rig.survey.anatomy import survey
from tasks.runtime.task import task


def _axis(name: str | None) -> Floats | None:
    if name is None:
        return None
    return np.eye(3)["xyz".index(name[-1].lower())] * (-1 if name[0] == "-" else 1)


@task
def survey_body(
    sequence: MeshSequence,
    settings: RigSettings,
    rest: int | None,
    up: str | None,
    forward: str | None = None,
) -> Anatomy:
    return survey(sequence, settings, rest, _axis(up), _axis(forward))


@task
def pair_limbs(
    sequences: tuple[MeshSequence, MeshSequence],
    anatomies: tuple[Anatomy, Anatomy],
    markers: Markers | None,
    rests: tuple[int | None, int | None],
    forwards: tuple[str | None, str | None],
    edited: Plan | None,
    settings: RigSettings,
) -> tuple[Plan, Verdict, Ties | None]:
    ties = find_ties(sequences, (anatomies[0].proxy, anatomies[1].proxy), markers)
    if edited is not None:
        rearranged = any(limb.tips[0] != limb.tips[1] for limb in edited.limbs)
        if ties is not None and ties.same_mesh and rearranged:
            ties = None
        one, other = (max(len(anatomy.limbs.tips) - len(edited.limbs), 0) for anatomy in anatomies)
        return (
            edited,
            Verdict(1.0, "none", (one, other), ("The limbs are paired as the rig file says.",)),
            ties,
        )
    source, target = map(Side.of, anatomies, rests, map(_axis, forwards))
    return *make_plan(source, target, None if ties is None else limb_votes(*anatomies, ties), settings), ties


@task
def draw_sections(
    anatomies: tuple[Anatomy, Anatomy], plan: Plan, ties: Ties | None, fixed: tuple[bool, bool]
) -> Match:
    return follow_plan(*anatomies, plan, ties, fixed)


@task
def build_cage(sequence: MeshSequence, anatomy: Anatomy, outline: Outline, settings: RigSettings) -> Rig:
    return build_rig(sequence, anatomy, outline, settings)


@task
def carry_to_frame(frame: int, sequence: MeshSequence, rig: Rig) -> Pose:
    return carry_rig(rig, sequence.vertices[frame])
