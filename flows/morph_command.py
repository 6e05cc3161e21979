"""The morph's command line. Nothing heavy is imported, so that help and errors are quick."""

from typing import TYPE_CHECKING

import hydra
from omegaconf import DictConfig

from flows.command import Command
from flows.comparison import Shown
from flows.jobs import run_job
from flows.morph_settings import CONFIG, MorphSettings
from flows.schema import CONF

if TYPE_CHECKING:
    from flows.results import MorphResult

_MOST_TELLING = (
    "target_end_pixels",
    "cracks",
    "target_gap_p99",
    "flipped",
    "anisotropy_median",
    "collapsed",
    "roughness",
)


def _job(settings: MorphSettings, job: str) -> "MorphResult":
    from flows.morph import run_morph

    return run_morph(settings, job)


def _compare(result: "MorphResult") -> Shown:
    from tasks.report.task import PAGE, draw_thumbnail

    figures = {"score": result.score}
    figures |= {name: result.quality[name] for name in _MOST_TELLING if name in result.quality}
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
    prefect=True,
    compare=_compare,
    score=lambda result: result.score,
)


@hydra.main(str(CONF), COMMAND.name, version_base="1.3")
def main(config: DictConfig) -> float:
    """Returns the score, for a sweeper to minimise."""
    return run_job(COMMAND, config)
