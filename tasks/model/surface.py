"""Points on a triangle mesh, and the mesh that lies on both inputs at once."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tasks.model.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class SurfacePoints:
    """Points tied to triangles, so that they follow the mesh to any frame."""

    face: Ints  # [N]
    bary: Floats  # [N, 3]

    @staticmethod
    def at_vertices(faces: Ints, count: int) -> "SurfacePoints":
        """The mesh's own vertices. One that no triangle uses is put at the first corner."""
        corner = np.zeros(count, np.int64)
        corner[faces.ravel()] = np.arange(faces.size)
        return SurfacePoints(corner // 3, np.eye(3)[corner % 3])

    @staticmethod
    def joined(*parts: "SurfacePoints") -> "SurfacePoints":
        return SurfacePoints(np.concatenate([p.face for p in parts]), np.concatenate([p.bary for p in parts]))

    def interpolate(self, faces: Ints, values: Floats) -> Floats:
        """Per-vertex `values` [n, ...] of the mesh with these `faces`, at the points: [N, ...]."""
        return np.einsum("nk,nk...->n...", self.bary, values.take(faces.take(self.face, 0), 0))

    def nearest_vertex(self, faces: Ints) -> Ints:
        return faces[self.face, self.bary.argmax(axis=1)]

    def __getitem__(self, selection: Ints | Mask | slice) -> "SurfacePoints":
        return SurfacePoints(self.face[selection], self.bary[selection])

    def __len__(self) -> int:
        return len(self.face)


@dataclass(frozen=True, eq=False)
class SurfaceMap:
    """The compatible mesh: one connectivity, with every vertex located on both inputs.

    It subdivides the source and is wound outward. The source's vertices come first, under their own numbers.
    Loose parts of the target are appended; on the source each is a single point.
    """

    faces: Ints  # [M, 3]
    on_source: SurfacePoints  # [N]
    on_target: SurfacePoints  # [N]
    source_parent: Ints  # [M] the source triangle that holds each triangle, or -1 in a target's shell
    notes: tuple[str, ...] = ()  # what the user should know about how it was made


class CoarseMap(NamedTuple):
    """A mesh on both proxies, whose first vertices began as the source proxy's."""

    faces: Ints
    on_source: SurfacePoints
    on_target: SurfacePoints
    poses: tuple[Floats, Floats]  # the proxies' vertices as the mesh was fitted to them
