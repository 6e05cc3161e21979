"""Wavefront OBJ with normals, UVs, vertex colours and materials. The vertex numbering is kept."""

from itertools import accumulate, chain
from pathlib import Path

import numpy as np

from tasks.export.clip import Clip, Layer
from tasks.export.corners import split_at_seams, vertex_means
from tasks.export.mtl import write_mtl
from tasks.export.names import material_names
from tasks.export.ownership import SIGNATURE
from tasks.export.shading import Normals
from tasks.model.appearance import to_srgb
from tasks.model.arrays import Floats, Ints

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
        self.clip, faces, uvs, vertices = clip, clip.faces, clip.uvs, clip.sequence.vertices
        self.normals = [Normals(layer, vertices) for layer in clip.layers] if normals else []
        self.colors = _vertex_colors(clip)
        self.head, self.tail = f"# {SIGNATURE}\n".encode(), b""
        self.notes: list[str] = []
        names: list[list[str]] = [[]]
        if len(clip.layers) > 1 or clip.layers[0].look.materials:
            names = material_names(clip, lambda name: "_".join(name.split()))
            materials = (material for layer in clip.layers for material in layer.materials)
            self.notes = write_mtl(material_file(mesh), zip(chain(*names), materials, strict=True))
            self.head += f"mtllib {material_file(mesh).name}\n".encode(errors="surrogateescape")

        fields, corner_pattern = [faces], "%d"
        if uvs is not None:
            uv_faces, _, corner = split_at_seams(faces, vertices.shape[1], [uvs])
            self.tail = _lines("vt %.7g %.7g\n", uvs.reshape(-1, 2)[corner])
            fields, corner_pattern = [faces, uv_faces], "%d/%d"
        if normals:
            starts = accumulate((own.count for own in self.normals), initial=0)
            fields.append(
                np.vstack([own.groups + start for own, start in zip(self.normals, starts, strict=False)])
            )
            corner_pattern = "%d//%d" if uvs is None else "%d/%d/%d"
        rows, pattern = np.stack(fields, axis=2) + 1, "f" + f" {corner_pattern}" * 3 + "\n"
        self.tail += b"s 1\n"
        for layer, own_names in zip(clip.layers, names, strict=True):
            own, rows = np.split(rows, [len(layer.faces)])
            self.tail += _face_lines(layer, own_names, pattern, own)

    def frame(self, frame: int) -> bytes:
        points = self.clip.points(frame)
        if self.colors is None:
            vertices = _lines("v %.9g %.9g %.9g\n", points)
        else:
            colors = to_srgb(self.clip.faded(frame, self.colors))
            vertices = _lines("v %.9g %.9g %.9g %.4f %.4f %.4f\n", np.hstack([points, colors]))
        normals = (_lines("vn %.4f %.4f %.4f\n", own.at(frame)) for own in self.normals)
        return b"".join([self.head, vertices, *normals, self.tail])


def _vertex_colors(clip: Clip) -> Floats | None:
    """They multiply the materials, so a layer that has none is white."""
    if all(layer.look.colors is None for layer in clip.layers):
        return None
    corners = [
        np.ones((len(layer.faces), 3, 3)) if layer.look.colors is None else layer.look.colors
        for layer in clip.layers
    ]
    return vertex_means(np.concatenate(corners), clip.faces, clip.sequence.vertices.shape[1])


def _face_lines(layer: Layer, names: list[str], pattern: str, rows: Ints) -> bytes:
    material = layer.face_material
    starts = np.flatnonzero(np.diff(material, prepend=-1))
    return f"g {layer.name}\n".encode() * bool(layer.name) + b"".join(
        (f"usemtl {names[material[start]]}\n".encode() if names else b"") + _lines(pattern, run)
        for start, run in zip(starts, np.split(rows, starts[1:]), strict=True)
    )
