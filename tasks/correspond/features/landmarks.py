"""Turn paired features into landmarks, beside the user's markers."""

from collections import Counter

import numpy as np

from tasks.correspond.features.assign import FeaturePair, marker_distances
from tasks.correspond.features.rims import rim_knots
from tasks.geometry.curves import arc_positions
from tasks.geometry.mesh import lengths
from tasks.geometry.on_proxy import seats_beside
from tasks.geometry.on_rim import along_rim
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Ints
from tasks.model.features import Kind, Site
from tasks.model.markers import Landmarks, PointPairs, RimPair, proxy_pins
from tasks.model.surface import SurfacePoints

RIM_SPACING, FEWEST_ON_RIM = 0.025, 8  # about an edge of the proxy
TAKEN = 1.5  # in its radii: a marker so near to a feature takes its place


def feature_landmarks(
    pairs: list[FeaturePair],
    anatomies: tuple[Anatomy, Anatomy],
    posed: tuple[Floats, Floats],
    given: Landmarks | None,
) -> Landmarks:
    """`posed` holds the source's proxy roughly fitted to the target's, and that."""
    marked, rims, coarse = proxy_pins(given), [], []
    exact, seated = [PointPairs(given.source, given.target)] if given else [], [marked]
    for pair in pairs:
        taken = marker_distances(pair, anatomies, marked).min(axis=(0, 2), initial=np.inf) < TAKEN
        for one, other, is_taken in zip(pair.source.sites, pair.target.sites, taken, strict=True):
            middles = PointPairs(one.on_proxy, other.on_proxy)
            if len(one.rim) and len(other.rim):
                rims.append(_rim_pair((one, other), anatomies, posed, marked))
                coarse.append(_clear_of(marked, _along(rims[-1], anatomies), anatomies))
            elif is_taken:
                continue
            elif one.on_input is None or other.on_input is None:
                coarse.append(middles)
            else:
                exact.append(PointPairs(one.on_input, other.on_input))
                seated.append(middles)
    near = [
        where.nearest_vertex(body.proxy.faces)
        for where, body in zip(PointPairs.joined(*seated), anatomies, strict=True)
    ]
    on_proxies = PointPairs.joined(*seated, *coarse)
    return Landmarks(*PointPairs.joined(*exact), np.stack(near, axis=1), False, on_proxies, tuple(rims))


def describe(pairs: list[FeaturePair]) -> str:
    counts = Counter(pair.source.kind for pair in pairs)
    borders = counts.pop(Kind.border, 0)
    names = [kind.value for kind in counts] + [f"{borders} border{'s' * (borders > 1)}"] * bool(borders)
    return f"Features that meet: {', '.join(names)}. Markers overrule them."


def _clear_of(marked: PointPairs, points: PointPairs, anatomies: tuple[Anatomy, Anatomy]) -> PointPairs:
    """Those of the points that have no marker next to them."""
    clear = np.ones(points.size, bool)
    for own, markers, body in zip(points, marked, anatomies, strict=True):
        here, there = (where.interpolate(body.proxy.faces, body.points) for where in (own, markers))
        clear &= lengths(here[:, None] - there).min(axis=1, initial=np.inf) > RIM_SPACING / 2
    return PointPairs(points.source[clear], points.target[clear])


def _curve(anatomy: Anatomy, rim: Ints) -> Floats:
    return anatomy.proxy.pose[rim].astype(float) / anatomy.proxy.size


def _rim_pair(
    sites: tuple[Site, Site],
    anatomies: tuple[Anatomy, Anatomy],
    posed: tuple[Floats, Floats],
    marked: PointPairs,
) -> RimPair:
    rims, curves, fitted, markers = (sites[0].rim, sites[1].rim), [], [], []
    for rim, body, points, where in zip(rims, anatomies, posed, marked, strict=True):
        curves.append(_curve(body, rim))
        fitted.append(body.proxy.anchors[rim].interpolate(body.proxy.faces, points))
        markers.append(where.interpolate(body.proxy.faces, body.points))
    return RimPair(*rims, rim_knots(curves, fitted, markers), (sites[0].lid, sites[1].lid))


def _along(pair: RimPair, anatomies: tuple[Anatomy, Anatomy]) -> PointPairs:
    """Matching points of both rims, on the proxies. Those are too coarse for what lies behind a lid."""
    if count := len(pair.lids[0]):
        sectors = np.arange(0, count, 2)
        partners = (pair.image(sectors / count) * count).round().astype(np.int64) % count
        return PointPairs(
            anatomies[0].proxy.anchors[pair.lids[0][sectors]],
            anatomies[1].proxy.anchors[pair.lids[1][partners]],
        )
    curves = [_curve(body, rim) for body, rim in zip(anatomies, (pair.source, pair.target), strict=True)]
    length = min(lengths(np.diff(curve, axis=0)).sum() for curve in curves)
    count = max(int(length / RIM_SPACING), FEWEST_ON_RIM)
    own = np.r_[pair.knots[:, 0], pair.knots[0, 0] + np.arange(1, count) / count] % 1

    def seated(body: Anatomy, rim: Ints, curve: Floats, places: Floats) -> SurfacePoints:
        before = rim[np.searchsorted(arc_positions(curve), places, side="right") - 1]
        return seats_beside(body.proxy, before, along_rim(curve, places))

    return PointPairs(*map(seated, anatomies, (pair.source, pair.target), curves, (own, pair.image(own))))
