"""A run's name and folder: choosing a new one, and keeping two runs from writing to one at once."""

import contextlib
import dataclasses
import hashlib
import itertools
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from tasks.load.settings import BUNDLED_PREFIX, DatasetSettings
from tasks.model.errors import OutputError
from tasks.runtime.environment import home_folder

OUTPUTS = Path("outputs")


def names_of(dataset: DatasetSettings) -> tuple[str, str]:
    """What to call the source and the target."""

    def name(given: str, clip: str | None) -> str:
        path = Path(str(given).removeprefix(BUNDLED_PREFIX)).absolute()
        stem = path.parent.name if re.search(r"[*?]", path.name) else path.stem
        return f"{stem} {clip}" if clip else stem

    return name(dataset.source, dataset.source_clip), name(dataset.target, dataset.target_clip)


def run_name(dataset: DatasetSettings, overrides: Sequence[str]) -> str:
    labelled = any(word.startswith("dataset.name=") for word in overrides)
    return str(dataset.name) if labelled else "-to-".join(names_of(dataset))


def placed(settings: Any, folder: Path) -> Any:
    return dataclasses.replace(settings, output=dataclasses.replace(settings.output, dir=str(folder)))


@contextlib.contextmanager
def with_folder(settings: Any, label: str) -> Iterator[Any]:
    """The settings with their output.dir, or else a new one under outputs/, which is not left empty."""
    given = settings.output.dir
    folder = new_folder(label) if given is None else Path(given).expanduser()
    try:
        yield placed(settings, folder)
    finally:
        if given is None:
            with contextlib.suppress(OSError):
                folder.rmdir()


def new_folder(label: str) -> Path:
    name = time.strftime("%Y-%m-%d_%H-%M-%S_") + re.sub(r"[^\w-]+", "-", label)[:60]
    try:
        OUTPUTS.mkdir(exist_ok=True)
        for attempt in itertools.count(1):
            folder = OUTPUTS / (name if attempt == 1 else f"{name}_{attempt}")
            with contextlib.suppress(FileExistsError):
                folder.mkdir()
                break
    except OSError as error:
        raise OutputError(
            f"Cannot make a folder in {OUTPUTS.absolute()}: {error.strerror}. Set output.dir."
        ) from error
    return folder


@contextlib.contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Waits for any other run that is writing to the folder, so that their files are not mixed."""
    # A few locks are shared among all folders, so that none need be left in them, nor pile up here.
    with FileLock(home_folder() / "locks" / hashlib.sha256(bytes(folder.resolve())).hexdigest()[:2]):
        yield
