"""Register two proxies by their limb correspondence, found or edited, and embed the skeleton in both."""

from dataclasses import dataclass, replace

import numpy as np

from tasks.correspond.digits import paired_digits
from tasks.correspond.features.as_limbs import tips_apart, with_limbs_at
from tasks.correspond.features.assign import assign
from tasks.correspond.features.landmarks import describe, feature_landmarks
from tasks.correspond.limb_samples import LIMB_SAMPLES, LimbSamples, samples_of
from tasks.correspond.limb_warp import PosedProxy, comparable
from tasks.correspond.registration.common_pose import alike_shares, mixed_pose
from tasks.correspond.registration.fit import close_fit, fit_lookalikes, rough_fit
from tasks.correspond.skeleton.embedding import embed_skeleton
from tasks.geometry.limb_rings import with_tips
from tasks.geometry.nearest import Surface
from tasks.geometry.parallel import side_by_side
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats
from tasks.model.correspondence import DigitPair, LimbCorrespondence, Registration
from tasks.model.markers import Landmarks, PointPairs, proxy_pins
from tasks.model.proxy import Proxy
from tasks.model.rig import SkeletonEmbedding
from tasks.model.roles import Role
from tasks.model.surface import SurfacePoints

SAME_BUILD = 0.15  # the root mean square of the logarithm of paired limbs' ratio in girth


@dataclass(frozen=True, eq=False)
class Match:
    registration: Registration
    embeddings: tuple[SkeletonEmbedding, SkeletonEmbedding]
    digits: tuple[DigitPair, ...]
    landmarks: Landmarks | None  # those that were given, and the features that were paired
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
    posed = [own.as_built() if own.bound or own.stand_in is not None else own for own in sides]
    rests = [
        min(own.sample_of(rest), len(own.frames) - 1)
        for own, rest in zip(posed, correspondence.rest, strict=True)
    ]
    rings = [_samples(anatomy, correspondence, side) for side, anatomy in enumerate(posed)]
    if landmarks is not None and landmarks.same_mesh:
        registration, marked, route = _same_mesh(posed, rests), PointPairs(), tuple[str, ...]()
    else:
        head = next((row for row, limb in enumerate(correspondence.limbs) if limb.role is Role.head), None)
        registration, landmarks, route = _fit(posed, rings, rests, landmarks, fixed, head)
        marked = proxy_pins(landmarks)
    *embeddings, notes = embed_skeleton(sides[0], sides[1], correspondence, registration, marked)
    digits = tuple(paired_digits(*sides))
    return Match(registration, (embeddings[0], embeddings[1]), digits, landmarks, route + notes)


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


def _fit(
    sides: list[Anatomy],
    rings: list[LimbSamples],
    rests: list[int],
    landmarks: Landmarks | None,
    fixed: tuple[bool, bool],
    head: int | None,
) -> tuple[Registration, Landmarks | None, tuple[str, ...]]:
    """The landmarks come back with the features that a first, rough fit pairs."""
    (source, target), bodies, marked = sides, _bodies(sides, rings, rests), proxy_pins(landmarks)
    rough, notes = None, tuple[str, ...]()
    is_alike = np.mean(np.log(rings[0].radius / rings[1].radius)[:, 2:-1] ** 2) <= SAME_BUILD**2
    if {one.kind for one in source.features} & {other.kind for other in target.features}:
        rough = rough_fit(*bodies, marked)
        if pairs := assign(source, target, rough.points, bodies[1].points, marked):
            posed = rough.points, bodies[1].points
            landmarks = feature_landmarks(pairs, (source, target), posed, landmarks)
            rough, marked, notes = None, landmarks.on_proxies, (describe(pairs),)
            if head is not None and (tips := tips_apart(pairs, sides, posed)).size:
                grown = side_by_side(with_limbs_at, sides, rings, tips, (head, head))
                sides, rings = [anatomy for anatomy, _ in grown], [own for _, own in grown]
                bodies = _bodies(sides, rings, rests)
    if not is_alike:
        return close_fit(*bodies, (rough or rough_fit(*bodies, marked)).points, marked), landmarks, notes
    if all(keep or len(anatomy.frames) == 1 for keep, anatomy in zip(fixed, sides, strict=True)):
        return fit_lookalikes([bodies], marked), landmarks, notes
    mixed = comparable(*side_by_side(_mixed_body, sides, rings, alike_shares(rings, rests, fixed), rests))
    note = "Both have the same build, so they were also fitted in a mean of their poses."
    return fit_lookalikes([bodies, mixed], marked), landmarks, (*notes, note)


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


def _mixed_body(anatomy: Anatomy, rings: LimbSamples, shares: Floats, rest: int) -> PosedProxy:
    posed = replace(anatomy, poses=mixed_pose(anatomy, shares, rest)[None])
    return PosedProxy.of(posed, samples_of(posed, rings.depth), 0, coarse=False)
