"""The compatible mesh while it is being made: a subdivision of the source, laid over the target."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from tasks.geometry.flips import flip_edges
from tasks.geometry.mesh import lengths
from tasks.geometry.subdivide import number_new_vertices, split_faces
from tasks.geometry.topology import find_edges, unique_edges, weighted_rows
from tasks.model.arrays import Floats, Ints
from tasks.model.surface import SurfacePoints

NEEDLE = 1.5


class Splits(NamedTuple):
    """Edges to halve, among those of the few triangles that this may change."""

    rows: Ints  # those triangles
    edges: Ints  # see `unique_edges`
    edge_of: Ints
    chosen: Ints

    @property
    def ends(self) -> Ints:
        return self.edges[self.chosen]


class CompatibleMesh(NamedTuple):
    faces: Ints  # [M, 3]
    parent: Ints  # [M] the source triangle that holds each
    mix: sp.csr_matrix  # [N, n] each vertex as a mix of the source's
    source: Floats  # [N, 3]
    target: Floats  # [N, 3]
    on_target: SurfacePoints  # [N]

    def touching(self, vertices: Ints) -> Ints:
        """The triangles that have one of these vertices."""
        marked = np.zeros(len(self.source), bool)
        marked[vertices] = True
        return np.flatnonzero(marked[self.faces[:, 0]] | marked[self.faces[:, 1]] | marked[self.faces[:, 2]])

    def choose_splits(self, errors: Floats, points: Floats, most: int, shortest: float = 0.0) -> Splits:
        """The edge that is longest in `points` of each triangle with an error above 1, worst first.

        A neighbour's longest edge is split with it where that is much longer, which avoids needles.
        """
        rows = self.touching(self.faces[self.touching(self.faces[errors > 1])])
        edges, edge_of = unique_edges(self.faces[rows])
        length = lengths(points[edges[:, 0]] - points[edges[:, 1]])
        longest = edge_of[np.arange(len(rows)), length[edge_of].argmax(axis=1)]
        need, bad = np.zeros(len(edges)), (errors[rows] > 1) & (length[longest] > shortest)
        np.maximum.at(need, longest[bad], errors[rows[bad]])
        np.maximum.at(
            need,
            longest,
            np.where(NEEDLE * length[edge_of] < length[longest, None], need[edge_of], 0).max(axis=1),
        )
        chosen = np.flatnonzero(need)
        return Splits(
            rows, edges, edge_of, np.sort(chosen[np.argsort(-need[chosen], kind="stable")[: max(most, 0)]])
        )

    def split(self, splits: Splits, target: Floats, on_target: SurfacePoints) -> "CompatibleMesh":
        """With the edges halved on the source, and the new vertices at these places on the target.

        Edges are then flipped, but only inside a triangle of the source, which so keeps its exact shape.
        """
        if len(splits.chosen) == 0:
            return self
        grown = self._with_vertices(splits.ends, np.full(splits.ends.shape, 0.5), target, on_target)
        faces, parent = grown._cut(splits, len(self.source))
        return grown._with_faces(splits.rows, flip_edges(faces, parent, grown.source, grown.target), parent)

    def split_at(
        self, ends: Ints, shares: Floats, target: Floats, on_target: SurfacePoints
    ) -> "CompatibleMesh":
        """With each of these edges split at a share of its length. None is flipped."""
        if len(ends) == 0:
            return self
        rows = self.touching(ends[:, 0])
        edges, edge_of = unique_edges(self.faces[rows])
        splits = Splits(rows, edges, edge_of, find_edges(edges, ends))
        grown = self._with_vertices(ends, np.c_[1 - shares, shares], target, on_target)
        return grown._with_faces(rows, *grown._cut(splits, len(self.source)))

    def _with_vertices(
        self, among: Ints, weights: Floats, target: Floats, on_target: SurfacePoints
    ) -> "CompatibleMesh":
        mixes = weighted_rows(among, weights, len(self.source))
        return self._replace(
            mix=sp.vstack([self.mix, mixes @ self.mix], format="csr"),
            source=np.r_[self.source, mixes @ self.source],
            target=np.r_[self.target, target],
            on_target=SurfacePoints.joined(self.on_target, on_target),
        )

    def _cut(self, splits: Splits, first: int) -> tuple[Ints, Ints]:
        middle = number_new_vertices(splits.chosen, splits.edge_of, first)
        faces, within = split_faces(self.faces[splits.rows], middle, self.target)
        return faces, self.parent[splits.rows[within]]

    def _with_faces(self, rows: Ints, faces: Ints, parent: Ints) -> "CompatibleMesh":
        """With these triangles in place of the `rows`."""
        all_faces, all_parents = (
            np.r_[self.faces, faces[len(rows) :]],
            np.r_[self.parent, parent[len(rows) :]],
        )
        all_faces[rows], all_parents[rows] = faces[: len(rows)], parent[: len(rows)]
        return self._replace(
            faces=all_faces,
            parent=all_parents,
        )
