"""Fit the weights of the cues by which a body's limbs are read, and test them on each character left out.

python -m benchmarks.fit_cues PAIRS.csv   rewrites weights.py in tasks/rig/limbs and tasks/correspond/pairing
"""

import argparse
import re
from concurrent.futures import ProcessPoolExecutor
from itertools import islice, pairwise, product
from pathlib import Path
from typing import NamedTuple

from flows.compose import defaults
from tasks.runtime.environment import prepare

prepare()

# ruff: noqa: E402
import numpy as np
import scipy

from benchmarks.fit_confidence import fit_confidence, fit_weight, surveyed, trial
from benchmarks.labelled_bodies import Labelled, labelled_bodies
from tasks.correspond.pairing import weights as pair_weights
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.rig_settings import RigSettings
from tasks.rig.anatomy import posed_proxy
from tasks.rig.limbs import weights as cue_weights
from tasks.rig.limbs.cues import reading_cues
from tasks.rig.limbs.readings import Evidence, search
from tasks.rig.limbs.survey import Survey, survey_branches

ROUNDS, KEPT = 4, 80  # each round adds the readings that the weights so far like best
PAIRS = 500
RIDGE = 0.05
# Cues whose sign is no matter of data.
AGAINST = (
    "twins|small|large|stubby|conical|(fore|hind) lift|unexplained|rises|far apart|girdles|shoulders|aside"
    "|other end|together|forked"
)
IN_FAVOUR = "(foot|strides|hind knee|head|head face) ahead|swings|head (along|detail)"

Weights = dict[str, float]


class Case(NamedTuple):
    group: str
    name: str
    survey: Survey
    right: Mask  # [K + 1, 6] whether each branch, or none, is right for each slot
    complete: bool  # the head and every arm and leg is among the branches

    def is_right(self, readings: Ints) -> Mask:
        return np.asarray(self.right[readings, np.arange(6)].all(axis=1))


class Choices(NamedTuple):
    cues: Floats  # [H, C]
    offsets: Floats  # [H]
    right: Mask  # [H]


def case_of(body: Labelled) -> Case:
    proxy, bones, posed, *_ = posed_proxy(body.character, defaults(RigSettings).proxy_vertices)
    survey = survey_branches(posed, bones, True, proxy.carrier, np.eye(3)[1] if bones else None, None)
    survey = survey._replace(evidence=Evidence(0 * survey.evidence.slots, np.zeros(3)))
    near = proxy.input_near(np.arange(len(posed.areas)))
    outer = (body.limb[near, None] == np.arange(6)) * (posed.areas * body.outer[near])[:, None]
    held = survey.branches.inside @ outer / (outer.sum(axis=0) + 1e-12)
    at_tip = body.limb[near][survey.branches.tips, None] == np.arange(6)
    right = (at_tip & (held > [0.02, 0.3, 0.3, 0.3, 0.3, 0.3])) | (held > 0.6)
    right &= held.sum(axis=1, keepdims=True) - held < 0.3
    missed = ~right.any(axis=0)
    missed[2:] = np.repeat(missed[2:].reshape(2, 2).any(axis=1), 2)
    complete = not np.delete(missed & np.isin(np.arange(6), body.limb), 1).any()
    right = np.r_[right & ~missed, [missed]]
    right[:, :2] |= (body.limb < 0).all()  # any end of a solid will do
    return Case(body.group, body.name, survey, right, complete)


