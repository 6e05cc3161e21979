"""The segment step's task."""

from tasks.model.correspondence import Registration
from tasks.model.markers import Landmarks, proxy_pins
from tasks.model.proxy import Proxy
from tasks.model.rig import SkeletonEmbedding
from tasks.model.segmentation import Segmentation
from tasks.runtime.task import step_task
from tasks.segment.cut import cut_segments
from tasks.segment.settings import SegmentSettings


@step_task("segment")
def cut_and_classify(
    proxies: tuple[Proxy, ...],
    embeddings: tuple[SkeletonEmbedding, ...],
    registration: Registration,
    landmarks: Landmarks | None,
    settings: SegmentSettings,
) -> Segmentation:
    return cut_segments(proxies, embeddings, registration, proxy_pins(landmarks), settings)
