"""Patent step 2-3, class 1: map a segment through a base domain of quads.

The split points are the quads' corners. The domain is opened and laid flat as a convex polygon, so that its
quads' straight sides draw the same patch layout on both surfaces and cannot cross. Each patch is then mapped
to its quad (Kraevoy and Sheffer 2004), which gives a one-to-one map between the two.
"""

from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from tasks.geometry.geodesic import distance_from, edge_graph
from tasks.geometry.mesh import lengths
from tasks.geometry.topology import border_loops
from tasks.model.arrays import Floats, Ints
from tasks.model.segmentation import Piece, Segment
from tasks.parameterize.chart import Chart, offsets
from tasks.parameterize.steer import steered

CAP_SIZE = 0.4


class Domain(NamedTuple):
    corners: Floats  # [c, 2]
    quads: Ints  # [q, 4]
    source: Chart
    target: Chart


def quad_domain(segment: Segment) -> Domain:
    pieces = segment.source, segment.target
    # The source is measured both as it is and as registered, so the map leans toward the registration.
    metric = np.c_[segment.source.points, segment.registered]
    charts = [Chart.of(metric, pieces[0].faces), Chart.of(pieces[1].points, pieces[1].faces)]
    splits = [_split_points(piece) for piece in pieces]
    charts = _opened([chart.without_chords() for chart in charts], splits)

    sides = [_polygon_sides(chart, ids) for chart, ids in zip(charts, splits, strict=True)]
    spans = sum(
        np.array([_arc(chart.points[side])[-1] for side in own])
        for chart, own in zip(charts, sides, strict=True)
    )
    angles = 2 * np.pi * np.r_[0, np.cumsum(spans + 0.2 * np.mean(spans))] / (1.2 * np.sum(spans))
    corners = np.c_[np.cos(angles), np.sin(angles)][:-1]
    if segment.branches == 1:
        corners = np.r_[corners, CAP_SIZE * corners]
        quads = np.array([[k, (k + 1) % 4, 4 + (k + 1) % 4, 4 + k] for k in range(4)] + [[4, 5, 6, 7]])
    else:
        starts = [side[0] for side in sides[0]]
        section = (charts[0].vertex[starts, None] == splits[0].ravel()).argmax(axis=1) // 4
        quads = _quadrangulate(charts[0].points[starts], section)
    tips = _tips(segment) if segment.branches == 1 else (None, None)
    source, target = (_map_patches(*own, corners, quads) for own in zip(charts, sides, tips, strict=True))
    if segment.landmarks.size:
        target = steered((source, target), pieces, segment.landmarks, corners[: len(sides[0])])
    return Domain(corners, quads, source, target)


def _tips(segment: Segment) -> tuple[int, int]:
    """The source's vertex that is furthest from the section, and the target's that is registered to it."""
    piece = segment.source
    tip = int(distance_from(edge_graph(piece.points, piece.faces), piece.borders[0]).argmax())
    gaps = lengths(segment.target.points - segment.registered[tip])
    gaps[segment.target.borders[0]] = np.inf
    return tip, int(gaps.argmin())


def _centred(chart: Chart, tip: int | None, polygon: Floats) -> Chart:
    """With the inside of a convex polygon moved along rays, so that the tip is at the origin.

    A long limb's end shrinks to a speck when it is laid flat, and two specks would otherwise miss each other.
    """
    if tip is None:
        return chart
    outward = (np.roll(polygon, -1, axis=0) - polygon) @ [[0, -1], [1, 0]]
    room = ((polygon - chart.flat[tip]) * outward).sum(axis=1)
    if min(room.min(), (polygon * outward).sum(axis=1).min()) <= 1e-6:
        return chart
    inside = 1 - ((chart.flat - chart.flat[tip]) @ outward.T / room).max(axis=1, keepdims=True)
    return chart._replace(flat=chart.flat - (inside > 1e-9) * inside * chart.flat[tip])


