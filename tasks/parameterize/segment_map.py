"""Patent step 2-3: map one segment by the method of its class."""

from dataclasses import dataclass

import numpy as np

from tasks.geometry.mesh import area_normals, face_areas, lengths, vertex_areas
from tasks.geometry.nearest import Surface
from tasks.model.arrays import Floats
from tasks.model.segmentation import Method, Segment, SegmentResult
from tasks.parameterize.common_mesh import common_mesh
from tasks.parameterize.draft import Draft
from tasks.parameterize.quad_domain import quad_domain
from tasks.parameterize.template_fit import fit_template, section_map

# A fit has failed when it leaves this share of the target so far away, or turns this share of itself over.
FAR, MOST_UNCOVERED, MOST_FOLDED = 0.015, 0.03, 0.15


@dataclass(frozen=True, eq=False)
class SegmentMap:
    draft: Draft  # its triangle numbers are the proxies'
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
        draft = fit_template(segment, target)
        gaps = _gaps(draft, target)
        if failure := _failure(draft, target, areas @ (gaps > FAR) / areas.sum()) or _miss(draft, segment):
            remarks.append(f"Fitting {failure}, so a quad domain was used.")
            method = Method.quad_domain
    if method is Method.quad_domain:
        domain = quad_domain(segment)
        draft, patches = common_mesh(segment, domain), len(domain.quads)
        rim, images, under = section_map(segment, target)
        draft.target[rim], draft.target_face[rim] = images, under
        gaps = _gaps(draft, target)
    error = 100 * float(np.sqrt(areas @ gaps**2 / areas.sum()))
    result = SegmentResult(
        segment.name, segment.branches, segment.kind, method, patches, error, " ".join(remarks)
    )
    faces = segment.source.proxy_face[draft.source_face], segment.target.proxy_face[draft.target_face]
    return SegmentMap(Draft(*draft[:3], *faces), result)


def _gaps(draft: Draft, target: Surface) -> Floats:
    mapped = Surface.of(draft.target, draft.faces)
    return lengths(mapped.at(mapped.nearest(target.points)) - target.points)


def _miss(draft: Draft, segment: Segment) -> str:
    (own, wanted), goal = segment.landmarks, segment.target
    misses = lengths(own.interpolate(draft.faces, draft.target) - wanted.interpolate(goal.faces, goal.points))
    return "missed a landmark" if (misses > FAR).any() else ""


def _failure(draft: Draft, target: Surface, uncovered: float) -> str:
    facing = (
        area_normals(draft.target, draft.faces) * target.normals[draft.target_face[draft.faces]].sum(axis=1)
    ).sum(axis=1)
    folded = np.average(facing <= 0, weights=face_areas(draft.source, draft.faces))
    if uncovered > MOST_UNCOVERED:
        return f"left {uncovered:.0%} of the target uncovered"
    return f"folded {folded:.0%} of the source" if folded > MOST_FOLDED else ""
