"""The parameterize step's tasks."""

from tasks.model.anatomy import Anatomy
from tasks.model.markers import Ties
from tasks.model.plan import Guide
from tasks.model.segmentation import Method, Segment, Segmentation
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap
from tasks.parameterize.compatible import compatible_mesh
from tasks.parameterize.segment_map import SegmentMap, map_segment
from tasks.parameterize.settings import ParameterizeSettings
from tasks.runtime.task import task


@task
def cross_parameterize(segment: Segment, method: Method) -> SegmentMap:
    return map_segment(segment, method)


@task
def merge_segments(
    sequences: tuple[MeshSequence, ...],
    anatomies: tuple[Anatomy, ...],
    rest: tuple[int, int],
    guide: Guide,
    segmentation: Segmentation,
    maps: tuple[SegmentMap, ...],
    ties: Ties | None,
    settings: ParameterizeSettings,
) -> SurfaceMap:
    return compatible_mesh(sequences, anatomies, rest, guide, segmentation, maps, ties, settings)
