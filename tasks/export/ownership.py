"""A result may replace an unchanged earlier result, but never an input or any other file of the user's."""

import os
from collections.abc import Iterable
from pathlib import Path

from tasks.model.errors import OutputError
from tasks.runtime.ledger import LEDGER, Ledgers

SIGNATURE = "Written by meshmorph"  # for the comment field of each format
LITTER = (LEDGER, ".DS_Store", "Thumbs.db", "desktop.ini")


def check_replaceable(paths: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse unless each file or folder is new, or is as an earlier run left it."""
    ledgers = Ledgers()
    try:
        protected = {_identity(path) for path in inputs if path.exists()}
        for path in paths:
            _check_folder_above(path)
            is_folder = path.is_dir() and not path.suffix and not path.is_symlink()
            for file in sorted(path.iterdir()) if is_folder else [path] * os.path.lexists(path):
                if file.exists() and _identity(file) in protected:
                    raise OutputError(
                        f"{file}: it is an input, and would be overwritten. Choose another place."
                    )
                if not (file.name in LITTER or ledgers.vouch_for(file)):
                    raise OutputError(
                        f"{file}: it exists and is not a result of meshmorph, or was changed since, so it is "
                        "not overwritten. Move it away, or choose another place."
                    )
    except OSError as error:
        raise OutputError(f"{error.filename}: {error.strerror}. Choose another place.") from error


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _check_folder_above(path: Path) -> None:
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    if not nearest.is_dir():
        raise OutputError(f"{nearest}: it is a file, so results cannot go inside it. Choose a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise OutputError(f"{nearest}: the folder is not writable. Choose another place.")
