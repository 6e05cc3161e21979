"""Stop after rigging, and write the rig as a file to edit. Heavy imports wait, so that help is quick."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from flows.command import Command
from flows.launch import main
from flows.schema import as_typed
from flows.terminal import say
from tasks.load.settings import DatasetSettings
from tasks.model.errors import OutputError, require
from tasks.model.rig_settings import RigSettings
from tasks.runtime.settings import CacheSettings, RunnerSettings

if TYPE_CHECKING:
    from tasks.model.correspondence import PairingConfidence

RIG_FILE, PICTURE = "rig.yaml", "rig.png"
_SETTLED_BY_THE_FILE = ("dataset.rig", "output.dir", "_up", "_forward")


@dataclass
class RigOutputSettings:
    dir: str | None = None  # the folder for rig.yaml and rig.png; a new one under outputs/ if not given

    def __post_init__(self) -> None:
        require(self.dir != "", "output.dir is empty. Name a folder, or leave the key out for a new one.")


@dataclass
class RigFlowSettings:
    dataset: DatasetSettings = field(default_factory=DatasetSettings)
    output: RigOutputSettings = field(default_factory=RigOutputSettings)
    rig: RigSettings = field(default_factory=RigSettings)
    runner: RunnerSettings = field(default_factory=RunnerSettings)
    cache: CacheSettings = field(default_factory=CacheSettings)
    overrides: tuple[str, ...] = as_typed()


@dataclass(frozen=True)
class DrawnRig:
    text: str
    picture: bytes
    pairing: "PairingConfidence"
    notes: tuple[str, ...]


def run_rig(settings: RigFlowSettings) -> tuple[Path, Path]:
    """Returns the rig file and its picture."""
    from flows.deliver import names_of
    from flows.folders import run_folder, sole_writer
    from tasks.load.dataset import input_files
    from tasks.runtime.artifacts import Picture
    from tasks.runtime.files import write_bytes, write_text
    from tasks.runtime.flow import run_flow

    dataset, inputs = settings.dataset, input_files(settings.dataset)
    name = "rig-" + "-to-".join(names_of(dataset))
    with run_folder(settings.output.dir, name) as folder:
        _check_folder(folder, dataset, inputs)
        drawn = run_flow(
            COMMAND.name, wire, settings, name, lambda done: [Picture("rig", "image/png", done.picture)]
        )
        with sole_writer(folder):
            _check_folder(folder, dataset, inputs)
            write_bytes(folder / PICTURE, drawn.picture)
            if not _is_given(folder / RIG_FILE, dataset):
                write_text(folder / RIG_FILE, drawn.text)
    _tell(drawn, settings, folder / RIG_FILE)
    return folder / RIG_FILE, folder / PICTURE


def wire(settings: RigFlowSettings) -> DrawnRig:
    from flows.correspond import rig
    from tasks.correspond.rig_file.write import rig_text
    from tasks.load.dataset import pair_inputs
    from tasks.load.task import submit_loads
    from tasks.report.task import draw_rigs
    from tasks.runtime.task import gather

    inputs = pair_inputs(settings.dataset, *gather(submit_loads(settings.dataset)))
    rigged = rig(inputs.source, inputs.target, inputs.markers, settings.dataset, settings.rig)
    picture = draw_rigs.submit(rigged.sequences, rigged.proxies, rigged.rigs)
    text = rig_text(
        rigged.correspondence.result(), rigged.pairing.result(), rigged.sequences, gather(rigged.anatomies)
    )
    pairing = rigged.pairing.result()
    return DrawnRig(text, picture.result(), pairing, (*inputs.notes, *pairing.notes, *rigged.notes.result()))


def _is_given(file: Path, dataset: DatasetSettings) -> bool:
    from tasks.load.locate import user_path

    return bool(dataset.rig and user_path(dataset.rig).resolve() == file.resolve())


def _check_folder(folder: Path, dataset: DatasetSettings, inputs: list[Path]) -> None:
    from tasks.correspond.rig_file.write import is_unedited
    from tasks.export.ownership import check_replaceable

    file = folder / RIG_FILE
    check_replaceable([folder / PICTURE], inputs)
    if not file.exists() or _is_given(file, dataset):
        return
    if not (file.is_file() and is_unedited(file.read_text("utf-8", "replace"))):
        raise OutputError(
            f"{file}: it is not as meshmorph wrote it, so it is not overwritten. "
            "Pass it as dataset.rig to draw it, or choose another output.dir."
        )


def _tell(drawn: DrawnRig, settings: RigFlowSettings, file: Path) -> None:
    if not settings.dataset.rig:
        say(f"Limb pairing: {drawn.pairing.confidence:.0%} sure. Runner-up: {drawn.pairing.runner_up}.")
    for note in drawn.notes:
        say(f"Note: {note}")
    kept = [word for word in settings.overrides if not word.partition("=")[0].endswith(_SETTLED_BY_THE_FILE)]
    say(f"To morph with this rig: python -m flows.morph {shlex.join([*kept, f'dataset.rig={file}'])}")


COMMAND = Command(
    "rig",
    RigFlowSettings,
    run_rig,
    outputs=lambda paths: paths,
    summary="Stop after rigging, and write the joints and the pairing as a file to edit, with a picture.",
    examples=(
        "dataset=custom dataset.source=horse.npz dataset.target=camel.npz output.dir=my-rig",
        "dataset=horse_camel dataset.rig=my-rig/rig.yaml output.dir=my-rig",
    ),
    prefect=True,
)

if __name__ == "__main__":
    main(COMMAND)
