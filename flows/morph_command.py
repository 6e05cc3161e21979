"""The morph's command line. Nothing heavy is imported, so that help and errors are quick."""

from typing import TYPE_CHECKING

from flows.command import Command
from flows.comparison import Shown
from flows.morph_settings import CONFIG, MorphSettings

if TYPE_CHECKING:
    from flows.results import MorphResult

_MOST_TELLING = ("target_gap_p99", "flipped", "anisotropy_median", "collapsed", "roughness")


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
    CONFIG.name,
    CONFIG.schema,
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
