"""The morph's settings. Nothing heavy is imported, so that help and errors are quick."""

from dataclasses import dataclass, field

from flows.command import Config
from flows.schema import as_typed
from tasks.export.settings import OutputSettings
from tasks.load.settings import DatasetSettings
from tasks.model.rig_settings import RigSettings
from tasks.model.schedule import ScheduleSettings
from tasks.parameterize.settings import ParameterizeSettings
from tasks.runtime.settings import CacheSettings, RunnerSettings
from tasks.segment.settings import SegmentSettings
from tasks.timewarp.settings import TimewarpSettings


@dataclass
class MorphSettings:
    dataset: DatasetSettings = field(default_factory=DatasetSettings)
    schedule: ScheduleSettings = field(default_factory=ScheduleSettings)
    output: OutputSettings = field(default_factory=OutputSettings)
    rig: RigSettings = field(default_factory=RigSettings)
    segment: SegmentSettings = field(default_factory=SegmentSettings)
    parameterize: ParameterizeSettings = field(default_factory=ParameterizeSettings)
    timewarp: TimewarpSettings = field(default_factory=TimewarpSettings)
    runner: RunnerSettings = field(default_factory=RunnerSettings)
    cache: CacheSettings = field(default_factory=CacheSettings)
    overrides: tuple[str, ...] = as_typed()


CONFIG = Config("morph", MorphSettings)
