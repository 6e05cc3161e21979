"""Wavefront OBJ with normals, UVs, vertex colours and materials. The vertex numbering is kept."""

from pathlib import Path

import numpy as np

from tasks.export.clip import Clip, split_at_seams
from tasks.export.colors import vertex_colors
from tasks.export.ownership import SIGNATURE
from tasks.export.shading import smooth_normals
from tasks.export.textures import write_texture
from tasks.model.appearance import to_srgb
from tasks.model.arrays import Floats
from tasks.runtime.files import write_text

ROWS_AT_ONCE = 50_000


def _lines(pattern: str, rows: Floats) -> bytes:
    blocks = (rows[start : start + ROWS_AT_ONCE] for start in range(0, len(rows), ROWS_AT_ONCE))
    return b"".join((pattern.encode() * len(block)) % tuple(block.ravel().tolist()) for block in blocks)


def material_file(mesh: Path) -> Path:
    # Many importers end the name in `mtllib` at its first space.
    return mesh.with_name("_".join(mesh.stem.split()) + ".mtl")


class ObjFrames:
    """Writes the material file for `mesh` at once, and then gives the bytes of any frame."""

    def __init__(self, clip: Clip, mesh: Path, normals: bool = True) -> None:
        self.clip, look, faces = clip, clip.look, clip.sequence.faces
        count = clip.sequence.vertices.shape[1]
        self.has_normals = normals
        self.colors = None if look.colors is None else vertex_colors(look.colors, faces, count)
        self.head = f"# {SIGNATURE}\n".encode()
        if look.materials:
            self._write_materials(material_file(mesh))
            self.head += f"mtllib {material_file(mesh).name}\n".encode(errors="surrogateescape")

        self.tail, fields, corner_pattern = b"", [faces], "%d"
        if look.uvs is not None:
            uv_faces, _, corner = split_at_seams(faces, count, [look.uvs])
            self.tail = _lines("vt %.7g %.7g\n", look.uvs.reshape(-1, 2)[corner])
            fields, corner_pattern = [faces, uv_faces], "%d/%d"
        if normals:
            fields, corner_pattern = [*fields, faces], "%d//%d" if look.uvs is None else "%d/%d/%d"
        rows, pattern = np.stack(fields, axis=2) + 1, "f" + f" {corner_pattern}" * 3 + "\n"
        material = np.zeros(len(faces), int) if look.face_material is None else look.face_material
        starts = np.flatnonzero(np.diff(material, prepend=-1))
        self.tail += b"s 1\n" + b"".join(
            (b"usemtl material_%d\n" % material[start] if look.materials else b"") + _lines(pattern, run)
            for start, run in zip(starts, np.split(rows, starts[1:]), strict=True)
        )

    def _write_materials(self, path: Path) -> None:
        lines = [f"# {SIGNATURE}"]
        for index, material in enumerate(self.clip.look.materials):
            lines += [
                f"newmtl material_{index}",
                "Kd {:.6g} {:.6g} {:.6g}".format(*material.color),
                "Ks 0 0 0",
            ]
            if material.texture:
                lines.append(f"map_Kd {write_texture(path.parent, material.texture)}")
        write_text(path, "\n".join(lines) + "\n")

    def frame(self, frame: int) -> bytes:
        points, faces = self.clip.sequence.vertices[frame], self.clip.sequence.faces
        if self.colors is None:
            vertices = _lines("v %.9g %.9g %.9g\n", points)
        else:
            colors = self.clip.fade.at(frame, self.colors) if self.clip.fade else self.colors
            vertices = _lines("v %.9g %.9g %.9g %.4f %.4f %.4f\n", np.hstack([points, to_srgb(colors)]))
        normals = _lines("vn %.4f %.4f %.4f\n", smooth_normals(points, faces)) if self.has_normals else b""
        return b"".join([self.head, vertices, normals, self.tail])
