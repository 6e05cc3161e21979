"""Meshes in PLY files."""

from pathlib import Path

import numpy as np

from tasks.load.checks import bad_file, check_size
from tasks.load.mesh_file import MeshFile, whole_numbers
from tasks.load.ply_elements import Element, read_elements
from tasks.load.textures import read_texture, texture_files
from tasks.model.appearance import WHITE, Appearance, Material, to_linear
from tasks.model.arrays import Floats, Ints

COLOR_NAMES = (("red", "green", "blue"), ("r", "g", "b"), ("diffuse_red", "diffuse_green", "diffuse_blue"))
UV_NAMES = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"))


class PlyFile(MeshFile):
    def __init__(self, path: Path) -> None:
        self.path = path
        elements, self.comments = read_elements(path)
        self.vertex = elements.get("vertex", Element("vertex", 0, body=[]))
        self.face = elements.get("face", Element("face", 0, body=[]))
        self.strips = elements.get("tristrips", Element("tristrips", 0, body=[]))
        check_size(path, 1, self.vertex.rows, self.face.rows)
        vertices = self._scalars(self.vertex, ("x", "y", "z"))
        if vertices is None:
            raise bad_file(path, "it has no vertices with x, y and z", "Export a mesh.")
        self.vertices = vertices
        self.face_data = [(element.properties, element.body) for element in (self.face, self.strips)]

    def _scalars(self, element: Element, *choices: tuple[str, ...]) -> Floats | None:
        """The first set of scalar properties that the element has, side by side."""
        present = {prop.name: prop.length is None for prop in element.properties}
        for names in choices:
            if all(present.get(name) for name in names):
                columns = element.columns(self.path)
                return np.stack([columns[name].values for name in names], axis=1, dtype=np.float32)
        return None

    def polygons(self) -> tuple[Ints, Ints]:
        """The faces, and then the triangles of the strips."""
        (counts, indices), (triangles, _) = self._lists(self.face), self._strip_triangles()
        return np.append(counts, np.full(len(triangles), 3)), np.append(indices, triangles)

    def _lists(self, element: Element) -> tuple[Ints, Ints]:
        if element.rows == 0:
            return np.empty(0, np.int64), np.empty(0, np.int64)
        for name, (values, counts) in element.columns(self.path).items():
            if name in ("vertex_indices", "vertex_index") and counts is not None:
                return counts, whole_numbers(self.path, values)
        raise bad_file(self.path, "its faces have no list called vertex_indices")

    def _strip_triangles(self) -> tuple[Ints, Ints]:
        """[m, 3], and the row of each. A strip ends with its row, or at a -1."""
        counts, indices = self._lists(self.strips)
        indices, rows = (
            np.insert(indices, np.cumsum(counts), -1),
            np.repeat(np.arange(len(counts)), counts + 1),
        )
        places = np.arange(len(indices))
        is_odd = (places - np.maximum.accumulate(np.where(indices == -1, places + 1, 0)))[:-2] % 2 == 1
        a, b, c = indices[:-2], indices[1:-1], indices[2:]
        triangles = np.column_stack([np.where(is_odd, b, a), np.where(is_odd, a, b), c])
        # A repeated vertex only joins two strips.
        kept = (triangles != -1).all(axis=1) & (a != b) & (b != c) & (a != c)
        return triangles[kept], rows[:-2][kept]

    def _polygon_colors(self) -> Floats | None:
        of_face, of_strip = self._colors(self.face), self._colors(self.strips)
        if of_face is None and of_strip is None:
            return None
        rows = self._strip_triangles()[1]
        of_face = np.ones((self.face.rows, 3), np.float32) if of_face is None else of_face
        return np.r_[of_face, np.ones((len(rows), 3), np.float32) if of_strip is None else of_strip[rows]]

    def _colors(self, element: Element) -> Floats | None:
        colors = self._scalars(element, *COLOR_NAMES)
        if colors is None:
            return None
        kind = next(prop.item for prop in element.properties for red, *_ in COLOR_NAMES if prop.name == red)
        full = 65535 if kind.name == "uint16" else 255 if kind.kind != "f" or colors.max() > 2 else 1
        return to_linear(np.nan_to_num(colors) / full)

    def appearance(self, corners: Ints, faces: Ints, notes: list[str]) -> Appearance | None:
        counts, _ = self.polygons()
        colors = uvs = None
        if (of_vertex := self._colors(self.vertex)) is not None:
            colors = of_vertex[faces]
        elif (of_polygon := self._polygon_colors()) is not None:
            colors = np.repeat(of_polygon, counts, axis=0)[corners]
        of_corner = self.face.columns(self.path).get("texcoord")
        if of_corner and of_corner.counts is not None and np.array_equal(of_corner.counts, 2 * counts):
            uvs = of_corner.values.astype(np.float32).reshape(-1, 2)[corners]
        elif (of_vertex := self._scalars(self.vertex, *UV_NAMES)) is not None:
            uvs = of_vertex[faces]
        if uvs is None:
            return None if colors is None else Appearance(colors=colors)
        uvs = np.nan_to_num(uvs, posinf=0, neginf=0)
        names = _texture_names(self.comments)
        if len(names) > 1:
            notes.append("The PLY file has several textures, and only one can be read, so all are left out.")
        elif names and (texture := read_texture(self.path, names[0], notes)):
            return Appearance((Material(WHITE, texture),), np.zeros(len(faces), np.int64), uvs, colors)
        return Appearance(uvs=uvs, colors=colors)


def _texture_names(comments: list[str]) -> list[str]:
    return [text.split(maxsplit=1)[1] for text in comments if text.lower().startswith("texturefile ")]


def ply_companions(path: Path) -> list[Path]:
    names = _texture_names(read_elements(path)[1])
    return [file for name in names for file in texture_files(path, name).values()]
