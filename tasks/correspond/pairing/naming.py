"""What to call a body's limbs."""

import numpy as np

from tasks.correspond.pairing.side import Side


def name_limbs(side: Side) -> list[str]:
    """A name for each limb. Those that fit no familiar part are numbered."""
    (legs, others, singles), curves, forward = side.parts(), side.curves, side.forward
    names = [f"limb-{number + 1}" for number in range(len(curves))]
    if len(legs) == 0:
        return names
    if len(legs) == 1:
        pairs, kinds = np.r_[legs, others], ("leg", "arm")
    else:
        pairs = legs[:2][np.argsort(-curves[legs[:2], 0].sum(axis=1) @ forward)]
        kinds = "foreleg", "hindleg"
    for pair, kind in zip(pairs, kinds, strict=False):
        one, other = pair[np.argsort(-side.hands()[pair])]
        names[one], names[other] = f"left-{kind}", f"right-{kind}"
    reach = (curves[singles].mean(axis=1) - curves[pairs[:2], 0].mean(axis=(0, 1))) @ side.axes()[1]
    if (reach > 0).any():
        names[singles[reach.argmax()]] = "head"
    if (reach < 0).any():
        names[singles[reach.argmin()]] = "tail"
    return names
