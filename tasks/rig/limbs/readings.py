"""Search the ways of reading a body: which branch is its head, its tail, and each arm and leg."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tasks.geometry.mesh import unit
from tasks.model.arrays import Floats, Ints
from tasks.rig.limbs.cues import Cues, Girdles, end_cues, girdle_cues, has_feet, reading_cues, twin_cues
from tasks.rig.limbs.traits import Traits

TWIN_PAIRS, GIRDLES, ENDS = 20, 30, 4  # the widths of the beam


class Evidence(NamedTuple):
    """What is known besides shape and motion, as costs in nats."""

    slots: Floats  # [K + 1, 6] of each branch in each slot; the last row is for none
    forward: Floats  # [3] how much facing along it lowers the cost
    sharpness: int = 1  # the higher, the more exactly it must face so

    def cost(self, readings: Ints, frame: Girdles, slots: slice = slice(None)) -> Floats:
        own = self.slots[:, slots][readings, np.arange(readings.shape[1])].sum(axis=1)
        # A convention speaks for the bodies that keep it, and says nothing of the way that the others face.
        say = np.linalg.norm(self.forward)
        return own - 2 * say * (frame.forward @ unit(self.forward)).clip(0) ** self.sharpness


def weighted(cues: Cues, weights: Mapping[str, float]) -> Floats:
    return np.sum([weights.get(name, 0.0) * values for name, values in cues.items()], axis=0)


def search(traits: Traits, evidence: Evidence, weights: Mapping[str, float]) -> tuple[Ints, Floats]:
    """Some hundred readings [H, 6] and their costs, cheapest first. A cost is a negative log of the odds."""
    limbs, count = _girdles(traits, evidence), len(traits.area)
    frame = Girdles.of(traits, limbs)
    costs = weighted(girdle_cues(traits, limbs, frame), weights) + evidence.cost(limbs, frame, slice(2, None))
    taken, ends = np.asarray(traits.overlap[limbs].any(axis=1)), []
    for slot, role in enumerate(("head", "tail")):
        own = np.c_[weighted(end_cues(traits, frame, role), weights), np.zeros(len(limbs))]
        ends.append(np.where(taken, np.inf, own + evidence.slots[:, slot]))
    ends[1][:, :-1][:, has_feet(traits)] = np.inf  # no tail stands on legs
    order = np.argsort(costs + ends[0].min(axis=1) + ends[1].min(axis=1), kind="stable")
    readings = []
    for girdle in np.union1d(order[:GIRDLES], [0]):
        heads, tails = (np.union1d(np.argsort(own[girdle])[:ENDS], [count]) for own in ends)
        readings += [
            (head, tail, *limbs[girdle])
            for head in heads[~taken[girdle, heads]]
            for tail in tails[np.isfinite(ends[1][girdle, tails]) & ~traits.overlap[head, tails]]
        ]
    found = np.where(np.array(readings) == count, -1, readings)
    costs = weighted(reading_cues(traits, found), weights) + evidence.cost(
        found, Girdles.of(traits, found[:, 2:])
    )
    order = np.argsort(costs, kind="stable")
    return found[order], costs[order]


def _girdles(traits: Traits, evidence: Evidence) -> Ints:
    """[G, 4] the choices of forelimbs and hind limbs among the likest twins. The first has neither."""
    pairs = np.argwhere(np.triu(~traits.overlap[:-1, :-1], 1))
    unlike = (
        np.sum(list(twin_cues(traits, pairs).values()), axis=0) - np.log(traits.area[pairs]).mean(axis=1) / 4
    )
    options = []
    for girdle in (slice(2, 4), slice(4, 6)):
        likest = pairs[np.argsort(unlike + evidence.slots[pairs, girdle].mean(axis=(1, 2)), kind="stable")]
        options.append(np.r_[[[-1, -1]], likest[:TWIN_PAIRS], likest[:TWIN_PAIRS, ::-1]])
    fore, hind = options
    limbs = np.c_[np.repeat(fore, len(hind), axis=0), np.tile(hind, (len(fore), 1))]
    return limbs[~traits.overlap[limbs[:, :2, None], limbs[:, None, 2:]].any(axis=(1, 2))]


def alike(traits: Traits, readings: Ints, reading: Ints) -> Ints:
    """The rows that say the same as this reading, though perhaps with a larger or smaller branch."""
    return np.flatnonzero((traits.overlap[readings, reading] | ((readings < 0) & (reading < 0))).all(axis=1))
