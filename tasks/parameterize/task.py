"""The parameterize step's tasks."""

from tasks.model.anatomy import Anatomy
from tasks.model.correspondence import Registration
from tasks.model.markers import Landmarks, proxy_pins
from tasks.model.segmentation import Method, Segment, Segmentation
from tasks.model.surface import CoarseMap
from tasks.parameterize.merge import merge
from tasks.parameterize.segment_map import SegmentMap, map_segment
from tasks.runtime.task import step_task


@step_task("parameterize")
def cross_parameterize(segment: Segment, method: Method) -> SegmentMap:
    return map_segment(segment, method)


@step_task("parameterize")
def merge_segments(
    segmentation: Segmentation,
    maps: tuple[SegmentMap, ...],
    registration: Registration,
    anatomies: tuple[Anatomy, ...],
    landmarks: Landmarks | None,
    registration_weight: float,
) -> CoarseMap | None:
    """None for two clips of one mesh, whose map is known."""
    if landmarks is not None and landmarks.same_mesh:
        return None
    return merge(
        segmentation,
        [part.draft for part in maps],
        registration,
        anatomies,
        proxy_pins(landmarks),
        registration_weight,
    )
