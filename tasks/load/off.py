"""Geomview's Object File Format, as text."""

import re
from pathlib import Path

import numpy as np

from tasks.load.checks import bad_file, check_size, cut_off
from tasks.load.mesh_file import MeshFile, number_table, ragged_numbers, read_text, run_items, whole_numbers
from tasks.load.polygons import run_starts
from tasks.model.appearance import Appearance, to_linear
from tasks.model.arrays import Floats, Ints

HEADER = re.compile(r"\s*(?:(ST)?(C)?(N)?OFF)?\s*([0-9]{1,18})[ \t]+([0-9]{1,18})[ \t0-9]*$", re.MULTILINE)


class OffFile(MeshFile):
    def __init__(self, path: Path) -> None:
        self.path = path
        text = re.sub("#.*", "", read_text(path))
        header = HEADER.match(text)
        if not header:
            raise bad_file(path, "it does not start with OFF and its counts", "Export it as a text OFF file.")
        self.has_uvs, self.has_colors, self.has_normals = map(bool, header.group(1, 2, 3))
        vertex_count, face_count = int(header[4]), int(header[5])
        lines = [line for line in text[header.end() :].split("\n") if line.strip()]
        if len(lines) < vertex_count + face_count:
            raise cut_off(
                path,
                f"its header claims {vertex_count:,} vertices and {face_count:,} faces, "
                f"but only {len(lines):,} lines follow",
            )
        check_size(path, 1, vertex_count, face_count)
        self.vertex_lines = lines[:vertex_count]
        self.vertices = self._vertex_table(3)
        self.face_data = self.face_lines = lines[vertex_count : vertex_count + face_count]

    def _vertex_table(self, columns: int) -> Floats:
        return number_table(self.path, self.vertex_lines, columns, "vertex {}".format)

    def _faces(self) -> tuple[Floats, Ints, Ints, Ints]:
        """All numbers, then for each face: where its indices start, their count, and the numbers left."""
        values, lengths = ragged_numbers(self.path, self.face_lines)
        starts = run_starts(lengths)
        counts = whole_numbers(self.path, values[starts])
        short = (counts < 0) | (counts >= lengths)
        if short.any():
            raise cut_off(self.path, f"face {np.argmax(short)} has fewer indices than it claims")
        return values, starts + 1, counts, lengths - 1 - counts

    def polygons(self) -> tuple[Ints, Ints]:
        values, starts, counts, _ = self._faces()
        return counts, whole_numbers(self.path, values[run_items(starts, counts)])

    def appearance(self, corners: Ints, faces: Ints, notes: list[str]) -> Appearance | None:
        table = np.nan_to_num(self._vertex_table(len(self.vertex_lines[0].split())), posinf=0, neginf=0)
        extra = table[:, 6 if self.has_normals else 3 :]
        uvs = extra[:, -2:][faces] if self.has_uvs and extra.shape[1] >= 2 else None
        colors = None
        if self.has_colors and extra.shape[1] >= 3:
            colors = extra[:, :3][faces]
        elif len(self.face_lines[0].split()) >= 7:
            values, starts, counts, left = self._faces()
            if (left >= 3).all():
                of_polygon = np.nan_to_num(values[(starts + counts)[:, None] + np.arange(3)])
                colors = np.repeat(of_polygon, counts, axis=0)[corners]
        if colors is not None:
            colors = to_linear(colors / 255 if colors.max() > 1 else colors)
        return None if uvs is None and colors is None else Appearance(uvs=uvs, colors=colors)