def _split_points(piece: Piece) -> Ints:
    """[borders, 4]"""
    return np.array(
        [
            loop[np.searchsorted(turns, np.arange(4) - 1e-9)]
            for loop, turns in zip(piece.borders, piece.turns, strict=True)
        ]
    )


def _opened(charts: list[Chart], splits: list[Ints]) -> list[Chart]:
    """Both charts cut into discs, along matching paths between the nearest split points of their sections."""
    places = charts[0].points[splits[0]]
    joined, used = {0}, set[tuple[int, int]]()
    while len(joined) < len(places):
        free = set(product(range(len(places)), range(4))) - used
        options = sorted((a, b) for a, b in product(free, free) if a[0] in joined and b[0] not in joined)
        ends = min(options, key=lambda pair: lengths(places[pair[0]] - places[pair[1]]))
        joined.add(ends[1][0])
        used.update(ends)
        course = None
        for side, chart in enumerate(charts):
            start, end = (int(np.argmax(chart.vertex == splits[side][corner])) for corner in ends)
            toll = np.ones(len(chart.points))
            if course is not None:
                # The target's path keeps to where the registration puts the source's.
                step = lengths(np.diff(course, axis=0)).mean() + 1e-9
                toll += (lengths(chart.points[:, None] - course).min(axis=1) / step) ** 2
            path = chart.path(start, end, toll)
            course = chart.points[path, -3:]
            charts[side] = chart.cut_along(path).without_chords()
    return charts


def _polygon_sides(chart: Chart, splits: Ints) -> list[Ints]:
    """The disc's border in runs from one split point to the next, from a split point that no cut doubled."""
    (loop,) = border_loops(chart.faces)
    matches = chart.vertex[loop, None] == splits.ravel()
    loop = np.roll(loop, -matches[:, np.argmax(matches.sum(axis=0) == 1)].argmax())
    at = np.r_[np.flatnonzero(np.isin(chart.vertex[loop], splits)), len(loop)]
    return [np.r_[loop, loop[0]][start : end + 1] for start, end in pairwise(at)]


def _quadrangulate(places: Floats, section: Ints) -> Ints:
    """Quads clipped off a polygon one by one, each across the shortest gap between two sections."""
    left, quads = np.arange(len(places)), []
    while len(left) > 4:
        across = np.roll(left, -3)
        gaps = lengths(places[left] - places[across]) + (section[left] == section[across])
        left = np.roll(left, -gaps.argmin())
        quads.append(left[:4])
        left = np.delete(left, [1, 2])
    return np.array([*quads, left])


def _arc(path: Floats) -> Floats:
    return np.r_[0, np.cumsum(lengths(np.diff(path, axis=0)) + 1e-12)]


def _map_patches(chart: Chart, sides: list[Ints], tip: int | None, corners: Floats, quads: Ints) -> Chart:
    def stretch_out(flat: Floats, path: Ints, start: int, end: int) -> None:
        arc = _arc(chart.points[path])
        flat[path] = corners[start] + (arc / arc[-1])[:, None] * (corners[end] - corners[start])

    flat, count = chart.flat.copy(), len(sides)
    for number, side in enumerate(sides):
        stretch_out(flat, side, number, (number + 1) % count)
    chart = _centred(chart._replace(flat=flat).flattened(chart.border()), tip, corners[:4])

    edges = {
        (min(a, b), max(a, b))
        for quad in quads.tolist()
        for a, b in zip(quad, quad[1:] + quad[:1], strict=True)
    }
    inner = sorted(edge for edge in edges if edge[1] >= count or edge[1] - edge[0] not in (1, count - 1))
    for start, end in inner:
        chart = chart.cut_by_line(corners[start], corners[end])
    flat, fixed = chart.flat.copy(), chart.border()
    for start, end in inner:
        along, beside = offsets(chart.flat, corners[start], corners[end])
        path = np.flatnonzero((beside == 0) & (along > -1e-7) & (along < 1 + 1e-7))
        stretch_out(flat, path[np.argsort(along[path])], start, end)
        fixed[path] = True
    return _centred(chart._replace(flat=flat).flattened(fixed), tip, corners[-4:])
