"""Tell eyes from brows, buttons and nostrils, by their twins, their looks and their place on the head."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tasks.geometry.mesh import lengths
from tasks.model.arrays import Floats
from tasks.model.features import Kind
from tasks.rig.features.candidate import Candidate, Form
from tasks.rig.features.head import Head

# Lengths here are in the head's radii.
LIKELY = 0.4  # the least score of a feature
MIDDLE = 0.08  # as far from the plane of symmetry as a single feature may be, and as near as a twin
ASIDE = 0.2  # the least for the tip of an ear
TWIN_GAP, TWIN_RATIO = 0.1, 1.7
LEAST_RISE, LESSER = (
    0.33,
    0.5,
)  # an ear's height over the root of its area, and its size against the largest's


class Named(NamedTuple):
    kind: Kind
    members: tuple[Candidate, ...]  # the left one first
    score: float

    @property
    def centre(self) -> Floats:
        return self.members[0].centre

    @property
    def radius(self) -> float:
        return float(np.mean([member.radius for member in self.members]))


def name_face(spots: list[Candidate], ears: list[Named], head: Head, skull: Floats) -> list[Named]:
    """At most one of each kind. `skull` holds the head's points, and the last of them is its front."""
    twins, front = list(_twins(spots, head)), head.local(skull[-1])
    singles = [(spot,) for spot in spots if abs(head.local(spot.centre)[0]) < MIDDLE]
    eyes = _best_eyes([Named(Kind.eye, own, _as_eyes(own, ears, head, front)) for own in twins], head)
    level, found = head.local(eyes[0].centre) if eyes else None, list(eyes)
    if not (eyes or head.muzzled):
        return found
    for kind, groups in ((Kind.nose, singles), (Kind.nostril, twins), (Kind.mouth, singles)):
        scored = [
            Named(kind, own, _below_eyes(kind, own[0], head, head.local(skull), level))
            for own in groups
            if not any(_overlap(own[0], other.members[0]) for other in found)
        ]
        found += (
            [max(scored, key=lambda named: named.score)] if any(one.score > LIKELY for one in scored) else []
        )
    return found


def name_ears(protrusions: list[Candidate], head: Head, front: Floats) -> list[Named]:
    """The flattest pair are the ears, and any others horns.

    Ears flap, so twins need not be mirror images: they are alike, and equally far from the head's end.
    """
    standing = [one for one in protrusions if one.contrast > LEAST_RISE and one.radius > 0.1 * head.radius]
    pairs = []
    for one in standing:
        for other in standing:
            uneven = abs(lengths(one.centre - front) - lengths(other.centre - front))
            size, (left, right) = (
                min(one.radius, other.radius),
                head.local(np.array([one.centre, other.centre])),
            )
            mirrored = lengths(left - right * [-1, 1, 1]) < TWIN_GAP
            if (
                min(left[0], -right[0]) > ASIDE
                and lengths((left - right)[1:]) < 0.7 * (left[0] - right[0])
                and uneven < TWIN_GAP * head.radius + size / 2
                and (mirrored or max(one.radius, other.radius) < TWIN_RATIO * size)
            ):
                pairs.append(Named(Kind.horn, (one, other), size * min(one.contrast, other.contrast)))
    kept: list[Named] = []
    for pair in sorted(pairs, key=lambda pair: -pair.score):
        taken = {member.vertex for named in kept for member in named.members}
        if taken.isdisjoint(member.vertex for member in pair.members):
            kept.append(pair)
    kept = [pair for pair in kept if pair.score > LESSER * kept[0].score]
    kept.sort(key=lambda pair: -sum(member.flatness for member in pair.members))
    return [pair._replace(kind=Kind.ear) for pair in kept[:1]] + kept[1:]


def _twins(spots: list[Candidate], head: Head) -> Iterator[tuple[Candidate, Candidate]]:
    """Each spot on the left, with the one that is most nearly its mirror image."""
    if not spots:
        return
    places = head.local(np.array([spot.centre for spot in spots]))
    radii, contrasts = np.array([(spot.radius / head.radius, spot.contrast) for spot in spots]).T
    holes = np.array([spot.form is Form.hole for spot in spots])
    for own in np.flatnonzero(
        places[:, 0] > np.maximum(MIDDLE, [spot.width / head.radius for spot in spots])
    ):
        gaps = lengths(places - places[own] * [-1, 1, 1]) / (TWIN_GAP + radii[own] / 2)
        unlike = np.abs(np.log(radii / radii[own])) / np.log(TWIN_RATIO)
        allowed = (np.maximum(gaps, unlike) < 1) & (holes == holes[own]) & (places[:, 0] < -MIDDLE / 2)
        if allowed.any():
            yield spots[own], spots[np.where(allowed, gaps + unlike - 2 * contrasts, np.inf).argmin()]


def _within(value: float | Floats, *corners: float) -> float:
    """A trapezium: 0 at the first and the last of four corners, and 1 between the others."""
    return float(np.interp(value, corners, [0, 1, 1, 0]))


def _overlap(one: Candidate, other: Candidate) -> bool:
    return bool(lengths(one.centre - other.centre) < max(one.extents[0], other.extents[0]))


