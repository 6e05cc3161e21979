"""Pairs of matching points that the user gives, as vertex numbers or as coordinates in frame 0."""

from pathlib import Path

import numpy as np

from tasks.geometry.full_size import first_pose
from tasks.load.checks import bad_file
from tasks.load.locate import user_path
from tasks.load.marker_numbers import decimal_marks, parse_number
from tasks.load.marker_table import read_rows
from tasks.load.sequence import explained_os_errors
from tasks.model.arrays import Floats, Ints
from tasks.model.markers import Markers
from tasks.model.sequence import MeshSequence

MAX_MARKERS = 5000
# As fractions of the mesh's diagonal:
SAME_POINT = 1e-6
OFF_SURFACE = 0.05


def read_markers(path: str | Path, source: MeshSequence, target: MeshSequence) -> Markers:
    path = user_path(path)
    with explained_os_errors(path):
        rows = read_rows(path)
    if len(rows) > MAX_MARKERS:
        raise bad_file(path, f"{len(rows):,} markers is past the limit of {MAX_MARKERS:,}", "Use fewer.")
    marks = decimal_marks(
        [(cell, len(side) == 1) for row in rows for side in (row.source, row.target) for cell in side]
    )
    sides = _Side(path, "source", source, marks), _Side(path, "target", target, marks)
    pairs = np.array(
        [[sides[0].point(row.line, row.source), sides[1].point(row.line, row.target)] for row in rows]
    )
    lines = np.array([row.line for row in rows])
    kept = _distinct_pairs(path, pairs / np.array([side.diagonal for side in sides])[:, None], lines)
    return Markers(pairs[kept, 0], pairs[kept, 1], lines[kept])


class _Side:
    def __init__(self, path: Path, name: str, sequence: MeshSequence, marks: str) -> None:
        self.path, self.name, self.decimal_marks = path, name, marks
        pose = first_pose(sequence)
        self.points = pose.astype(np.float64)
        self.used = np.bincount(sequence.faces.ravel(), minlength=len(self.points)) > 0
        self.diagonal = float(np.linalg.norm(np.ptp(self.points[self.used], axis=0))) or 1.0
        corners = pose[sequence.faces.T]
        self.low, self.high = corners.min(axis=0), corners.max(axis=0)

    def point(self, line: int, cells: list[str]) -> Floats:
        if len(cells) == 1:
            return self._vertex(line, int(self._number(line, cells[0], whole=True)))
        return self._near(line, np.array([self._number(line, cell, whole=False) for cell in cells]))

    def _number(self, line: int, cell: str, whole: bool) -> float:
        readings = {parse_number(cell, mark, whole) for mark in self.decimal_marks}
        if len(readings) == 1 and (value := next(iter(readings))) is not None:
            return value
        if len(readings) > 1:
            cause = f"{cell!r} could have a decimal mark or a thousands separator"
        else:
            cause = f"{cell[:40]!r} is not a {'whole ' * whole}number" if cell else "value is missing"
        raise self._refusal(line, cause, "Write plain digits, or delete the row.")

    def _refusal(self, line: int, cause: str, remedy: str) -> Exception:
        return bad_file(self.path, f"row {line}: the {self.name} {cause}", remedy)

    def _vertex(self, line: int, vertex: int) -> Floats:
        if not 0 <= vertex < len(self.points):
            raise self._refusal(
                line,
                f"vertex {vertex} is out of range (0 to {len(self.points) - 1})",
                "Vertices count from 0, as in the NPZ that flows.convert writes.",
            )
        if not self.used[vertex]:
            raise self._refusal(line, f"vertex {vertex} is in no face", "Choose a vertex on the surface.")
        return self.points[vertex]

    def _near(self, line: int, point: Floats) -> Floats:
        # The distance to the triangles' boxes never exceeds the true one, so no good point is refused.
        outside = point - np.clip(point, self.low, self.high)
        gap = np.sqrt(np.einsum("ij,ij->i", outside, outside).min()) / self.diagonal
        if gap > OFF_SURFACE:
            raise self._refusal(
                line,
                f"point is out of range, at least {gap:.0%} of the mesh's size off its surface",
                "Give points on frame 0, in the file's own units and axes.",
            )
        return point


def _distinct_pairs(path: Path, pairs: Floats, lines: Ints) -> list[int]:
    """Repeated rows count once. One point with two partners is a contradiction."""
    kept = []
    for row, pair in enumerate(pairs):
        same = np.linalg.norm(pairs[:row] - pair, axis=2) <= SAME_POINT
        for earlier in np.flatnonzero(same[:, 0] != same[:, 1]):
            one, other = ("source", "target") if same[earlier, 0] else ("target", "source")
            raise bad_file(
                path,
                f"row {lines[row]} contradicts row {lines[earlier]}: one {one} point has two {other} points",
                "Delete one of the two rows.",
            )
        if not same.any():
            kept.append(row)
    return kept
