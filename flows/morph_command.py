"""The morph's settings and command line. Nothing heavy is imported, so that help and errors are quick."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from flows.command import Command
from flows.comparison import Shown
from flows.schema import as_typed
from tasks.export.settings import OutputSettings
from tasks.load.settings import DatasetSettings
from tasks.model.schedule import ScheduleSettings
from tasks.parameterize.settings import ParameterizeSettings
from tasks.rig.settings import RigSettings
from tasks.runtime.settings import CacheSettings, RunnerSettings
from tasks.segment.settings import SegmentSettings
from tasks.timewarp.settings import TimewarpSettings

if TYPE_CHECKING:
    from flows.results import MorphResult

_MOST_TELLING = ("target_gap_p99", "flipped", "anisotropy_median", "collapsed", "roughness")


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


def _job(settings: MorphSettings) -> "MorphResult":
    from flows.morph import run_morph

    return run_morph(settings)


def _compare(result: "MorphResult") -> Shown:
    from tasks.report.task import PAGE, draw_thumbnail

    figures = {name: result.quality[name] for name in _MOST_TELLING if name in result.quality}
    classes = [segment["class"] for segment in result.report["segments"]]
    figures |= {"class_1_segments": classes.count(1), "frames": len(result.vertices), **result.quality}
    picture = draw_thumbnail((result.source, result.target), result.rigs[0], result.surface_map, result.morph)
    page = result.folder / PAGE
    return Shown(result.folder, figures, picture, page if page in result.files else None)


COMMAND = Command(
    "morph",
    MorphSettings,
    _job,
    outputs=lambda result: result.files,
    summary="Turn one animated mesh into another, shape and motion together, without markers.",
    examples=(
        "dataset=horse_camel",
        "dataset=custom dataset.source=horse_frames/ dataset.target=camel.glb dataset.target_clip=Walk",
        "schedule=transfer 'output.formats=[glb,usd]' output.dir=results",
        "--multirun timewarp.max_slope=1.5,2,3",
    ),
    prefect=True,
    compare=_compare,
)
