"""The morph's settings. Nothing heavy is imported, so that help and errors are quick."""

from dataclasses import dataclass

from flows.command import Config
from flows.schema import as_typed
from tasks.export.settings import Format, OutputSettings
from tasks.load.settings import DatasetSettings
from tasks.model.errors import require
from tasks.model.rig_settings import RigSettings
from tasks.model.schedule import ScheduleSettings
from tasks.parameterize.settings import ParameterizeSettings
from tasks.runtime.settings import CacheSettings, RunnerSettings
from tasks.segment.settings import SegmentSettings
from tasks.timewarp.settings import TimewarpSettings


@dataclass
class MorphSettings:
    dataset: DatasetSettings
    schedule: ScheduleSettings
    output: OutputSettings
    rig: RigSettings
    segment: SegmentSettings
    parameterize: ParameterizeSettings
    timewarp: TimewarpSettings
    runner: RunnerSettings
    cache: CacheSettings
    overrides: tuple[str, ...] = as_typed()

    def __post_init__(self) -> None:
        require(
            Format.skinned in self.output.formats or not self.dataset.source_clips,
            "Only skinned.glb holds dataset.source_clips. Add skinned to output.formats.",
        )


CONFIG = Config("morph", MorphSettings)
