"""Laplacians, and the sparse solves built on them."""

import numpy as np
import qdldl
import scipy.sparse as sp

from tasks.geometry.mesh import TINY, face_areas, lengths
from tasks.geometry.topology import edge_matrix, unique_edges
from tasks.model.arrays import Floats, Ints, Mask

COTANGENT_RANGE = (0.02, 20.0)  # positive weights keep the maximum principle on obtuse triangles


def cotangent_weights(points: Floats, faces: Ints) -> sp.csr_matrix:
    """The symmetric matrix of edge weights (Pinkall and Polthier 1993), clamped to be positive."""
    edges, edge_of = unique_edges(faces)
    squared = (lengths(points[edges[:, 0]] - points[edges[:, 1]]) ** 2)[edge_of]
    halves = (squared.sum(axis=1, keepdims=True) - 2 * squared) / (8 * face_areas(points, faces) + TINY)[
        :, None
    ]
    weights = np.bincount(edge_of.ravel(), halves.ravel())
    return edge_matrix(edges, weights.clip(*COTANGENT_RANGE), len(points))


def laplacian(weights: sp.csr_matrix) -> sp.csr_matrix:
    return sp.diags(weights @ np.ones(weights.shape[1]), format="csr") - weights


def averaging(weights: sp.csr_matrix) -> sp.csr_matrix:
    """The weights scaled so that each row sums to 1."""
    scale = 1 / (weights @ np.ones(weights.shape[1]) + TINY)
    data = weights.data * np.repeat(scale, np.diff(weights.indptr))
    return sp.csr_matrix((data, weights.indices, weights.indptr), weights.shape)


class ScreenedSolver:
    """Solves (stiffness * A + diag(pull)) x = b, for one symmetric A and changing weights.

    The ordering and the pattern of the factor are found once.
    """

    def __init__(self, matrix: sp.spmatrix) -> None:
        self._upper = sp.triu(matrix, format="csc")
        self._upper.sort_indices()
        self._values = self._upper.data.copy()
        self._factor: qdldl.Solver | None = None

    def solve(self, right: Floats, pull: Floats | float = 0.0, stiffness: float = 1.0) -> Floats:
        self._upper.data = stiffness * self._values
        self._upper.data[self._upper.indptr[1:] - 1] += pull
        if self._factor is None:
            self._factor = qdldl.Solver(self._upper, upper=True)
        else:
            self._factor.update(self._upper, upper=True)
        return np.stack([self._factor.solve(column) for column in np.ascontiguousarray(right.T)], axis=1)


def harmonic(stiffness: sp.csr_matrix, fixed: Mask, values: Floats, load: Floats | None = None) -> Floats:
    """Solve L x = load (zero by default) with x = `values` [n, d] at the fixed vertices."""
    result = np.where(fixed[:, None], values, 0.0)
    free = np.flatnonzero(~fixed)
    if len(free):
        rows = stiffness[free]
        right = -(rows @ result) + (0 if load is None else load[free])
        result[free] = ScreenedSolver(rows[:, free]).solve(right)
    return result
