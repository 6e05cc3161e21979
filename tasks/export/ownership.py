"""A result may replace an earlier result, but never an input or any other file of the user's.

Every file that we write carries SIGNATURE in its format's comment field, or lies beside one that does.
"""

import os
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from tasks.model.errors import OutputError

SIGNATURE = "Written by meshmorph"
TEXTURE_PREFIX = "meshmorph-texture-"
DESKTOP_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")
SEARCHED_BYTES = 1024


def is_ours(path: Path) -> bool:
    kind = path.suffix.lower()
    if not path.is_file():
        return False
    if kind in (".pc2", ".mdd"):  # no room for a comment, so their mesh names them
        return _holds(path.with_suffix(".obj"), cache_comment(path))
    if kind in (".usd", ".usdc") and find_spec("pxr"):
        return _usd_comment(path) == SIGNATURE
    return path.name.startswith(TEXTURE_PREFIX) or _holds(path, SIGNATURE)


def cache_comment(cache: Path) -> str:
    return f"{SIGNATURE} for a {cache.suffix.lower()} file"


def _usd_comment(path: Path) -> str:
    from pxr import Sdf, Tf

    try:
        layer = Sdf.Layer.OpenAsAnonymous(str(path), metadataOnly=True)
    except Tf.ErrorException:
        return ""
    return layer.documentation if layer else ""


def _holds(path: Path, text: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(SEARCHED_BYTES)
        file.seek(max(0, path.stat().st_size - SEARCHED_BYTES))
        return text.encode() in head + file.read()


def check_replaceable(paths: Iterable[Path], inputs: Iterable[Path], vouched: Iterable[Path] = ()) -> None:
    """Refuse unless each file or folder is new, or is an earlier result. The `vouched` are known to be."""
    vouched = set(vouched)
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
                if not (file in vouched or file.name in DESKTOP_LITTER or is_ours(file)):
                    raise OutputError(
                        f"{file}: it exists and is not a result of meshmorph, so it is not overwritten. "
                        "Move it away, or choose another place."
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
