"""Search the pairings of limbs by cues that cost almost nothing."""

from collections.abc import Iterator
from itertools import combinations, groupby, product
from typing import TypeAlias

import numpy as np
import scipy

from tasks.correspond.limb_samples import limb_samples, torso_rotation
from tasks.correspond.pairing.naming import name_limbs
from tasks.correspond.pairing.side import Side
from tasks.geometry.mesh import lengths
from tasks.geometry.rotations import rotation_about, swing
from tasks.model.arrays import Floats, Ints

Pairs: TypeAlias = tuple[tuple[int, int], ...]  # (source limb, target limb), sorted

HEADINGS = 12
BEAM, ROUNDS = 8, 3


def promising_pairings(source: Side, target: Side, votes: Floats | None) -> dict[Pairs, float]:
    """Every pairing that a beam search met, with its cost, cheapest first. See `limb_votes` for `votes`."""
    costs: dict[Pairs, float] = {}
    fresh = set(_assignments(source, target))
    for _ in range(ROUNDS + 1):
        for _size, group in groupby(sorted(fresh, key=lambda pairs: (len(pairs), pairs)), key=len):
            batch = list(group)
            costs.update(zip(batch, _judge(source, target, np.array(batch), votes).tolist(), strict=True))
        ranked = sorted(costs, key=costs.__getitem__)
        fresh = {
            near for pairs in ranked[:BEAM] for near in _neighbours(pairs, source, target)
        } - costs.keys()
    return {pairs: costs[pairs] for pairs in ranked}


def _assignments(source: Side, target: Side) -> Iterator[Pairs]:
    """The best assignment of limbs under each heading, upright or reared as a person is to a quadruped."""
    curves = []
    for side in (source, target):
        curve = side.curves[:, ::4] - side.anatomy.points.mean(axis=0)
        curves.append(curve / np.sqrt((curve**2).sum(axis=2).mean()))
    up = source.anatomy.up
    tilts = swing(np.r_[np.eye(3), -np.eye(3)], np.tile(up, (6, 1)))
    turns = rotation_about(np.tile(up, (HEADINGS, 1)), np.arange(HEADINGS) * 2 * np.pi / HEADINGS)
    # Bulky limbs are taken first, which leaves out tusks and antlers.
    bonus = 2 * np.minimum(source.bulk[:, None], target.bulk)
    for tilt, turn in product(tilts, turns):
        gaps = lengths(curves[0][:, None] - curves[1] @ (turn @ tilt).T).mean(axis=2)
        rows, columns = scipy.optimize.linear_sum_assignment(gaps - bonus)
        yield tuple(zip(rows.tolist(), columns.tolist(), strict=True))


def _neighbours(pairs: Pairs, source: Side, target: Side) -> Iterator[Pairs]:
    """Pairings one edit away: two partners swapped, or one limb replaced, dropped or added."""
    spare = [
        set(range(len(side.bulk))) - {pair[k] for pair in pairs} for k, side in enumerate((source, target))
    ]
    edits: list[tuple[set[tuple[int, int]], set[tuple[int, int]]]] = []
    edits += [({(a, b), (c, d)}, {(a, d), (c, b)}) for (a, b), (c, d) in combinations(pairs, 2)]
    edits += [({(a, b)}, {(other, b)}) for (a, b), other in product(pairs, spare[0])]
    edits += [({(a, b)}, {(a, other)}) for (a, b), other in product(pairs, spare[1])]
    edits += [({pair}, set()) for pair in pairs if len(pairs) > 2]
    edits += [(set(), {pair}) for pair in product(spare[0], spare[1])]
    return (tuple(sorted(set(pairs) - removed | added)) for removed, added in edits)


def _judge(source: Side, target: Side, pairs: Ints, votes: Floats | None) -> Floats:
    """What can be said against each of the pairings [H, k, 2] without fitting it."""
    sides = (source, pairs[..., 0]), (target, pairs[..., 1])
    one, other = (limb_samples(side.anatomy, side.usual, limbs, count=5) for side, limbs in sides)
    a, b = (rings.centre[0] - rings.centre[0, :, :, :1].mean(axis=1, keepdims=True) for rings in (one, other))
    rotation = torso_rotation(a, b)
    gaps = lengths(a @ np.swapaxes(rotation, 1, 2)[:, None] - b)
    twins = [side.twinness[limbs[:, :, None], limbs[:, None]] for side, limbs in sides]
    areas = [(rings.radius * rings.depth[..., :1]).mean(axis=2) for rings in (one, other)]
    parted = sum(side.twinness[limbs].sum(axis=(1, 2)) for side, limbs in sides) - (twins[0] + twins[1]).sum(
        axis=(1, 2)
    )
    # Left may go to right, if a body's front was guessed wrongly, but then it must do so throughout.
    handed = source.hands()[pairs[..., 0]] * target.hands()[pairs[..., 1]]
    crossed = np.minimum((handed > 0).sum(axis=1), (handed < 0).sum(axis=1))
    heads = [np.array(name_limbs(side))[limbs] == "head" for side, limbs in sides]
    legged = source.forward.any() and target.forward.any()
    cost = (
        3 * gaps[:, :, 0].mean(axis=1)
        + gaps.mean(axis=(1, 2))
        + 0.5 * np.abs(np.log(one.radius / other.radius)).mean(axis=(1, 2))
        + 0.3 * np.abs(np.log(one.depth[..., 0] / other.depth[..., 0])).mean(axis=1)
        + 0.3 * np.abs(np.log(areas[0] / areas[1])).mean(axis=1)
        + 1.2 * sum(side.bulk.sum() - side.bulk[limbs].sum(axis=1) for side, limbs in sides)
        + 0.2 * (min(len(source.bulk), len(target.bulk)) - pairs.shape[1])
        + 0.1 * np.abs(twins[0] - twins[1]).sum(axis=(1, 2))
        + 0.5 * parted
        + 0.25 * crossed
        - 0.3 * (heads[0] & heads[1]).any(axis=1)
        + legged * np.abs(source.lift[pairs[..., 0]] - target.lift[pairs[..., 1]]).mean(axis=1)
        + 0.15 * (1 - rotation @ source.anatomy.up @ target.anatomy.up)
    )
    if source.told or target.told:
        cost += 3 * (0.7 - rotation @ source.forward @ target.forward).clip(0)
    else:
        cost += 0.2 * (2 - np.einsum("hij,aj,ai->h", rotation, source.axes(), target.axes()))
    if source.anatomy.up @ target.anatomy.up > 0.5:
        cost += 0.01 * (3 - np.trace(rotation, axis1=1, axis2=2))  # a tie goes to "both stand the same way"
    if votes is not None:
        cost += 3 * (votes.sum() - votes[pairs[..., 0], pairs[..., 1]].sum(axis=1))
    return cost
