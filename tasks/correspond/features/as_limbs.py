"""A landmark at its tip does not fetch a whole ear or horn from afar. The limb warp does."""

import numpy as np

from tasks.correspond.features.assign import FeaturePair
from tasks.correspond.limb_samples import LIMB_SAMPLES, LimbSamples, base_depths, samples_of
from tasks.geometry.limb_rings import with_tips
from tasks.geometry.mesh import lengths
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Ints
from tasks.model.features import Kind

MET = 0.035  # in sqrt(area)
OWN_LIMB = 0.04  # a tip so near to a paired limb's is that limb's


def tips_apart(pairs: list[FeaturePair], sides: list[Anatomy], posed: tuple[Floats, Floats]) -> Ints:
    """[2, k] the tips of paired protrusions that are no limbs yet, and that a rough fit has left apart."""
    found = [np.zeros((2, 0), np.int64)]
    for pair in pairs:
        if pair.source.kind in (Kind.ear, Kind.horn):
            tips = np.array(
                [
                    [site.on_proxy.nearest_vertex(side.proxy.faces)[0] for site in own.sites]
                    for own, side in zip(pair, sides, strict=True)
                ]
            )
            is_new = all(
                side.limbs.depth[:, own].min() > OWN_LIMB for side, own in zip(sides, tips, strict=True)
            )
            if is_new and lengths(posed[0][tips[0]] - posed[1][tips[1]]).min() > MET:
                found.append(tips)
    return np.concatenate(found, axis=1)


def with_limbs_at(anatomy: Anatomy, rings: LimbSamples, tips: Ints, head: int) -> tuple[Anatomy, LimbSamples]:
    """With these limbs too, for the fit alone. The `head` ends at them, and the neck joins the torso."""
    grown = with_tips(anatomy, np.r_[anatomy.limbs.tips, tips])
    depth = base_depths(grown)[:, None] * np.linspace(1, 0, LIMB_SAMPLES)
    unchanged = np.delete(np.arange(len(rings.depth)), head)
    depth[unchanged] = rings.depth[unchanged]
    return grown, samples_of(grown, depth)
