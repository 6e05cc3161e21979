"""The parameterize step's tasks."""

from tasks.model.anatomy import Anatomy
from tasks.model.markers import Ties, marked_vertices
from tasks.model.plan import Guide
from tasks.model.segmentation import Method, Segment, Segmentation
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap
from tasks.parameterize.compatible import compatible_mesh
from tasks.parameterize.merge import CoarseMap, merge
from tasks.parameterize.segment_map import SegmentMap, map_segment
from tasks.parameterize.settings import ParameterizeSettings
from tasks.runtime.task import task


@task
def cross_parameterize(segment: Segment, method: Method) -> SegmentMap:
    return map_segment(segment, method)


@task
def merge_segments(
    segmentation: Segmentation,
    maps: tuple[SegmentMap, ...],
    guide: Guide,
    anatomies: tuple[Anatomy, ...],
    ties: Ties | None,
) -> CoarseMap | None:
    """None for two clips of one mesh, whose map is known."""
    if ties is not None and ties.same_mesh:
        return None
    return merge(segmentation, [part.draft for part in maps], guide, anatomies, marked_vertices(ties))


@task
def refine_mesh(
    sequences: tuple[MeshSequence, ...],
    anatomies: tuple[Anatomy, ...],
    coarse: CoarseMap | None,
    ties: Ties | None,
    settings: ParameterizeSettings,
) -> SurfaceMap:
    return compatible_mesh(sequences, anatomies, coarse, ties, settings)
