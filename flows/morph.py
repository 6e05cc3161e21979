"""The whole method as one flow: `python -m flows.morph`, or `morph(...)` from Python."""

if __name__ == "__main__":  # before the slow imports, so that help is quick and the server starts beside them
    from flows.launch import run_command

    run_command("morph")

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from prefect import flow

from flows.animate import animate, check_schedule
from flows.budget import within_budget
from flows.compose import compose
from flows.correspond import carry, parameterize, rig, segment
from flows.deliver import check_folder, deliver, publish
from flows.folders import run_name, with_folder
from flows.morph_settings import CONFIG, MorphSettings
from flows.overrides import override
from flows.results import MorphResult
from tasks.geometry.parallel import loop_threads
from tasks.load.dataset import input_files, pair_inputs
from tasks.load.task import submit_loads
from tasks.runtime.flow import recorded, run_flow
from tasks.runtime.submit import gather


@flow(name=CONFIG.name)
@recorded
def morph_flow(settings: MorphSettings) -> MorphResult:
    """Morph one animated mesh into another."""
    with loop_threads(settings.runner.worker_count()):
        result = wire(settings)
    publish(result)
    return result


def wire(settings: MorphSettings) -> MorphResult:
    """The patent's steps, by its numbers."""
    folder, files = Path(str(settings.output.dir)), input_files(settings.dataset)
    check_folder(folder, settings.output, files)
    inputs = pair_inputs(settings.dataset, *gather(submit_loads(settings.dataset)))
    check_schedule(inputs.source, inputs.target, settings.schedule)
    inputs, settings = within_budget(inputs, settings)

    # 1-1, per sequence: a skeleton, a cross-section at each joint, and a cage.
    rigged = rig(inputs.source, inputs.target, inputs.markers, settings.dataset, settings.rig)
    # 2-1 and 2-2, per pair: matching segments, in two classes.
    segments = segment(rigged, settings.segment)
    # 2-3, per segment: quad domains or template fitting. 2-4, per pair: the compatible mesh.
    mapped = parameterize(rigged, segments, settings.parameterize)
    # 1-2, per frame, beside 2-4: skeleton and cage carried through the sequence.
    carried = carry(rigged, settings.runner)
    # 3-1, per pair: the time warp. 3-2 to 3-4, per frame pair: skeletons, cages and meshes blended.
    timing = settings.timewarp, settings.schedule
    animated = animate(
        rigged,
        carried,
        mapped.surface_map,
        *timing,
        settings.dataset,
        settings.runner,
        settings.parameterize.refine,
    )

    return deliver(folder, settings, files, inputs, rigged, mapped, animated)


def run_morph(settings: MorphSettings, job: str = "") -> MorphResult:
    """`job` tells the runs of a sweep apart."""
    name = run_name(settings.dataset, settings.overrides)
    with with_folder(settings, name) as placed:
        return run_flow(morph_flow, f"{name} {job}".strip(), placed)


def morph(
    source: str | Path | None = None,
    target: str | Path | None = None,
    *,
    schedule: str | None = None,
    output_dir: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
) -> MorphResult:
    """Morph `source` into `target`: files, folders of frames or globs. With neither, the bundled animals.

    `settings` takes any key of the command line, as in `{"dataset.source_clip": "Gallop"}`. Whatever the
    user can put right is raised as a `MeshmorphError`.
    """
    given = {
        "dataset": None if source is None and target is None else "custom",
        "dataset.source": source,
        "dataset.target": target,
        "schedule": schedule,
        "output.dir": output_dir,
    }
    chosen = {key: value for key, value in given.items() if value is not None} | dict(settings or {})
    return run_morph(compose(CONFIG, [override(key, value) for key, value in chosen.items()]))
