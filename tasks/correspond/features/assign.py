"""Pair features of like kind, by where a rough fit puts them. A wrong pair is worse than none."""

from typing import NamedTuple

import numpy as np
import scipy

from tasks.geometry.mesh import lengths
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats
from tasks.model.features import Feature, Kind
from tasks.model.markers import PointPairs
from tasks.model.surface import SurfacePoints

UNLIKE_BORDERS = 3.0  # the most that two differ in radius
SIZE_COST = 0.1  # where the whole reach costs 1
UNEVEN = 0.6  # of the reach: twins are about equally far from their partners
CROSSED = 0.8  # left is so much nearer to right than to left if the heads are not paired as they face
CONTRADICTION = 3.0  # a marker is so many times as far from one feature as from the other
NEVER = 1e3


class FeaturePair(NamedTuple):
    source: Feature
    target: Feature


def assign(
    source: Anatomy, target: Anatomy, fitted: Floats, goal: Floats, marked: PointPairs
) -> list[FeaturePair]:
    """`fitted` is the source's proxy, lying on the target's at `goal`. The `marked` points overrule."""
    ones = [_places(own, source, fitted) for own in source.features]
    others = [_places(own, target, goal) for own in target.features]
    costs = np.array(
        [
            [_cost(one, other, here, there) for other, there in zip(target.features, others, strict=True)]
            for one, here in zip(source.features, ones, strict=True)
        ]
    )
    pairs = [
        FeaturePair(source.features[row], target.features[column])
        for row, column in zip(*scipy.optimize.linear_sum_assignment(costs), strict=True)
        if costs[row, column] < NEVER
    ]
    return [pair for pair in pairs if not _contradicted(pair, (source, target), marked)]


def marker_distances(pair: FeaturePair, anatomies: tuple[Anatomy, Anatomy], marked: PointPairs) -> Floats:
    """[side, site, marker] in the features' own radii."""
    return np.array(
        [
            lengths(
                _places(own, body, body.points)[:, None] - points.interpolate(body.proxy.faces, body.points)
            )
            / own.radius
            for own, body, points in zip(pair, anatomies, marked, strict=True)
        ]
    )


def _places(feature: Feature, anatomy: Anatomy, points: Floats) -> Floats:
    where = SurfacePoints.joined(*(site.on_proxy for site in feature.sites))
    return where.interpolate(anatomy.proxy.faces, points)


def _cost(one: Feature, other: Feature, here: Floats, there: Floats) -> float:
    if one.kind is not other.kind:
        return NEVER
    gaps = lengths(here - there) / max(one.reach, other.reach)
    sizes = abs(np.log(one.radius / other.radius))
    crossed = lengths(here - there[::-1]).sum() < CROSSED * lengths(here - there).sum()
    if gaps.max() > 1 or np.ptp(gaps) > UNEVEN or crossed:
        return NEVER
    if one.kind is Kind.border and sizes > np.log(UNLIKE_BORDERS):
        return NEVER
    return float(gaps.mean() + SIZE_COST * sizes)


def _contradicted(pair: FeaturePair, anatomies: tuple[Anatomy, Anatomy], marked: PointPairs) -> bool:
    """A marker lies at one of the two, and far from the other."""
    distances = marker_distances(pair, anatomies, marked)
    radii = np.array([own.radius for own in pair])[:, None, None]
    apart = np.sort(distances * radii, axis=0)
    at_one, far = distances.min(axis=0) < 1.5, apart[1] > CONTRADICTION * apart[0] + radii.min() / 2
    return bool((at_one & far & (np.ptp(distances, axis=0) > 0.5)).any())