def _true_readings(case: Case) -> Ints:
    options = [np.r_[np.arange(len(column) - 1), -1][column] for column in case.right.T]
    readings = np.array(list(islice(product(*options), 2000)))
    overlap = case.survey.traits[0].overlap[readings[:, :, None], readings[:, None]]
    apart = readings[~np.triu(overlap, 1).any(axis=(1, 2))]
    return apart[:: len(apart) // 30 + 1]


def _choices(case: Case, pools: list[Ints]) -> tuple[list[str], Choices]:
    cues = [reading_cues(traits, pool) for traits, pool in zip(case.survey.traits, pools, strict=True)]
    table = np.concatenate([np.array(list(own.values()), float).T for own in cues])
    up = np.repeat(np.arange(len(pools)), [len(pool) for pool in pools])
    return list(cues[0]), Choices(
        table, case.survey.handicaps[up], case.is_right(np.concatenate(pools)) & (up == 0)
    )


def _solve(names: list[str], choices: list[Choices], shares: Floats, start: Weights) -> Weights:
    """The most likely weights, where a reading's odds are exp(-cost) (a conditional logit, McFadden 1974)."""
    cues, offsets, right = map(np.concatenate, zip(*choices, strict=True))
    sizes = [len(own.right) for own in choices]
    starts, case = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
    scale = np.sqrt((cues**2).sum(axis=0) / ((cues != 0).sum(axis=0) + 1)) + 1e-3
    cues = cues / scale

    def loss(weights: Floats) -> tuple[float, Floats]:
        total, slopes = RIDGE * weights @ weights, np.zeros(len(cues))
        costs = cues @ weights + offsets
        for sign, own in ((1, costs), (-1, np.where(right, costs, np.inf))):
            least = np.minimum.reduceat(own, starts)
            odds = np.exp(least[case] - own)
            sums = np.add.reduceat(odds, starts)
            total += sign * shares @ (np.log(sums) - least)
            slopes -= sign * (shares / sums)[case] * odds
        return float(total), slopes @ cues + 2 * RIDGE * weights

    bounds = [(0 if re.search(AGAINST, n) else None, 0 if re.search(IN_FAVOUR, n) else None) for n in names]
    first = scale * [start.get(name, 0.0) for name in names]
    found = scipy.optimize.minimize(loss, first, jac=True, bounds=bounds, options={"maxiter": 80})
    return dict(zip(names, (found.x / scale).round(2).tolist(), strict=True))


def fit(cases: list[Case]) -> tuple[Weights, dict[str, Weights]]:
    """The weights from all cases, and for each group those from all the others."""
    cases = [case for case in cases if len(case.right) > 2 and len(_true_readings(case))]
    groups = np.array([case.group for case in cases])
    shares = 1 / (groups[:, None] == groups).sum(axis=1)
    pools, weights = [[_true_readings(case)] * len(case.survey.ups) for case in cases], Weights()
    for _ in range(ROUNDS):
        for case, own in zip(cases, pools, strict=True):
            for up, traits in enumerate(case.survey.traits):
                found = search(traits, case.survey.evidence, weights)[0][: KEPT // (5 if up else 1)]
                own[up] = np.unique(np.r_[own[up], found], axis=0)
        names, choices = zip(*map(_choices, cases, pools), strict=True)
        weights = _solve(names[0], list(choices), shares, weights)
    return weights, {
        group: _solve(
            names[0],
            [own for own, kept in zip(choices, groups != group, strict=True) if kept],
            shares[groups != group],
            Weights(),
        )
        for group in map(str, np.unique(groups))
    }


def reads_rightly(case: Case, weights: Weights) -> bool:
    """With up known, and the tail aside."""
    if len(case.right) <= 2:
        return False
    best = search(case.survey.traits[0], case.survey.evidence, weights)[0][0]
    return bool(case.complete and np.delete(case.right[best, np.arange(6)], 1).all())


def write_weights(module: Path, **values: object) -> None:
    """Keeps the module's docstring."""
    head = module.read_text(encoding="utf-8").rpartition('"""')[0]
    lines = []
    for name, value in values.items():
        rows = (
            [f'    "{key}": {weight + 0.0},' for key, weight in value.items()]
            if isinstance(value, dict)
            else []
        )
        lines += [f"{name} = {{", *rows, "}"] if rows else [f"{name} = {value}"]
    module.write_text("\n".join([f'{head}"""', "", *lines, ""]), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path, help="pairs of rigged characters, as for benchmarks.pairing")
    bodies = list(labelled_bodies(parser.parse_args().table))
    with ProcessPoolExecutor() as pool:
        # Names are no cue that is fitted, so a named rig would repeat its nameless twin.
        cases = list(pool.map(case_of, [body for body in bodies if not body.name.endswith("named")]))
    weights, left_out = fit(cases)
    write_weights(Path(cue_weights.__file__), CUES=weights)
    for kind in ("rigged", "baked", "bind pose", "still"):
        own = [reads_rightly(case, left_out[case.group]) for case in cases if case.name.endswith(kind)]
        print(f"{kind}: {sum(own)} of {len(own)} bodies are read rightly when their character is left out")
    fit_pairs([body for body in bodies if (body.limb > 1).any()], left_out)


def fit_pairs(bodies: list[Labelled], left_out: dict[str, Weights]) -> None:
    drawn = np.random.default_rng(0).integers(len(bodies), size=(PAIRS, 2))
    pairs = [(a, b) for a, b in drawn if bodies[a].group != bodies[b].group]
    with ProcessPoolExecutor() as pool:
        sides = list(
            pool.map(surveyed, bodies, [left_out[body.group] for body in bodies], range(len(bodies)))
        )
        trials = list(pool.map(trial, *zip(*((sides[a], sides[b]) for a, b in pairs), strict=True)))
    weight = fit_weight(trials)
    weights, sure, right = fit_confidence(trials, weight)
    write_weights(Path(pair_weights.__file__), FIT_WEIGHT=weight, CONFIDENCE=weights)
    for low, high in pairwise((0, 0.25, 0.5, 0.75, 0.9, 1)):
        own = right[(low < sure) & (sure <= high)]
        print(f"{low:.0%} to {high:.0%} sure: {own.sum()} of {len(own)} pairs are right")


if __name__ == "__main__":
    main()
