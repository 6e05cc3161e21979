"""Files and folders that appear whole or not at all, and are entered in their folder's ledger."""

import contextlib
import glob
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from tasks.model.errors import OutputError
from tasks.runtime.ledger import LEDGER, record

_MARK = ".partial-"
_ABANDONED_AFTER_SECONDS = 3600


@contextlib.contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yields a hidden path with the same suffix to write to. It replaces `path` if the block succeeds."""
    with _draft_of(path) as draft:
        yield draft
        record(path.parent, {path.name: draft})
        draft.replace(path)


@contextlib.contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yields an empty hidden folder to fill. It replaces `path`, and all in it, if the block succeeds."""
    with _draft_of(path) as draft, _draft_of(path) as previous:
        draft.mkdir()
        yield draft
        record(draft, {file.name: file for file in draft.iterdir() if file.name != LEDGER})
        if path.is_dir():
            path.rename(previous)
        draft.rename(path)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic_file(path) as draft:
        draft.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def draft_name(path: Path) -> Path:
    return path.with_name(f"{_MARK}{os.getpid()}-{uuid.uuid4().hex[:8]}-{path.name}")


def is_abandoned(draft: Path) -> bool:
    """Whether this is a draft whose writer was killed."""
    writer = draft.name.removeprefix(_MARK).partition("-")[0]
    if not (draft.name.startswith(_MARK) and writer.isdigit()):
        return False
    try:
        return has_ended(int(writer)) or time.time() - draft.stat().st_mtime > _ABANDONED_AFTER_SECONDS
    except FileNotFoundError:
        return False


def has_ended(process: int) -> bool:
    """False where that cannot be told."""
    try:
        if os.name == "posix":
            os.kill(process, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


@contextlib.contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    draft = draft_name(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        for earlier in path.parent.glob(f"{_MARK}*-{glob.escape(path.name)}"):
            if is_abandoned(earlier):
                _remove(earlier)
        yield draft
    except OSError as error:
        raise OutputError(
            f"Cannot write {path}: {error.strerror or error}. Free some space, or choose another folder."
        ) from error
    finally:
        _remove(draft)


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
