"""Stop after rigging, and write the rig as a file to edit."""

if __name__ == "__main__":  # before the slow imports, so that help is quick and the server starts beside them
    from flows.launch import run_command

    run_command("rig")

import shlex
from pathlib import Path

from prefect import flow

from flows.correspond import rig
from flows.folders import run_name, sole_writer, with_folder
from flows.rig_settings import CONFIG, RigFlowSettings
from tasks.correspond.rig_file.write import is_unedited, rig_text
from tasks.export.ownership import check_replaceable
from tasks.geometry.parallel import loop_threads
from tasks.load.dataset import input_files, pair_inputs
from tasks.load.locate import user_path
from tasks.load.settings import DatasetSettings
from tasks.load.task import submit_loads
from tasks.model.correspondence import PairingConfidence
from tasks.model.errors import OutputError
from tasks.report.task import draw_rigs
from tasks.runtime.files import write_bytes, write_text
from tasks.runtime.flow import recorded, run_flow
from tasks.runtime.shared import shared
from tasks.runtime.submit import gather, result_of
from tasks.runtime.telling import publish_picture, tell_user

RIG_FILE, PICTURE = "rig.yaml", "rig.png"
_SETTLED_BY_THE_FILE = ("dataset.rig", "output.dir", "_up", "_forward")


@flow(name=CONFIG.name)
@recorded
def rig_flow(settings: RigFlowSettings) -> tuple[Path, Path]:
    """Returns the rig file and its picture."""
    folder, dataset, files = Path(str(settings.output.dir)), settings.dataset, input_files(settings.dataset)
    _check_folder(folder, dataset, files)
    with loop_threads(settings.runner.worker_count()):
        inputs = pair_inputs(dataset, *gather(submit_loads(dataset)))
        rigged = rig(inputs.source, inputs.target, inputs.markers, dataset, settings.rig)
        picture = result_of(draw_rigs.submit(shared(rigged.sequences), rigged.proxies, rigged.rigs))
    with sole_writer(folder):
        _check_folder(folder, dataset, files)
        write_bytes(folder / PICTURE, picture)
        if not _is_given(folder / RIG_FILE, dataset):
            text = rig_text(rigged.correspondence, rigged.pairing, rigged.sequences, rigged.anatomies)
            write_text(folder / RIG_FILE, text)
    publish_picture("rig", "image/png", picture)
    notes = (*inputs.notes, *rigged.pairing.notes, *rigged.match.notes)
    _tell(rigged.pairing, notes, settings, folder / RIG_FILE)
    return folder / RIG_FILE, folder / PICTURE


def run_rig(settings: RigFlowSettings, job: str = "") -> tuple[Path, Path]:
    name = f"rig-{run_name(settings.dataset, settings.overrides)}"
    with with_folder(settings, name) as placed:
        return run_flow(rig_flow, f"{name} {job}".strip(), placed)


def _is_given(file: Path, dataset: DatasetSettings) -> bool:
    return bool(dataset.rig and user_path(dataset.rig).resolve() == file.resolve())


def _check_folder(folder: Path, dataset: DatasetSettings, inputs: list[Path]) -> None:
    file = folder / RIG_FILE
    check_replaceable([folder / PICTURE], inputs)
    if not file.exists() or _is_given(file, dataset):
        return
    if not (file.is_file() and is_unedited(file.read_text("utf-8", "replace"))):
        raise OutputError(
            f"{file}: it is not as meshmorph wrote it, so it is not overwritten. "
            "Pass it as dataset.rig to draw it, or choose another output.dir."
        )


def _tell(pairing: PairingConfidence, notes: tuple[str, ...], settings: RigFlowSettings, file: Path) -> None:
    if not settings.dataset.rig:
        tell_user(f"Limb pairing: {pairing.confidence:.0%} sure. Runner-up: {pairing.runner_up}.")
    for note in notes:
        tell_user(f"Note: {note}")
    kept = [word for word in settings.overrides if not word.partition("=")[0].endswith(_SETTLED_BY_THE_FILE)]
    tell_user(f"To morph with this rig: python -m flows.morph {shlex.join([*kept, f'dataset.rig={file}'])}")
