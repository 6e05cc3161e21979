"""Patent step 2-4, on the proxies: sew the segments' maps together, and smooth over their seams."""

import numpy as np

from tasks.geometry.mesh import vertex_areas, vertex_normals
from tasks.geometry.nearest import Surface
from tasks.model.arrays import Floats, Ints
from tasks.model.plan import Guide
from tasks.model.segmentation import Segmentation
from tasks.parameterize.relax import relax
from tasks.parameterize.segment_map import SegmentMap
from tasks.parameterize.sheet import Sheet

SWEEPS = 30
GUIDE_PULL = 1000.0


def sew(segmentation: Segmentation, maps: tuple[SegmentMap, ...], target: Surface) -> Sheet:
    """One mesh, whose first vertices are the source proxy's."""
    count = 1 + max(segment.vertices.max() for segment in segmentation.segments)
    numbers = []
    for segment, part in zip(segmentation.segments, maps, strict=True):
        added = len(part.source) - len(segment.vertices)
        numbers.append(np.r_[segment.vertices, count + np.arange(added)])
        count += added
    source, placed, under = np.zeros((count, 3)), np.zeros((count, 3)), np.zeros(count, np.int64)
    for own, part in zip(numbers, maps, strict=True):
        source[own], placed[own], under[own] = part.source, part.target, part.proxy_face
    faces = np.concatenate([own[part.faces] for own, part in zip(numbers, maps, strict=True)])
    return Sheet.of(faces, source, placed, target.walk(under, placed))


def smooth_seams(sheet: Sheet, target: Surface, guide: Guide, source_faces: Ints, pinned: Ints) -> Sheet:
    """Relax the whole map, leaning on the guide wherever its two directions agree."""
    count = len(guide.source)
    pull, anchors = np.zeros(len(sheet.source)), sheet.target.copy()
    anchors[:count] = target.at(guide.forward)
    pull[:count] = (
        GUIDE_PULL * vertex_areas(guide.source, source_faces) * _agreement(guide, source_faces, target.faces)
    )
    pull[pinned] = 100
    return relax(
        sheet, sheet.faces, target, vertex_normals(target.points, target.faces), SWEEPS, pull, anchors
    )


def _agreement(guide: Guide, source_faces: Ints, target_faces: Ints) -> Floats:
    returned = guide.forward.interpolate(target_faces, guide.backward.interpolate(source_faces, guide.source))
    trust = guide.forward.interpolate(target_faces, guide.trust)
    return trust * np.exp(-((returned - guide.source) ** 2).sum(axis=1) / 0.01**2)
