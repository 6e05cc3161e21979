"""One character with the cues that a pairing is judged by: twins, bulk, footing and facing."""

from typing import NamedTuple

import numpy as np

from tasks.correspond.limb_samples import (
    LimbSamples,
    limb_samples,
    ring_centres,
    torso_rotation,
    usual_posture,
)
from tasks.geometry.mesh import lengths, unit
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Ints

TWIN_TOLERANCE = 0.35
TWINS = 0.2
CLEAR_STRIDE = 0.45
LEG_LIFT = 0.25  # twins that end lower than this share of the height are legs


class Side(NamedTuple):
    anatomy: Anatomy
    centres: Floats  # see `ring_centres`
    usual: Floats  # the same, averaged over the clip: [1, L, K, 3]
    curves: Floats  # [L, S, 3] samples in that posture
    poses: Ints  # the sampled frames that may serve as the rest frame
    twinness: Floats  # [L, L] 1 where two limbs look like a left and a right
    bulk: Floats  # [L] sqrt of each limb's area
    lift: Floats  # [L] how far each limb's end stays above the ground, as a share of the height
    forward: Floats  # [3] zero if the body has no legs to tell by
    told: bool  # the user gave `forward`

    @staticmethod
    def of(anatomy: Anatomy, rest: int | None = None, forward: Floats | None = None) -> "Side":
        poses = np.arange(len(anatomy.frames)) if rest is None else np.flatnonzero(anatomy.frames == rest)
        limbs, centres = anatomy.limbs, ring_centres(anatomy)
        rings = limb_samples(anatomy, centres, np.arange(len(limbs.tips)))
        usual = usual_posture(anatomy, centres, rings)[None]
        curves = limb_samples(anatomy, usual, rings.limbs).centre[0]
        rows = zip(rings.depth[:, 0], limbs.ring_depth, limbs.ring_area, strict=True)
        bulk = np.sqrt([np.interp(*row) for row in rows])
        heights = anatomy.poses @ anatomy.up
        heights -= heights.min(axis=1, keepdims=True)
        lift = np.quantile(heights[:, limbs.tips] / (heights.max(axis=1)[:, None] + 1e-9), 0.25, axis=0)
        twinness = _twinness(anatomy, rings)
        side = Side(
            anatomy, centres, usual, curves, poses, twinness, bulk, lift, np.zeros(3), forward is not None
        )
        return side._replace(forward=_guess_forward(side, rings) if forward is None else forward)

    def limb_samples(self, limbs: Ints, depth: Floats | None = None) -> LimbSamples:
        return limb_samples(self.anatomy, self.centres, limbs, depth)

    def axes(self) -> Floats:
        """[2, 3] toward its left and toward its head, whether it stands on two legs or four; or zero."""
        up = self.anatomy.up * self.forward.any()
        return np.array([np.cross(up, self.forward), unit(self.forward + up * (len(self.parts()[0]) == 1))])

    def hands(self) -> Floats:
        """[L] 1 for the left one of twins, -1 for the right one, and 0 for a single limb."""
        leftward = self.curves[:, :5].sum(axis=1) @ self.axes()[0]
        return (np.sign(leftward[:, None] - leftward) * (self.twinness > TWINS)).sum(axis=1)

    def parts(self) -> tuple[Ints, Ints, Ints]:
        """Pairs of legs [k, 2] and other twins [j, 2], bulkiest first, and the single limbs."""
        twins = np.argwhere(np.triu(self.twinness) > TWINS)
        twins = twins[np.argsort(-self.bulk[twins[:, 0]], kind="stable")]
        low = (self.lift[twins] < LEG_LIFT).all(axis=1)
        return twins[low], twins[~low], np.setdiff1d(np.arange(len(self.bulk)), twins)


def _twinness(anatomy: Anatomy, rings: LimbSamples) -> Floats:
    """Twins are alike in build, equally far from the other limbs, and not at opposite ends of the body."""
    traits = np.log(np.c_[np.median(rings.radius, axis=1) ** 0.5, np.sort(anatomy.limbs.apart)[:, 1:]] + 1e-9)
    bases = rings.centre[anatomy.typical, :, 0]
    gaps = lengths(bases[:, None] - bases)
    twinness = np.exp(-((lengths(traits[:, None] - traits) / TWIN_TOLERANCE) ** 2)) * (
        gaps < 0.92 * gaps.max()
    )
    np.fill_diagonal(twinness, 0)
    matched = np.zeros_like(twinness)
    while twinness.max() > TWINS / 2:
        pair = np.array(np.unravel_index(twinness.argmax(), twinness.shape))
        matched[pair, pair[::-1]] = twinness.max()
        twinness[pair], twinness[:, pair] = 0, 0
    return matched


def _guess_forward(side: Side, rings: LimbSamples) -> Floats:
    """The way it walks. Failing that, toward the thicker of neck and tail, or on two legs the toes."""
    (legs, others, singles), curves, up = side.parts(), side.curves, side.anatomy.up
    if len(legs) == 0:
        return np.zeros(3)
    if len(legs) == 1:
        twins = np.r_[legs, others]
        across = (curves[twins[:, 0], :5] - curves[twins[:, 1], :5]).mean(axis=1)
        axis = unit(np.cross(np.linalg.svd(across)[2][0], up))
        ahead = (curves[legs[0], -1] - curves[legs[0], -5]).sum(axis=0) @ axis
    else:
        girdles = curves[legs[:2], 0].mean(axis=1)
        axis = unit(np.cross(np.cross(up, girdles[0] - girdles[1]), up))
        necks = rings.radius[singles, : 2 * rings.radius.shape[1] // 3].min(axis=1)
        ahead = necks**2 @ np.sign((curves[singles].mean(axis=1) - girdles.mean(axis=0)) @ axis)
    stride = _stride_direction(side, rings, legs.ravel(), axis)
    return axis if (stride if abs(stride) > CLEAR_STRIDE else ahead) >= 0 else -axis


def _stride_direction(side: Side, rings: LimbSamples, legs: Ints, axis: Floats) -> float:
    """From -1 to 1: how surely the feet swing along the axis when raised, and against it when down."""
    anatomy = side.anatomy
    if len(anatomy.frames) < 6 or np.diff(anatomy.frames).max() > 2:
        return 0.0
    reach = rings.centre[:, legs, -1] - rings.centre[:, legs, 0]
    reach = reach @ np.swapaxes(torso_rotation(rings.centre, rings.centre[anatomy.typical]), 1, 2)
    swing, height = np.gradient(reach @ axis, axis=0), rings.centre[:, legs, -1] @ anatomy.up
    height = height - height.mean(axis=0)
    return float((swing * height).sum() / (np.linalg.norm(swing) * np.linalg.norm(height) + 1e-3))
