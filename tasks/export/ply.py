"""Binary PLY with normals, vertex colours and UVs. The vertex numbering is kept."""

from functools import reduce

import numpy as np

from tasks.export.clip import Clip
from tasks.export.colors import baked_colors
from tasks.export.corners import split_at_seams
from tasks.export.ownership import SIGNATURE
from tasks.export.shading import Normals
from tasks.model.appearance import to_srgb
from tasks.model.arrays import Floats


def _rows(columns: list[Floats]) -> bytes:
    return np.hstack([np.ascontiguousarray(column).view(np.uint8) for column in columns]).tobytes()


class PlyFrames:
    """Gives the bytes of any frame. PLY has no materials, so they are baked into the vertex colours."""

    def __init__(self, clip: Clip) -> None:
        self.clip, faces, uvs, count = clip, clip.faces, clip.uvs, clip.sequence.vertices.shape[1]
        self.normals = [Normals(layer, clip.sequence.vertices) for layer in clip.layers]
        self.colors = baked_colors(clip) if any(layer.look.has_color for layer in clip.layers) else None
        self.uvs, self.notes = None, list[str]()
        vertex = [f"float {name}" for name in ("x", "y", "z", "nx", "ny", "nz")]
        vertex += [f"uchar {name}" for name in ("red", "green", "blue") if self.colors is not None]
        face = ["list uchar int vertex_indices"]
        face_columns = [np.full((len(faces), 1), 3, np.uint8), faces.astype("<i4")]
        if uvs is not None:
            _, origin, corner = split_at_seams(faces, count, [uvs])
            if len(origin) == count:
                vertex += ["float s", "float t"]
                self.uvs = uvs.reshape(-1, 2)[corner].astype("<f4")
            else:  # seams need UVs for each corner
                face.append("list uchar float texcoord")
                face_columns += [np.full((len(faces), 1), 6, np.uint8), uvs.reshape(-1, 6).astype("<f4")]
        header = ["ply", "format binary_little_endian 1.0", f"comment {SIGNATURE}"]
        for name, rows, properties in (("vertex", count, vertex), ("face", len(faces), face)):
            header += [f"element {name} {rows}", *(f"property {text}" for text in properties)]
        self.head, self.tail = "\n".join([*header, "end_header\n"]).encode(), _rows(face_columns)

    def frame(self, frame: int) -> bytes:
        normals = reduce(np.add, (own.of_vertices(frame) for own in self.normals))
        columns = [self.clip.points(frame).astype("<f4"), normals]
        if self.colors is not None:
            colors = self.clip.faded(frame, self.colors)
            columns.append(np.rint(255 * to_srgb(colors)).astype(np.uint8))
        if self.uvs is not None:
            columns.append(self.uvs)
        return b"".join([self.head, _rows(columns), self.tail])
