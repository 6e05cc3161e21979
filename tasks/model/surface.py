"""Points on a triangle mesh, and the mesh that lies on both inputs at once."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tasks.model.arrays import Floats, Ints, Mask

if TYPE_CHECKING:  # converting a file need not wait for it
    import scipy.sparse as sp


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


class Stations(NamedTuple):
    """The two points on one input between which each vertex's share of that input moves.

    The corners are the input's vertices and, numbered after them, the carrier's.
    """

    corners: Ints  # [2, N, 3] its place on the input, and its detour
    bary: Floats  # [2, N, 3]
    carrier: "sp.csr_matrix"  # [C, n] the carrier's vertices as mixes of the input's


@dataclass(frozen=True, eq=False)
class Handover:
    """Both layers ride on the carrier: the closed, coarse mesh that maps one proxy to the other.

    A layer on top has its own exact shape, and heads for its detour on the other body. Where the front has
    passed, it sinks, lies down on its own detour, and only then heads for its place on the other body.
    """

    faces: Ints  # [K, 3] the carrier's
    opposites: tuple[SurfacePoints, ...]  # [C] the point across the body from each vertex, on either input
    size: float  # sqrt(area) of the source, in its units
    on_carrier: SurfacePoints  # [N]
    layer: Ints  # [N] 0 for the source's, 1 for the target's
    front: Floats  # [N] the shape weight at which the target's layer comes out on top
    relief: Floats  # [N] how far it stands out, in sqrt(area)
    buried: Mask  # [N] it lies under other pieces of its own layer
    paired: Mask  # [N] it is on a loose shell that has a partner, and so does not sink
    ends: Ints  # [N] the vertex to which its patch shrinks, or itself


class Subdivision(NamedTuple):
    """The triangles of the compatible mesh that subdivide one input."""

    rows: Ints  # [k]
    parent: Ints  # [k] the input's triangle that holds each
    bary: Floats  # [k, 3, 3] each corner, in that triangle as the user wound it


@dataclass(frozen=True, eq=False)
class SurfaceMap:
    """The compatible mesh: one connectivity, wound outward, with every vertex located on both inputs.

    Each triangle subdivides one of the source's or one of the target's, and the two kinds share no vertex.
    The source's vertices come first, under their own numbers. If it is `layered`, both inputs are there
    whole. Otherwise the target has only its loose parts there, each of which is one point on the source.
    """

    faces: Ints  # [M, 3]
    on_source: SurfacePoints  # [N]
    on_target: SurfacePoints  # [N]
    source_parent: Ints  # [M] the source triangle that holds each triangle, or -1
    target_parent: Ints  # [M] the target triangle that holds each of the others, or -1
    notes: tuple[str, ...] = ()  # what the user should know about how it was made
    handover: Handover | None = None  # for two layers
    stations: tuple[Stations, ...] = ()  # likewise, on the source and on the target

    @property
    def layered(self) -> bool:
        return self.handover is not None

    def subdivision(self, side: int, input_faces: Ints) -> Subdivision:
        """Of the source (0) or the target (1), which has these triangles."""
        parents = (self.source_parent, self.target_parent)[side]
        rows = np.flatnonzero(parents >= 0)
        own = (self.on_source, self.on_target)[side][self.faces[rows]]
        same_vertex = input_faces[own.face][..., None] == input_faces[parents[rows]][:, None, None]
        bary = np.einsum("mck,mckj->mcj", own.bary.astype(np.float32), same_vertex) + np.float32(1e-12)
        return Subdivision(rows, parents[rows], bary / bary.sum(axis=2, keepdims=True))


class OwnMesh(NamedTuple):
    """The target's own mesh, whose vertices are among those of a compatible mesh."""

    within: SurfaceMap  # that one
    rows: Ints  # [m]
    alone: SurfaceMap


class CoarseMap(NamedTuple):
    """A mesh on both proxies, whose first vertices began as the source proxy's."""

    faces: Ints
    on_source: SurfacePoints
    on_target: SurfacePoints
    poses: tuple[Floats, Floats]  # the proxies' vertices as the mesh was fitted to them

    def swapped(self) -> "CoarseMap":
        return CoarseMap(self.faces, self.on_target, self.on_source, (self.poses[1], self.poses[0]))
