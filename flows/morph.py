"""The whole method as one flow: `python -m flows.morph`, or `morph(...)` from Python."""

if __name__ == "__main__":  # before the slow imports, so that Prefect can start beside them
    import sys

    from flows.launch import run_command

    run_command("morph", sys.argv[1:])

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from flows.animate import animate, check_schedule
from flows.compose import compose, override
from flows.correspond import carry, parameterize, rig, segment
from flows.deliver import artifacts_of, check_folder, deliver, names_of
from flows.folders import run_folder
from flows.morph_settings import CONFIG, MorphSettings
from flows.results import MorphResult
from tasks.load.dataset import input_files, pair_inputs
from tasks.load.task import submit_loads
from tasks.runtime.flow import run_flow
from tasks.runtime.task import gather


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


def run_morph(settings: MorphSettings) -> MorphResult:
    files = input_files(settings.dataset)
    labelled = any(word.startswith("dataset.name=") for word in settings.overrides)
    name = settings.dataset.name if labelled else "-to-".join(names_of(settings.dataset))
    with run_folder(settings.output.dir, name) as folder:
        check_folder(folder, settings.output, files)
        return run_flow(CONFIG.name, lambda _: wire(settings, folder, files), settings, name, artifacts_of)


def wire(settings: MorphSettings, folder: Path, files: list[Path]) -> MorphResult:
    """The patent's steps, by its numbers. Each line submits tasks, which start when their inputs exist."""
    inputs = pair_inputs(settings.dataset, *gather(submit_loads(settings.dataset)))
    source, target = inputs.source, inputs.target
    check_schedule(source, target, settings.schedule)

    # 1-1, per sequence: a skeleton, a cross-section at each joint, and a cage.
    rigged = rig(source, target, inputs.markers, settings.dataset, settings.rig)
    # 1-2, per frame: all three carried through the sequence.
    poses = carry(rigged)
    # 2-1 and 2-2, per pair: matching segments, in two classes.
    segmentation = segment(rigged, settings.segment)
    # 2-3, per segment: quad domains or template fitting. 2-4, per pair: the compatible mesh.
    mapped = parameterize(rigged, segmentation, settings.parameterize)
    # 3-1, per pair: the time warp. 3-2 to 3-4, per frame pair: skeletons, cages and meshes blended.
    animated = animate(
        rigged, poses, mapped.surface_map, settings.timewarp, settings.schedule, settings.dataset
    )

    return deliver(folder, settings, files, inputs, rigged, poses, mapped, animated)
