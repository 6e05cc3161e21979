"""Register two proxies by their limb correspondence, found or edited, and embed the skeleton in both."""

from dataclasses import dataclass, replace

import numpy as np

from tasks.correspond.digits import paired_digits
from tasks.correspond.limb_samples import LIMB_SAMPLES, LimbSamples, base_depths, samples_of
from tasks.correspond.limb_warp import PosedProxy, comparable
from tasks.correspond.registration.common_pose import alike_shares, mixed_pose
from tasks.correspond.registration.ears import ears_apart
from tasks.correspond.registration.fit import close_fit, fit_lookalikes, rough_fit
from tasks.correspond.skeleton.embedding import embed_skeleton
from tasks.geometry.limb_rings import with_tips
from tasks.geometry.nearest import Surface
from tasks.geometry.parallel import side_by_side
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Ints
from tasks.model.correspondence import DigitPair, LimbCorrespondence, Registration
from tasks.model.markers import Landmarks, marked_vertices
from tasks.model.proxy import Proxy
from tasks.model.rig import SkeletonEmbedding
from tasks.model.surface import SurfacePoints

SAME_BUILD = 0.15  # the root mean square of the logarithm of paired limbs' ratio in girth


@dataclass(frozen=True, eq=False)
class Match:
    registration: Registration
    embeddings: tuple[SkeletonEmbedding, SkeletonEmbedding]
    digits: tuple[DigitPair, ...]
    notes: tuple[str, ...]


def register_pair(
    source: Anatomy,
    target: Anatomy,
    correspondence: LimbCorrespondence,
    landmarks: Landmarks | None,
    fixed: tuple[bool, bool],
) -> Match:
    """A side with a rig is fitted in its bind pose, and a `fixed` one in its rest frame alone."""
    sides = [
        _with_paired_limbs(anatomy, correspondence, side) for side, anatomy in enumerate((source, target))
    ]
    posed = [anatomy.as_built() if anatomy.bound else anatomy for anatomy in sides]
    rests = [
        0 if own.bound else own.sample_of(rest) for own, rest in zip(posed, correspondence.rest, strict=True)
    ]
    rings = [_samples(anatomy, correspondence, side) for side, anatomy in enumerate(posed)]
    marked = marked_vertices(landmarks)
    if landmarks is not None and landmarks.same_mesh:
        registration, route = _same_mesh(posed, rests), tuple[str, ...]()
    elif np.mean(np.log(rings[0].radius / rings[1].radius)[:, 2:-1] ** 2) > SAME_BUILD**2:
        registration, route = _fit_unlike(posed, rings, rests, marked)
    else:
        registration, route = _fit_alike(posed, rings, rests, marked, fixed)
    *embeddings, notes = embed_skeleton(sides[0], sides[1], correspondence, registration)
    return Match(registration, (embeddings[0], embeddings[1]), tuple(paired_digits(*sides)), route + notes)


def _same_mesh(sides: list[Anatomy], rests: list[int]) -> Registration:
    """Nothing is fitted: each proxy is read off the other through the vertices of the input."""
    surfaces = [
        Surface.of(side.poses[rest], side.proxy.faces) for side, rest in zip(sides, rests, strict=True)
    ]

    def images(own: Proxy, other: Proxy, surface: Surface) -> SurfacePoints:
        starts = other.anchors.face[own.input_near(np.arange(own.carrier.shape[0]))]
        return surface.walk(starts, own.carrier @ surface.at(other.anchors))

    (source, target), (one, other) = surfaces, (side.proxy for side in sides)
    forward, backward = images(one, other, target), images(other, one, source)
    return Registration(
        source.points, target.points, target.at(forward), forward, backward, np.ones(len(backward))
    )


def _fit_unlike(
    sides: list[Anatomy], rings: list[LimbSamples], rests: list[int], marked: Ints
) -> tuple[Registration, tuple[str, ...]]:
    bodies = _bodies(sides, rings, rests)
    rough = rough_fit(*bodies, marked[:0])
    if ears := ears_apart(*bodies, rough.points):
        eared = [_with_ears(*own, ears[0]) for own in zip(sides, rings, ears[1], strict=True)]
        bodies = _bodies([anatomy for anatomy, _ in eared], [own for _, own in eared], rests)
    if ears or len(marked):
        rough = rough_fit(*bodies, marked)
    notes = ("The ears lay apart, so they were fitted as limbs of their own.",) if ears else ()
    return close_fit(*bodies, rough.points, marked), notes


def _fit_alike(
    sides: list[Anatomy], rings: list[LimbSamples], rests: list[int], marked: Ints, fixed: tuple[bool, bool]
) -> tuple[Registration, tuple[str, ...]]:
    resting = _bodies(sides, rings, rests)
    if all(keep or len(anatomy.frames) == 1 for keep, anatomy in zip(fixed, sides, strict=True)):
        return fit_lookalikes([resting], marked), ()
    mixed = comparable(*side_by_side(_mixed_body, sides, rings, alike_shares(rings, rests, fixed), rests))
    note = "Both have the same build, so they were also fitted in a mean of their poses."
    return fit_lookalikes([resting, mixed], marked), (note,)


def _with_paired_limbs(anatomy: Anatomy, correspondence: LimbCorrespondence, side: int) -> Anatomy:
    wanted, found = np.array([limb.tips[side] for limb in correspondence.limbs]), anatomy.limbs.tips
    is_found = wanted[:, None] == anatomy.proxy.input_near(found)
    return with_tips(
        anatomy,
        np.where(is_found.any(axis=1), found[is_found.argmax(axis=1)], anatomy.proxy.vertex_near(wanted)),
    )


def _samples(anatomy: Anatomy, correspondence: LimbCorrespondence, side: int) -> LimbSamples:
    """Samples evenly spaced on the source, and on the target through the paired joints."""
    depth = []
    for limb in correspondence.limbs:
        knots = np.r_[[[0, 0]], limb.joints[::-1], [limb.base]]
        depth.append(np.interp(np.linspace(limb.base[0], 0, LIMB_SAMPLES), knots[:, 0], knots[:, side]))
    return samples_of(anatomy, np.array(depth))


def _bodies(
    sides: list[Anatomy], rings: list[LimbSamples], rests: list[int]
) -> tuple[PosedProxy, PosedProxy]:
    return comparable(*(PosedProxy.of(*own, coarse=False) for own in zip(sides, rings, rests, strict=True)))


def _with_ears(anatomy: Anatomy, rings: LimbSamples, ears: Ints, head: int) -> tuple[Anatomy, LimbSamples]:
    """With the ears as limbs, for the fit alone. The `head` ends at them, and the neck joins the torso."""
    eared = with_tips(anatomy, np.r_[anatomy.limbs.tips, ears])
    depth = base_depths(eared)[:, None] * np.linspace(1, 0, LIMB_SAMPLES)
    unchanged = np.delete(np.arange(len(rings.depth)), head)
    depth[unchanged] = rings.depth[unchanged]
    return eared, samples_of(eared, depth)


def _mixed_body(anatomy: Anatomy, rings: LimbSamples, shares: Floats, rest: int) -> PosedProxy:
    posed = replace(anatomy, poses=mixed_pose(anatomy, shares, rest)[None])
    return PosedProxy.of(posed, samples_of(posed, rings.depth), 0, coarse=False)
