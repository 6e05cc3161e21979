"""What the readers of OBJ, PLY and OFF have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from tasks.load.checks import bad_file, check_faces, check_size, cut_off
from tasks.load.polygons import run_starts, triangle_corners
from tasks.model.appearance import Appearance
from tasks.model.arrays import Floats, Ints
from tasks.model.sequence import MeshSequence


class MeshFile(ABC):
    """One frame. Its faces are parsed on demand, since later frames nearly always repeat the first's."""

    path: Path
    vertices: Floats  # [n, 3]
    face_data: object  # equal data means equal polygons

    @abstractmethod
    def __init__(self, path: Path) -> None: ...

    @abstractmethod
    def polygons(self) -> tuple[Ints, Ints]:
        """The number of corners of each face, and the vertex at every corner."""

    @abstractmethod
    def appearance(self, corners: Ints, faces: Ints, notes: list[str]) -> Appearance | None:
        """For triangles with these places in the list of corners, and these vertices."""

    def still(self) -> MeshSequence:
        counts, indices = self.polygons()
        corners = triangle_corners(self.path, counts, indices, self.vertices)
        faces = indices[corners].astype(np.int64)
        check_faces(self.path, faces, len(self.vertices))
        notes: list[str] = []
        appearance = self.appearance(corners, faces, notes)
        return MeshSequence(self.vertices[None], faces, appearance=appearance, notes=tuple(notes))


def read_text(path: Path) -> str:
    # Names and comments come in any encoding, and the numbers are ASCII in all of them.
    text = path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    if "\0" in text[:4096]:
        raise bad_file(path, "it is binary or UTF-16, not plain text", "Save it as UTF-8 text.")
    return text


def number_table(path: Path, lines: Sequence[str], columns: int, where: Callable[[int], str]) -> Floats:
    """The first `columns` numbers of each line. `where` names a line in the file, for messages."""
    check_size(path, 1, len(lines) // 6)  # there may be a line for every corner

    def parse(part: Sequence[str]) -> Floats | None:
        if not part[0].partition("#")[0].strip():
            return None
        try:
            table = np.loadtxt(part, np.float32, usecols=range(columns), ndmin=2)
        except ValueError:
            return None
        return table if len(table) == len(part) else None

    if not lines:
        return np.empty((0, columns), np.float32)
    table = parse(lines)
    if table is not None:
        return table
    low, high = 0, len(lines)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if parse(lines[low:middle]) is None else (middle, high)
    raise bad_file(
        path,
        f"{where(low)} should hold {columns} numbers but reads {lines[low].strip()[:60]!r}",
        "The file is damaged or cut off, or has decimal commas. Export it again.",
    )


def tokens_by_line(text: str) -> tuple[Ints, Ints, Ints]:
    """The bytes of the text, where each word starts in them, and how many words each line has."""
    raw = np.frombuffer(f"\n{text}\n".encode(errors="replace"), np.uint8)
    blank = raw <= ord(" ")
    starts = np.flatnonzero(blank[:-1] & ~blank[1:]) + 1
    return raw, starts, np.diff(np.searchsorted(starts, np.flatnonzero(raw == ord("\n"))))


def ragged_numbers(path: Path, lines: Sequence[str]) -> tuple[Floats, Ints]:
    """All numbers of lines of any length, and how many each line has."""
    if not lines:
        return np.empty(0), np.empty(0, np.int64)
    text = "\n".join(lines)
    try:
        values = np.loadtxt([text.replace("\n", " ")], comments=None, ndmin=1)
    except ValueError as error:
        raise cut_off(path, "a face holds something that is not a number") from error
    lengths = tokens_by_line(text)[2]
    if lengths.sum() != len(values):
        raise cut_off(path, "a face holds a stray control character")
    return values, lengths


def whole_numbers(path: Path, values: Floats) -> Ints:
    if values.dtype.kind == "f" and not ((values == np.rint(values)) & (np.abs(values) < 2**53)).all():
        raise cut_off(path, "a face holds an index that is not a whole number")
    return values.astype(np.int64)


def run_items(starts: Ints, counts: Ints, step: int = 1) -> Ints:
    """The places start, start + step, ... for each run, one run after the other."""
    return np.repeat(starts - step * run_starts(counts), counts) + step * np.arange(counts.sum())
