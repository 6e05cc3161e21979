"""Wavefront OBJ, with the file's own vertex numbering."""

import re
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from tasks.load import mtl
from tasks.load.checks import bad_file
from tasks.load.merge import merge_appearances
from tasks.load.mesh_file import MeshFile, number_table, read_text, tokens_by_line
from tasks.load.polygons import run_starts
from tasks.load.shading import authored_shading, polygon_shading
from tasks.load.textures import texture_files
from tasks.model.appearance import FLAT, Appearance, Material, Shading, to_linear
from tasks.model.arrays import Floats, Ints
from tasks.model.errors import InputError

INDEX = r"[-+]?[0-9]{1,15}"
FACE_LINES = re.compile(rf"(?:[ \t\n]*+{INDEX}(?:/(?:{INDEX})?+){{0,2}}+(?![^ \t\n]))*+[ \t\n]*+")


def _statement(keyword: str) -> re.Pattern[str]:
    return re.compile(rf"\n[ \t]*{keyword}(?:[ \t]|$)(.*)", re.MULTILINE)


class ObjFile(MeshFile):
    def __init__(self, path: Path) -> None:
        self.path = path
        # A continued line becomes one, and an empty line after it keeps the numbering.
        self.text = "\n" + read_text(path)
        if "\\" in self.text:
            self.text = re.sub(r"(?m)^(?:[ \t]*[vf].*\\\n)(?:.*\\\n)*.*", _join_lines, self.text)
        self.vertex_lines = self._lines("v")
        self.vertices = self._table("v", self.vertex_lines, 3)
        self.face_data = self._face_data()

    def _face_data(self) -> object:
        first = _statement("f").search(self.text)
        rest = self.text[first.start() :] if first else ""
        if "-" not in rest and "\nv" not in rest:  # the usual layout, with the faces last
            return rest
        # The meaning of a negative index depends on where its line stands.
        return self.face_text, self.polygons()[1].tobytes() if "-" in self.face_text else b""

    @cached_property
    def face_text(self) -> str:
        return re.sub("#.*", "", "\n".join(self._lines("f")))

    def _lines(self, keyword: str) -> list[str]:
        return _statement(keyword).findall(self.text)

    def _places(self, keyword: str) -> Ints:
        return np.array([match.start() for match in _statement(keyword).finditer(self.text)], np.int64)

    def _line_name(self, keyword: str, number: int) -> str:
        match = next(islice(_statement(keyword).finditer(self.text), number, None))
        return "line " + str(self.text.count("\n", 0, match.start() + 1))

    def _table(self, keyword: str, lines: list[str], columns: int) -> Floats:
        return number_table(self.path, lines, columns, lambda number: self._line_name(keyword, number))

    @cached_property
    def _corners(self) -> tuple[Ints, ...]:
        """Corners in each face, and each corner's `v`, `vt` and `vn` numbers as written (0 if absent)."""
        text = self.face_text
        if not text.strip():
            return (np.empty(0, np.int64),) * 4
        valid = FACE_LINES.match(text)
        if valid and valid.end() < len(text):
            line = self._line_name("f", text.count("\n", 0, valid.end()))
            word = text[valid.end() : valid.end() + 30].partition("\n")[0]
            raise bad_file(self.path, f"{line} is a damaged face: {word!r} is not a list of indices")
        text = re.sub(r"/(?![-+0-9])", "/0", text.replace("//", "/0/"))
        raw, starts, counts = tokens_by_line(text)
        fields = 1 + np.diff(np.searchsorted(np.flatnonzero(raw == ord("/")), np.append(starts, len(raw))))
        numbers = np.fromstring(text.replace("/", " "), np.int64, sep=" ")
        first = run_starts(fields)
        return counts, *(np.where(fields > k, numbers.take(first + k, mode="clip"), 0) for k in range(3))

    def _resolve(self, keyword: str, written: Ints) -> Ints:
        """Zero-based indices. A negative one counts back from the last such statement before its face."""
        if not (written < 0).any():
            return written - 1
        so_far = np.repeat(self._in_force(keyword), self._corners[0])
        return np.where(written < 0, so_far + written, written - 1)

    def polygons(self) -> tuple[Ints, Ints]:
        counts, written = self._corners[:2]
        indices = self._resolve("v", written)
        outside = (indices < 0) | (indices >= len(self.vertices))
        if outside.any():
            corner = np.argmax(outside)
            line = self._line_name("f", int(np.searchsorted(np.cumsum(counts), corner, side="right")))
            raise bad_file(
                self.path,
                f"{line} uses vertex index {written[corner]}, "
                f"which is out of range (1 to {len(self.vertices)})",
            )
        self._check_ending(indices)
        return counts, indices

    def _check_ending(self, indices: Ints) -> None:
        """OBJ states no counts. A cut shows as an unfinished line, with vertices left waiting for faces."""
        last_line = self.text[self.text.rfind("\n") :]
        unused = np.count_nonzero(np.bincount(indices, minlength=len(self.vertices)) == 0)
        if _statement("f").match(last_line) and unused > max(2, 0.01 * len(self.vertices)):
            raise bad_file(
                self.path,
                f"the file seems cut off: it stops within a face, and {unused:,} vertices are in no face",
                "Copy or export it again. If it is whole, add a line break at its end.",
            )

    def appearance(self, corners: Ints, faces: Ints, notes: list[str]) -> Appearance | None:
        uvs, colors = self._at_corners("vt", "UVs", notes), self._colors(notes)
        materials, polygon_material = self._materials(notes)
        look = Appearance(
            materials,
            np.repeat(polygon_material, self._corners[0] - 2) if materials else None,
            None if uvs is None else uvs[corners],
            None if colors is None else colors[faces],
            shading=self._shading(corners, faces, notes),
        )
        return merge_appearances([look], [len(faces)])

    def _at_corners(self, keyword: str, what: str, notes: list[str]) -> Floats | None:
        """The `vt` or `vn` of every corner, and zeros where it names none."""
        width = {"vt": 2, "vn": 3}[keyword]
        written = self._corners[width]
        if not written.any():
            return None
        table = self._table(keyword, [line.partition("#")[0] + " 0" for line in self._lines(keyword)], width)
        indices = self._resolve(keyword, written)
        if ((indices >= len(table)) | ((indices < 0) & (written != 0))).any():
            notes.append(f"Faces use {what} that the file does not hold, so all {what} are left out.")
            return None
        return np.where(
            written[:, None] != 0, np.nan_to_num(table, posinf=0, neginf=0)[indices], np.float32(0)
        )

    def _shading(self, corners: Ints, faces: Ints, notes: list[str]) -> Shading | None:
        """From the normals, or else the smoothing groups. A file that has neither is smooth."""
        try:
            normals = self._at_corners("vn", "normals", notes)
        except InputError:
            normals = None
            notes.append("Some normals are not numbers, so all normals are left out.")
        if normals is not None:
            return authored_shading(normals[corners], self.vertices[faces], np.eye(3))
        names = ["unstated", *(line.partition("#")[0].strip().lower() for line in self._lines("s"))]
        if len(names) == 1:
            return None
        groups = np.where(np.isin(names, ("off", "0")), FLAT, np.unique(names, return_inverse=True)[1])
        return polygon_shading(groups[self._in_force("s")], self._corners[0])

    def _in_force(self, keyword: str) -> Ints:
        """For each face, how many such statements come before it."""
        return np.searchsorted(self._places(keyword), self._places("f"))

    def _colors(self, notes: list[str]) -> Floats | None:
        if len(self.vertex_lines[0].partition("#")[0].split()) < 6:
            return self._polypaint(notes)
        try:
            colors = np.nan_to_num(self._table("v", self.vertex_lines, 6)[:, 3:])
        except InputError:
            notes.append("Only some vertices have a colour, so vertex colours are left out.")
            return None
        return to_linear(colors / 255 if colors.max() > 2 else colors)

    def _polypaint(self, notes: list[str]) -> Floats | None:
        """ZBrush's comments, with a byte each of mask, red, green and blue for every vertex."""
        digits = "".join("".join(self._lines("#MRGB")).split())
        if not digits:
            return None
        if len(digits) != 8 * len(self.vertices) or re.search("[^0-9a-fA-F]", digits):
            notes.append("The #MRGB lines do not hold one colour for each vertex, so they are left out.")
            return None
        return to_linear(np.frombuffer(bytes.fromhex(digits), np.uint8).reshape(-1, 4)[:, 1:] / 255)

    def _materials(self, notes: list[str]) -> tuple[tuple[Material, ...], Ints]:
        known: dict[str, tuple[Path, dict[str, str]]] = {}
        for statement in self._lines("mtllib"):
            files = mtl.library_files(self.path, statement)
            if not files:
                notes.append(
                    f"The material file {statement.strip()} is missing, so its colours are left out."
                )
            for file in files:
                known |= {name: (file, body) for name, body in mtl.read_library(file).items()}
        names = ["", *(name.strip() for name in self._lines("usemtl"))] if known else []
        if not any(name in known for name in names):
            return (), np.empty(0, np.int64)
        distinct, name_index = np.unique(names, return_inverse=True)
        used, polygon_material = np.unique(name_index[self._in_force("usemtl")], return_inverse=True)
        materials = (
            mtl.make_material(name, *known[name], notes) if name in known else Material()
            for name in distinct[used].tolist()
        )
        return tuple(materials), polygon_material


def _join_lines(match: re.Match[str]) -> str:
    return match[0].replace("\\\n", " ") + "\n" * match[0].count("\\\n")


def obj_companions(path: Path) -> list[Path]:
    """The material files and textures that an OBJ file names."""
    statements = re.findall(r"mtllib[ \t](.*)", read_text(path))
    libraries = [file for statement in statements for file in mtl.library_files(path, statement)]
    textures = [
        texture
        for file in libraries
        for body in mtl.read_library(file).values()
        for name in mtl.texture_names(body)
        for texture in texture_files(file, name).values()
    ]
    return libraries + textures
