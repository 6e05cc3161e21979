"""The compatible mesh while it is being made: a subdivision of the source, draped over the target."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from tasks.geometry.mesh import lengths
from tasks.geometry.subdivide import number_new_vertices, split_faces
from tasks.geometry.topology import weighted_rows
from tasks.model.arrays import Floats, Ints
from tasks.model.surface import SurfacePoints


class Sheet(NamedTuple):
    faces: Ints  # [M, 3]
    parent: Ints  # [M] the source triangle that holds each
    mix: sp.csr_matrix  # [N, n] each vertex as a mix of the source's
    source: Floats  # [N, 3]
    target: Floats  # [N, 3]
    on_target: SurfacePoints  # [N]

    @staticmethod
    def of(faces: Ints, source: Floats, target: Floats, on_target: SurfacePoints) -> "Sheet":
        return Sheet(
            faces, np.arange(len(faces)), sp.identity(len(source), format="csr"), source, target, on_target
        )

    def split(
        self, edges: Ints, edge_of: Ints, chosen: Ints, target: Floats, on_target: SurfacePoints
    ) -> "Sheet":
        """With the chosen edges halved on the source, and the new vertices at these places on the target."""
        count = len(self.source)
        halves = weighted_rows(edges[chosen], np.full((len(chosen), 2), 0.5), count)
        source, target = np.r_[self.source, halves @ self.source], np.r_[self.target, target]
        faces, parent = split_faces(
            self.faces, number_new_vertices(chosen, edge_of, count), np.c_[source, target]
        )
        mix = sp.vstack([self.mix, halves @ self.mix], format="csr")
        return Sheet(faces, self.parent[parent], mix, source, target, joined(self.on_target, on_target))

    def edges_to_split(self, edges: Ints, edge_of: Ints, errors: Floats, most: int, shortest: float) -> Ints:
        """The longest edge of each triangle with an error above 1, worst first.

        A neighbour's longest edge is split with it where that is much longer, which avoids needles.
        """
        length = lengths(self.target[edges[:, 0]] - self.target[edges[:, 1]])
        longest = edge_of[np.arange(len(edge_of)), length[edge_of].argmax(axis=1)]
        need = np.zeros(len(edges))
        bad = np.flatnonzero((errors > 1) & (length[longest] > shortest))
        np.maximum.at(need, longest[bad], errors[bad])
        for _ in range(2):
            passed = np.where(length[edge_of] * 1.5 < length[longest, None], need[edge_of], 0).max(axis=1)
            np.maximum.at(need, longest[passed > 0], passed[passed > 0])
        chosen = np.flatnonzero(need)
        return np.sort(chosen[np.argsort(-need[chosen], kind="stable")[: max(most, 0)]])


def joined(*parts: SurfacePoints) -> SurfacePoints:
    return SurfacePoints(np.concatenate([p.face for p in parts]), np.concatenate([p.bary for p in parts]))


def worst_by_face(face: Ints, errors: Floats, count: int) -> Floats:
    worst = np.zeros(count)
    np.maximum.at(worst, face, errors)
    return worst
