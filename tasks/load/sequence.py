"""Reading a mesh sequence from any supported file, folder or glob."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

import numpy as np

from tasks.load.checks import bad_file, check_file, check_sequence
from tasks.load.frames import frame_companions, read_frames
from tasks.load.isolated import read_isolated
from tasks.load.locate import (
    CACHE_SUFFIXES,
    FRAME_SUFFIXES,
    GLTF_SUFFIXES,
    READABLE,
    USD_SUFFIXES,
    locate,
    suffix,
)
from tasks.load.npz import read_npz
from tasks.load.point_cache import mesh_beside, read_point_cache
from tasks.model.character import Character
from tasks.model.sequence import MeshSequence


def read_sequence(
    path: str | Path, clip: str | None = None, animation: str | Path | None = None
) -> Character:
    """The sequence in the file's own units, axes and vertex numbering.

    `clip` names an animation of a glTF or FBX file, or of the separate file `animation`.
    """
    with explained_os_errors(path):
        files, notes = locate(path)
    sequence = read_located(files, clip, animation_file(animation))
    return replace(sequence, notes=(*notes, *sequence.notes))


def read_located(files: Sequence[Path], clip: str | None, animation: Path | None = None) -> Character:
    """From the files that `locate` found."""
    # Damaged numbers may overflow on the way. What matters of that is reported by check_sequence.
    with explained_os_errors(files[0]), np.errstate(all="ignore"):
        sequence = Character.of(_read(list(files), clip, animation))
    check_sequence(files[0], sequence)
    return replace(sequence, notes=tuple(dict.fromkeys(sequence.notes)))


def animation_file(given: str | Path | None) -> Path | None:
    if given is None:
        return None
    with explained_os_errors(given):
        path = locate(given)[0][0]
        if _kind(path) not in GLTF_SUFFIXES:
            raise bad_file(path, "it cannot drive a skeleton", "Give the animation as glTF or FBX.")
    return path


def sequence_files(path: str | Path, animation: str | Path | None = None) -> list[Path]:
    """Every file that `read_sequence` reads for this path, frames in order."""
    with explained_os_errors(path):
        files, _ = locate(path)
        first, kind = files[0], _kind(files[0])
        if kind in FRAME_SUFFIXES:
            files += frame_companions(first)
        elif kind in CACHE_SUFFIXES:
            mesh = mesh_beside(first)
            files += [mesh, *frame_companions(mesh)]
        elif kind in GLTF_SUFFIXES:
            files += _gltf("opening").companions(first)
        elif kind in USD_SUFFIXES:
            files += _usd(first).usd_companions(first)
    if clips := animation_file(animation):
        files += sequence_files(clips)
    return list(dict.fromkeys(files))


@contextmanager
def explained_os_errors(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"it cannot be read ({error.strerror or error})"
        raise bad_file(Path(error.filename or path), cause, "Check the path and its permissions.") from error


def _kind(path: Path) -> str:
    kind = suffix(path)
    if kind not in READABLE:
        raise bad_file(path, "its file type is not supported", f"Use one of {' '.join(READABLE)}.")
    check_file(path)
    return kind


def _read(files: list[Path], clip: str | None, animation: Path | None) -> MeshSequence:
    first, kind = files[0], _kind(files[0])
    if kind in GLTF_SUFFIXES:
        return _gltf("scene").read_gltf(first, clip, animation)
    if animation:
        cause = f"only a glTF or FBX character can play the clips of {animation.name}"
        raise bad_file(first, cause, "Leave the animation out.")
    if clip is not None:
        raise bad_file(
            first, f"only glTF and FBX files have named clips, so there is no {clip!r}", "Leave the clip out."
        )
    if kind in USD_SUFFIXES:
        return _usd(first).read_usd(first)
    if kind == ".abc":
        return _read_alembic(first)
    if kind in CACHE_SUFFIXES:
        return read_point_cache(first)
    return read_npz(first) if kind == ".npz" else read_frames(files)


def _gltf(module: str) -> ModuleType:
    """Imported late, as it loads scipy."""
    return import_module(f"tasks.load.gltf.{module}")


def _usd(path: Path) -> ModuleType:
    if not find_spec("pxr"):
        raise bad_file(path, "reading USD needs the usd extra", "Install it with: pip install usd-core")
    return import_module("tasks.load.usd")


def _read_alembic(path: Path) -> Character:
    if not find_spec("alembic3d"):
        raise bad_file(path, "reading Alembic needs the abc extra", "Install it with: pip install alembic3d")
    return read_isolated("Alembic", "tasks.load.alembic:read_alembic", path)
