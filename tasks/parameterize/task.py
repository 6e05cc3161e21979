"""The parameterize step's tasks."""

from tasks.model.anatomy import Anatomy
from tasks.model.correspondence import Registration
from tasks.model.markers import Landmarks, marked_vertices
from tasks.model.segmentation import Method, Segment, Segmentation
from tasks.model.surface import CoarseMap
from tasks.parameterize.merge import merge
from tasks.parameterize.segment_map import SegmentMap, map_segment
from tasks.runtime.task import task


@task
def cross_parameterize(segment: Segment, method: Method) -> SegmentMap:
    return map_segment(segment, method)


@task
def merge_segments(
    segmentation: Segmentation,
    maps: tuple[SegmentMap, ...],
    registration: Registration,
    anatomies: tuple[Anatomy, ...],
    landmarks: Landmarks | None,
) -> CoarseMap | None:
    """None for two clips of one mesh, whose map is known."""
    if landmarks is not None and landmarks.same_mesh:
        return None
    return merge(
        segmentation, [part.draft for part in maps], registration, anatomies, marked_vertices(landmarks)
    )
