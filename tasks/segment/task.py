"""The segment step's task."""

from tasks.model.plan import Guide
from tasks.model.proxy import Proxy
from tasks.model.rig import Outline
from tasks.model.segmentation import Segmentation
from tasks.runtime.task import task
from tasks.segment.cut import cut_segments
from tasks.segment.settings import SegmentSettings


@task
def cut_and_classify(
    proxies: tuple[Proxy, ...], outlines: tuple[Outline, ...], guide: Guide, settings: SegmentSettings
) -> Segmentation:
    return cut_segments(proxies, outlines, guide, settings)
