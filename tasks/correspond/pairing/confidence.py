"""How likely a pairing is to be right: a logistic model, fitted on labelled pairs. See weights.py."""

import numpy as np
import scipy

from tasks.correspond.pairing.proposals import Proposal
from tasks.correspond.pairing.weights import CONFIDENCE
from tasks.model.arrays import Floats
from tasks.model.roles import Slot

MOST_ODDS = 7.0  # in nats: no cue is as sure as that


def confidence_cues(
    best: Proposal, costs: Floats, misfit: float, unfitted: float, bound: int
) -> dict[str, float]:
    """`costs` are those of the pairings that were fitted, best first.

    `unfitted` is the probability that the body plans leave to all others, and `bound` counts the sides with a rig.
    """
    share = scipy.special.softmax(-costs)[0] * (1 - unfitted)
    found = np.array([plan.tips >= 0 for plan in best.plans])
    found[:, Slot.tail.value] = found[:, Slot.tail.value].all()
    return {
        "bias": 1.0,
        "lead": float(scipy.special.logit(np.clip(share, 1e-3, 1)).clip(max=MOST_ODDS)),
        # A head or a pair of limbs that only one side has was more often missed than absent.
        "lopsided": float((found[0] != found[1]).any()),
        "spare limbs": float(
            np.log1p(
                sum(
                    len(np.setdiff1d(plan.others, tips))
                    for plan, tips in zip(best.plans, best.tips.T, strict=True)
                )
            )
        ),
        "misfit": misfit,
        "rigs": bound,
    }


def confidence(cues: dict[str, float]) -> float:
    return float(scipy.special.expit(sum(CONFIDENCE[name] * value for name, value in cues.items())))
