"""Pair the limbs of two characters and place their joints."""

from collections.abc import Iterator

import numpy as np

from tasks.correspond.limb_samples import LimbSamples
from tasks.correspond.pairing.alignment import align_limbs
from tasks.correspond.pairing.confidence import confidence, doubts, lead
from tasks.correspond.pairing.joints import choose_joints
from tasks.correspond.pairing.marked import follow_markers
from tasks.correspond.pairing.naming import difference, limb_names, unpaired_limbs
from tasks.correspond.pairing.proposals import Proposal, proposals, same_limbs
from tasks.correspond.pairing.ranking import Candidate, rank_pairings
from tasks.correspond.spines import Torso, limb_groups, spine_joints
from tasks.model.anatomy import Anatomy
from tasks.model.correspondence import LimbCorrespondence, LimbPair, PairingConfidence, Spine
from tasks.model.markers import Landmarks
from tasks.model.rig_settings import RigSettings
from tasks.model.roles import Role
from tasks.model.sequence import MeshSequence

HOPELESS = 8.0  # nats behind the best proposal: no fit makes up for that


def ranked_pairings(
    anatomies: tuple[Anatomy, Anatomy],
    rests: tuple[int | None, int | None],
    landmarks: Landmarks | None,
    most: int,
) -> tuple[list[Candidate], list[Proposal], float]:
    """The candidates that were fitted, best first; the other proposals; and the chance of all others."""
    if landmarks is not None and landmarks.same_mesh:
        proposed = [same_limbs(*anatomies)]
    else:
        proposed = proposals(*anatomies, may_turn=landmarks is not None)
    known = min(float(np.exp([-proposal.cost for proposal in proposed]).sum()), 1.0)
    if landmarks is not None and not landmarks.same_mesh:
        followed = (follow_markers(anatomies, proposal, landmarks.proxy_vertices) for proposal in proposed)
        unique = {one.key(): one for one in sorted(followed, key=lambda one: -one.cost)}
        proposed = sorted(unique.values(), key=lambda one: one.cost)
    count = min(most, sum(proposal.cost < proposed[0].cost + HOPELESS for proposal in proposed))
    odds = np.exp([proposed[0].cost - proposal.cost for proposal in proposed])
    unfitted = 1 - known * odds[:count].sum() / odds.sum()
    return rank_pairings(anatomies, rests, proposed[:count]), proposed[count:], unfitted


def pair_up(
    sequences: tuple[MeshSequence, MeshSequence],
    anatomies: tuple[Anatomy, Anatomy],
    rests: tuple[int | None, int | None],
    landmarks: Landmarks | None,
    settings: RigSettings,
) -> tuple[LimbCorrespondence, PairingConfidence]:
    ranked, unlikely, unfitted = ranked_pairings(anatomies, rests, landmarks, settings.pairings_fitted)
    (best, *others), costs = ranked, np.array([candidate.cost for candidate in ranked])
    sure = confidence(lead(costs, unfitted), doubts(best.proposal, best.misfit, anatomies))
    limbs = tuple(_limbs(best, settings.bone_length))
    rest = int(anatomies[0].frames[best.poses[0]]), int(anatomies[1].frames[best.poses[1]])
    spines = _spines(best.anatomies[0], best.source, limbs, settings.bone_length)
    one, other = map(unpaired_limbs, anatomies, best.proposal.plans, best.proposal.tips.T, sequences, rest)
    rivals = [*(candidate.proposal for candidate in others), *unlikely]
    is_known = landmarks is not None and landmarks.same_mesh
    pairing = PairingConfidence(
        1.0 if is_known else sure,
        difference(best, rivals[0]) if rivals else "none",
        (one, other),
        (anatomies[0].plans[0].is_rigged, anatomies[1].plans[0].is_rigged),
    )
    return LimbCorrespondence(limbs, spines, rest), pairing


def _limbs(best: Candidate, bone_length: float) -> Iterator[LimbPair]:
    source, target = best.source, best.target
    if best.joints is None:
        target = align_limbs(*best.anatomies, source, target, best.poses)
    tips = [anatomy.proxy.input_near(anatomy.limbs.tips).tolist() for anatomy in best.anatomies]
    for row, (name, role) in enumerate(limb_names(best.proposal)):
        chosen = [
            0,
            *choose_joints(source, target, row, bone_length, best.joints[row] if best.joints else []),
        ]
        base, *joints = map(
            tuple, np.c_[source.depth[row, chosen], target.depth[row, chosen]].round(4).tolist()
        )
        yield LimbPair(name, role, (tips[0][row], tips[1][row]), base, tuple(joints))


def _spines(
    anatomy: Anatomy, rings: LimbSamples, limbs: tuple[LimbPair, ...], bone_length: float
) -> tuple[Spine, ...]:
    torso = Torso(anatomy.points, anatomy.proxy.faces, anatomy.limbs.depth, rings.depth[:, 0])
    head = next((number for number, limb in enumerate(limbs) if limb.role is Role.head), None)
    groups = limb_groups(rings.centre[anatomy.typical, :, 0], head)
    spines = (Spine(tuple(group), spine_joints(torso.field(group).length, bone_length)) for group in groups)
    return tuple(spine for spine in spines if spine.joints)
