"""A run's folder: choosing a new one, and keeping two runs from writing to one at once."""

import contextlib
import itertools
import re
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from tasks.model.errors import OutputError
from tasks.runtime.digest import text_digest
from tasks.runtime.environment import home_folder

OUTPUTS = Path("outputs")


@contextlib.contextmanager
def run_folder(given: str | Path | None, label: str) -> Iterator[Path]:
    """The given folder, or else a new one under outputs/, which is not left behind empty."""
    if given is not None:
        yield Path(given).expanduser()
        return
    plain = re.sub(r"[^\w-]+", "-", label)[:60]
    folder = _new_folder(f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{plain}")
    try:
        yield folder
    finally:
        with contextlib.suppress(OSError):
            folder.rmdir()


def _new_folder(name: str) -> Path:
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
    with FileLock(home_folder() / "locks" / text_digest(str(folder.resolve()))[:2]):
        yield
