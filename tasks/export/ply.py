"""Binary PLY with normals, vertex colours and UVs. The vertex numbering is kept."""

import numpy as np

from tasks.export.clip import Clip, split_at_seams
from tasks.export.colors import corner_colors, vertex_colors
from tasks.export.ownership import SIGNATURE
from tasks.export.shading import smooth_normals
from tasks.model.appearance import to_srgb
from tasks.model.arrays import Floats


def _rows(columns: list[Floats]) -> bytes:
    return np.hstack([np.ascontiguousarray(column).view(np.uint8) for column in columns]).tobytes()


class PlyFrames:
    """Gives the bytes of any frame. PLY has no materials, so they are baked into the vertex colours."""

    def __init__(self, clip: Clip) -> None:
        self.clip, look, faces = clip, clip.look, clip.sequence.faces
        count = clip.sequence.vertices.shape[1]
        self.colors = vertex_colors(corner_colors(look, len(faces)), faces, count) if look.has_color else None
        self.uvs = None
        vertex = [f"float {name}" for name in ("x", "y", "z", "nx", "ny", "nz")]
        vertex += [f"uchar {name}" for name in ("red", "green", "blue") if look.has_color]
        face = ["list uchar int vertex_indices"]
        face_columns = [np.full((len(faces), 1), 3, np.uint8), faces.astype("<i4")]
        if look.uvs is not None:
            _, origin, corner = split_at_seams(faces, count, [look.uvs])
            if len(origin) == count:
                vertex += ["float s", "float t"]
                self.uvs = look.uvs.reshape(-1, 2)[corner].astype("<f4")
            else:  # seams need UVs for each corner
                face.append("list uchar float texcoord")
                face_columns += [np.full((len(faces), 1), 6, np.uint8), look.uvs.reshape(-1, 6).astype("<f4")]
        header = ["ply", "format binary_little_endian 1.0", f"comment {SIGNATURE}"]
        for name, rows, properties in (("vertex", count, vertex), ("face", len(faces), face)):
            header += [f"element {name} {rows}", *(f"property {text}" for text in properties)]
        self.head, self.tail = "\n".join([*header, "end_header\n"]).encode(), _rows(face_columns)

    def frame(self, frame: int) -> bytes:
        points = self.clip.sequence.vertices[frame]
        columns = [points.astype("<f4"), smooth_normals(points, self.clip.sequence.faces)]
        if self.colors is not None:
            colors = self.clip.fade.at(frame, self.colors) if self.clip.fade else self.colors
            columns.append(np.rint(255 * to_srgb(colors)).astype(np.uint8))
        if self.uvs is not None:
            columns.append(self.uvs)
        return b"".join([self.head, _rows(columns), self.tail])
