"""How likely a pairing is to be right. The weights are fitted on labelled pairs: see weights.py."""

import numpy as np
import scipy

from tasks.correspond.pairing.proposals import Proposal
from tasks.correspond.pairing.weights import CONFIDENCE
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats
from tasks.model.roles import Slot


def lead(costs: Floats, unfitted: float) -> float:
    """The chance that the first of these pairings beats the others, and all that were `unfitted`."""
    return float(scipy.special.softmax(-costs)[0] * (1 - unfitted))


def doubts(best: Proposal, misfit: float, anatomies: tuple[Anatomy, Anatomy]) -> dict[str, float]:
    """Signs that a limb was missed, or taken in part, so that no pairing at all is right."""
    found = np.delete([plan.tips >= 0 for plan in best.plans], Slot.tail.value, axis=1)
    spare = sum(
        len(np.setdiff1d(plan.others, tips)) for plan, tips in zip(best.plans, best.tips.T, strict=True)
    )
    return {
        "bias": 1.0,
        "limbs on one side only": float((found[0] != found[1]).any()),
        "spare limbs": float(np.log1p(spare)),
        "unlike twins": float(np.log1p(max(plan.oddness for plan in best.plans))),
        "misfit": misfit,
        "rigs": sum(side.bound for side in anatomies),
        "pieces without a rig": sum(side.proxy.wrapped and not side.bound for side in anatomies),
    }


def confidence(chance: float, signs: dict[str, float]) -> float:
    """From the `lead` and the `doubts`."""
    return chance * float(scipy.special.expit(sum(CONFIDENCE[name] * value for name, value in signs.items())))
