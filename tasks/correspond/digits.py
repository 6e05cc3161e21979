"""Pair the fingers of paired limbs, where both characters' rigs have them."""

from collections.abc import Iterator

from tasks.model.anatomy import Anatomy
from tasks.model.correspondence import DigitPair


def paired_digits(source: Anatomy, target: Anatomy) -> Iterator[DigitPair]:
    """Thumb to thumb, and the others in order from it. The anatomies hold the paired limbs, in one order."""
    hands = [{hand.tip: hand for hand in side.hands} for side in (source, target)]
    for own, partner in zip(source.limbs.tips.tolist(), target.limbs.tips.tolist(), strict=True):
        if own in hands[0] and partner in hands[1]:
            one, other = hands[0][own], hands[1][partner]
            counts = len(one.digits), len(other.digits)
            # A mitten stands for all the fingers, and so for none of them.
            count = 1 if min(counts) == 2 < max(counts) else min(counts)
            for digits in list(zip(one.digits, other.digits, strict=False))[:count]:
                yield DigitPair(*digits, other.axes @ one.axes.T)