def _as_eyes(twins: tuple[Candidate, ...], ears: list[Named], head: Head, front: Floats) -> float:
    eye = twins[0]
    aside, up, ahead = place = head.local(eye.centre)
    looks = sum(own.contrast * float(np.interp(own.darkness, [0, 0.3], [0.65, 1])) for own in twins) / 2
    if eye.form is Form.shell:  # it needs no colour of its own
        looks = max(looks, min(0.95 * eye.contrast, 0.5))
    shape = np.interp(eye.extents[0] / eye.extents[1], [1.8, 2.7, 5], [1, 0.8, 0.2])
    size = _within(
        eye.radius / head.radius, 0.015, 0.06, *((0.55, 0.9) if eye.darkness > 0.3 else (0.35, 0.6))
    )
    if head.muzzled:
        where = _within(lengths(place - front), 0.4, 0.7, 2.2, 3) * _within(up, -0.7, -0.25, 0.9, 1.4)
        where *= _within(ahead, -1, -0.4, 9, 10)
    else:
        where = _within(np.degrees(np.arctan2(aside, ahead)), 3, 12, 60, 120) * _within(
            up, -0.85, -0.5, 0.55, 1
        )
        where *= float(np.interp(eye.width / eye.extents[1], [0.5, 0.8], [0.65, 1]))  # not an ear cup
    # The inside of an ear often has a colour of its own. An eye on a stalk is darker.
    on_ear = any(lengths(ear.centre - eye.centre) < 1.5 * ear.members[0].extents[0] for ear in ears)
    return float(looks * shape * size * where * (0.5 if on_ear and eye.darkness < 0.4 else 1))


def _best_eyes(scored: list[Named], head: Head) -> list[Named]:
    """Not the brows above them, and the whole eye in place of its pupil."""
    likely = [named for named in scored if named.score > LIKELY]

    def is_brow(named: Named) -> bool:
        own, steps = named.members[0], [(other.centre - named.centre) @ head.axes for other in likely]
        below = [own.extents[1] < -y < 0.45 * head.radius and abs(x) < own.extents[0] for x, y, _ in steps]
        return any(below) and own.extents[0] > 1.8 * own.extents[1]

    likely = [named for named in likely if not is_brow(named)]
    if not likely:
        return []
    best = max(likely, key=lambda named: named.score)
    same = [named for named in likely if _overlap(named.members[0], best.members[0])]
    holes = [named for named in same if named.members[0].form is Form.hole]
    whole = [named for named in same if 1.5 * best.radius < named.radius < 3.5 * best.radius]
    best = max(holes or whole or [best], key=lambda named: named.score)
    # Each view errs in its own way, so the sightings nearest to their mean are kept.
    alike = holes or [
        named for named in same if max(named.radius / best.radius, best.radius / named.radius) < 1.5
    ]
    places = np.array([[head.local(eye.centre) for eye in named.members] for named in alike]) * [
        [1, 1, 1],
        [-1, 1, 1],
    ]
    mean = np.average(places.mean(axis=1), axis=0, weights=[named.score**4 for named in alike])
    left, right = lengths(places - mean).argmin(axis=0)
    return [best._replace(members=(alike[left].members[0], alike[right].members[1]))]


def _below_eyes(kind: Kind, spot: Candidate, head: Head, skull: Floats, eye: Floats | None) -> float:
    """The score of a nose, a nostril or a mouth. `skull` and `eye` are in the head's own axes."""
    place, radius = head.local(spot.centre), spot.radius / head.radius
    pale = 0.7 * (kind is Kind.nose and radius > 0.12)
    score = spot.contrast * float(np.interp(spot.darkness, [0, 0.15], [pale, 1]))
    if kind is Kind.mouth:  # a dark line, or a red opening, which may be deeper than it is wide
        red = _within(spot.redness, 0.05, 0.15, 8, 9) * (spot.width > 0.8 * spot.extents[1])
        score = max(score * (spot.width > 0.8 * spot.extents[0]), red) * _within(radius, 0.04, 0.15, 0.5, 0.7)
    else:
        score *= _within(radius, 0.01, 0.03, *((0.35, 0.55) if kind is Kind.nose else (0.15, 0.25)))
        score *= spot.extents[0] < 3 * spot.extents[1]
    if head.muzzled:
        back, down = lengths(place - skull[-1]), skull[-1, 1] - place[1]
        if kind is Kind.mouth:
            return float(score * _within(back, 0, 0.15, 1, 1.3) * _within(down, 0, 0.15, 0.8, 1.1))
        return float(score * _within(back, -1, 0, 0.35, 0.6) * _within(down, -0.6, -0.4, 0.15, 0.3))
    assert eye is not None
    # Proportions of a face, in distances between the eyes. A throat's opening lies far behind it.
    down, level = (eye[1] - place[1]) / (2 * eye[0]), np.abs(skull[:, 1] - place[1]) < 0.2
    score *= _within(skull[level, 2].max(initial=place[2]) - place[2], -9, -8, 0.3, 0.5) * (place[0] < eye[0])
    flat = spot.extents[0] > 1.6 * spot.extents[1]
    if kind is Kind.mouth:
        return float(score * _within(down, 0.1 if flat else 0.6, 0.3 if flat else 0.8, 1.3, 1.7))
    return float(score * _within(down, 0, 0.2, 0.7, 0.9) * (kind is Kind.nostril or not flat))
