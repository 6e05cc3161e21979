"""Fit how much a trial registration counts in the pairing, and the confidence, on labelled pairs.

Each body is read with the weights that were fitted without it, so the confidence is that for unseen ones.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy

from benchmarks.labelled_bodies import Labelled
from flows.compose import defaults
from tasks.correspond.pairing.confidence import doubts, lead
from tasks.correspond.pairing.pair import ranked_pairings
from tasks.correspond.pairing.proposals import Proposal
from tasks.correspond.pairing.ranking import Candidate
from tasks.geometry.mesh import vertex_areas
from tasks.geometry.rotations import rotation_about
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Mask
from tasks.model.rig_settings import RigSettings
from tasks.model.roles import Slot
from tasks.rig.anatomy import survey
from tasks.rig.limbs.weights import CUES

TURNED_SHARE = 0.25  # of the bodies face some other way than +Z
RIDGE = 0.5


class Surveyed(NamedTuple):
    anatomy: Anatomy
    outer: Floats  # [6, P] each vertex's share of the outer part of each true limb


class Trial(NamedTuple):
    """The candidates of one pair."""

    proposals: list[Proposal]
    misfits: Floats
    right: Mask
    unfitted: float
    doubts: list[dict[str, float]]

    def costs(self, fit_weight: float) -> Floats:
        return np.array([proposal.cost for proposal in self.proposals]) + fit_weight * self.misfits


def surveyed(body: Labelled, weights: dict[str, float], seed: int) -> Surveyed:
    random, character = np.random.default_rng(seed), body.character
    turn = rotation_about(np.eye(3)[1], random.uniform(0, 2 * np.pi) * (random.random() < TURNED_SHARE))
    skin = character.skin
    skin = skin and replace(skin, joints=skin.joints @ turn, bind_pose=skin.bind_pose @ turn)
    CUES.update(weights)  # in this worker process alone
    anatomy = survey(
        replace(character, vertices=character.vertices @ turn, skin=skin, up_axis="y"), defaults(RigSettings)
    )
    near = anatomy.proxy.input_near(np.arange(len(anatomy.points)))
    areas = vertex_areas(anatomy.points, anatomy.proxy.faces) * body.outer[near]
    outer = (body.limb[near] == np.arange(len(Slot))[:, None]) * areas
    return Surveyed(anatomy, outer / (outer.sum(axis=1, keepdims=True) + 1e-30))


def trial(source: Surveyed, target: Surveyed) -> Trial:
    anatomies = source.anatomy, target.anatomy
    ranked, _, unfitted = ranked_pairings(
        anatomies, (None, None), None, defaults(RigSettings).pairings_fitted
    )
    wanted = source.outer.any(axis=1) & target.outer.any(axis=1) & (np.arange(len(Slot)) != Slot.tail.value)

    def is_right(candidate: Candidate) -> bool:
        one, other = (
            side.outer @ (anatomy.limbs.depth < rings.depth[:, :1]).T > 0.4
            for side, anatomy, rings in zip(
                (source, target), candidate.anatomies, (candidate.source, candidate.target), strict=True
            )
        )
        return bool((one & other)[wanted].any(axis=1).all())

    return Trial(
        [candidate.proposal for candidate in ranked],
        np.array([candidate.misfit for candidate in ranked]),
        np.array([is_right(candidate) for candidate in ranked]),
        unfitted,
        [doubts(candidate.proposal, candidate.misfit, anatomies) for candidate in ranked],
    )


def fit_weight(trials: list[Trial]) -> float:
    def loss(weight: float) -> float:
        shares = (scipy.special.softmax(-own.costs(weight)) @ own.right for own in trials if own.right.any())
        return -float(sum(np.log(share + 1e-3) for share in shares))

    return round(float(scipy.optimize.minimize_scalar(loss, bounds=(0, 20)).x), 2)


def fit_confidence(trials: list[Trial], weight: float) -> tuple[dict[str, float], Floats, Mask]:
    """The weights of a logistic regression; and for each pair its confidence, and whether it is right."""
    best = [int(own.costs(weight).argmin()) for own in trials]
    table = np.array([list(own.doubts[row].values()) for own, row in zip(trials, best, strict=True)])
    right = np.array([own.right[row] for own, row in zip(trials, best, strict=True)])
    leads = np.array([lead(np.sort(own.costs(weight)), own.unfitted) for own in trials])

    def loss(weights: Floats) -> float:
        sure = leads * scipy.special.expit(table @ weights)
        return -np.log(np.where(right, sure, 1 - sure) + 1e-9).sum() + RIDGE * weights[1:] @ weights[1:]

    found = scipy.optimize.minimize(loss, np.zeros(table.shape[1])).x.round(2)
    return (
        dict(zip(trials[0].doubts[0], found.tolist(), strict=True)),
        leads * scipy.special.expit(table @ found),
        right,
    )
