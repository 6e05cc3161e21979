"""Any glTF, VRM or FBX file as a plain glTF `Document`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tasks.load.checks import bad_file
from tasks.load.fbx.reader import fbx_document
from tasks.load.gltf.borrowed_clips import borrow_clips
from tasks.load.gltf.compression import decompress
from tasks.load.gltf.document import Document
from tasks.load.locate import suffix


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Any field of the JSON may be missing or of the wrong type or shape."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        detail = f"{error} is missing or unknown" if isinstance(error, KeyError) else str(error)[:100]
        kind = "FBX" if suffix(path) == ".fbx" else "glTF"
        raise bad_file(path, f"it is not valid {kind} ({detail})") from error


def open_document(path: Path, animation: Path | None = None) -> Document:
    """With `animation`, that file's clips take the place of its own."""
    with explained(path):
        document = _as_stored(path)
        decompress(document)
    if animation:
        with explained(animation):
            borrow_clips(document, open_document(animation))
    return document


def companions(path: Path) -> list[Path]:
    with explained(path):
        return [file for file in _as_stored(path).files.values() if file and file.is_file()]


def _as_stored(path: Path) -> Document:
    return fbx_document(path) if suffix(path) == ".fbx" else Document(path)
