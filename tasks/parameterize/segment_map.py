"""Patent step 2-3: map one segment by the method of its class."""

from dataclasses import dataclass

import numpy as np

from tasks.geometry.mesh import area_normals, face_areas, lengths, vertex_areas
from tasks.geometry.nearest import Surface
from tasks.geometry.topology import unique_edges
from tasks.model.arrays import Floats, Ints
from tasks.model.segmentation import Method, Segment, SegmentResult
from tasks.parameterize.chart import Chart
from tasks.parameterize.quad_domain import OWN_METRIC, quad_domain
from tasks.parameterize.sheet import Sheet, worst_by_face
from tasks.parameterize.template_fit import fit_template, section_map

COARSE_TOLERANCE = 0.006  # in sqrt(area)
REFINING_ROUNDS = 14
# A fit has failed when it leaves this share of the target so far away, or turns this share of itself over.
FAR, MOST_UNCOVERED, MOST_FOLDED = 0.015, 0.03, 0.15


@dataclass(frozen=True, eq=False)
class SegmentMap:
    """The source's piece, subdivided inside where need be. Its own vertices come first."""

    faces: Ints
    source: Floats  # [k', 3]
    target: Floats  # [k', 3]
    proxy_face: Ints  # [k'] the target proxy's triangle under each vertex
    result: SegmentResult


def map_segment(segment: Segment, method: Method) -> SegmentMap:
    target = Surface.of(segment.target.points, segment.target.faces)
    areas, patches = vertex_areas(target.points, target.faces), 0
    remarks = [
        f"The {side} has {count} handle{'s' * (count > 1)} here, closed before mapping."
        for side, count in zip(("source", "target"), segment.handles, strict=True)
        if count
    ]
    if method is Method.template_fit:
        sheet = fit_template(segment, target)
        gaps = _gaps(sheet, target)
        if failure := _failure(sheet, target, areas @ (gaps > FAR) / areas.sum()):
            remarks.append(f"Fitting {failure}, so a quad domain was used.")
            method = Method.quad_domain
    if method is Method.quad_domain:
        sheet, patches = _through_quads(segment, target)
        gaps = _gaps(sheet, target)
    error = 100 * float(np.sqrt(areas @ gaps**2 / areas.sum()))
    result = SegmentResult(
        segment.name, segment.branches, segment.kind, method, patches, error, " ".join(remarks)
    )
    return SegmentMap(
        sheet.faces, sheet.source, sheet.target, segment.target.proxy_face[sheet.on_target.face], result
    )


def _gaps(sheet: Sheet, target: Surface) -> Floats:
    draped = Surface.of(sheet.target, sheet.faces)
    return lengths(draped.at(draped.nearest(target.points)) - target.points)


def _failure(sheet: Sheet, target: Surface, uncovered: float) -> str:
    facing = (
        area_normals(sheet.target, sheet.faces)
        * target.normals[sheet.on_target.face[sheet.faces]].sum(axis=1)
    ).sum(axis=1)
    folded = np.average(facing <= 0, weights=face_areas(sheet.source, sheet.faces))
    if uncovered > MOST_UNCOVERED:
        return f"left {uncovered:.0%} of the target uncovered"
    return f"folded {folded:.0%} of the source" if folded > MOST_FOLDED else ""


def _plane(chart: Chart) -> Surface:
    return Surface.of(np.c_[chart.flat, np.zeros(len(chart.flat))], chart.faces)


def _through_quads(segment: Segment, target: Surface) -> tuple[Sheet, int]:
    """Sample the one-to-one map on the source's piece, more densely where that misses the target."""
    domain = quad_domain(segment)
    plane, goal_plane = _plane(domain.source), _plane(domain.target)
    solid = Surface.of(domain.source.points[:, :3] / OWN_METRIC, domain.source.faces)

    def images(start: Ints, points: Floats) -> tuple[Floats, Ints, Ints]:
        here = solid.walk(start, points)
        there = goal_plane.nearest(plane.at(here))
        return (
            there.interpolate(domain.target.faces, domain.target.points),
            domain.target.origin[there.face],
            here.face,
        )

    piece = segment.source
    copy = np.zeros(len(piece.points), np.int64)
    copy[domain.source.vertex[domain.source.vertex >= 0]] = np.flatnonzero(domain.source.vertex >= 0)
    placed, under, _ = images(solid.face_at(copy), piece.points)
    rim, placed_rim, under_rim = section_map(segment, target)
    placed[rim], under[rim] = placed_rim, under_rim
    sheet = Sheet.of(piece.faces, piece.points, placed, target.walk(under, placed))

    own = domain.target.vertex >= 0
    goals, preimage = domain.target.points[own], plane.nearest(goal_plane.points[own])
    back, holder = solid.at(preimage), domain.source.origin[preimage.face]
    inside = np.zeros(len(piece.faces), np.int64)
    inside[domain.source.origin] = np.arange(len(domain.source.origin))
    for _ in range(REFINING_ROUNDS):
        start = np.zeros(len(piece.faces), np.int64)
        start[sheet.parent] = np.arange(len(sheet.parent))
        where = Surface.of(sheet.source, sheet.faces).walk(start[holder], back)
        draped = Surface.of(sheet.target, sheet.faces)
        gaps = lengths(draped.at(draped.walk(where.face, goals)) - goals)
        edges, edge_of = unique_edges(sheet.faces)
        errors = worst_by_face(where.face, gaps / COARSE_TOLERANCE, len(sheet.faces))
        # The piece's own border is shared with its neighbours, and stays as it is.
        inner = np.bincount(edge_of.ravel()) == 2
        chosen = np.union1d(
            sheet.edges_to_split(edges, edge_of, errors, len(goals), COARSE_TOLERANCE), edge_of[errors > 3]
        )
        chosen = chosen[inner[chosen]]
        if len(chosen) == 0:
            break
        beside = np.zeros(len(edges), np.int64)
        beside[edge_of] = sheet.parent[:, None]
        placed, under, _ = images(inside[beside[chosen]], sheet.source[edges[chosen]].mean(axis=1))
        sheet = sheet.split(edges, edge_of, chosen, placed, target.walk(under, placed))
    return sheet, len(domain.quads)
