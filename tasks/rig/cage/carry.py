"""Patent step 1-2: carry skeleton and cage from the rest frame to any other. Sections ride on the surface."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.linalg import lapack

from tasks.geometry.rotations import nearest_rotation
from tasks.geometry.topology import weighted_rows
from tasks.model.arrays import Floats, Ints
from tasks.model.rig import CageFit, Pose, Rig

SKELETON_PULL = 0.05  # how firmly a cage vertex holds its place over its seat, against the fit


class Rest(NamedTuple):
    """The proxy in the rest frame, in the input's units: what a fit needs besides a cage."""

    sources: Ints
    carrier: sp.csr_matrix
    points: Floats
    joint_weights: sp.csr_matrix
    moments: sp.csr_matrix
    areas: Floats  # [P]

    @staticmethod
    def of(
        carrier: sp.csr_matrix, points: Floats, areas: Floats, joints: sp.csr_matrix, bones: sp.csr_matrix
    ) -> "Rest":
        sources, by_vertex = np.unique(carrier.indices).astype(np.int64), bones.T.tocsr()
        arms = np.repeat(points, np.diff(by_vertex.indptr), axis=0) - (bones @ points)[by_vertex.indices]
        return Rest(sources, carrier[:, sources], points, joints, _times(by_vertex, arms).T.tocsr(), areas)

    def fit(self, cage: Floats, seats: Ints, skin: sp.csr_matrix, coordinates: sp.csr_matrix) -> CageFit:
        """For a cage [C, 3] over these proxy vertices, with this skin [C, J] and these coordinates [P, C]."""
        gather = coordinates.T.tocsr()
        gather.data = gather.data * self.areas[gather.indices]
        matrix = (gather @ coordinates).toarray()
        pull = SKELETON_PULL * (matrix.diagonal() + matrix.diagonal().mean())
        matrix += np.diag(pull)
        gather += weighted_rows(seats[:, None], pull[:, None], len(self.points))
        # Solved for, so that the rest frame gives back this very cage, whatever the coordinates miss.
        arms = matrix @ cage - gather @ self.points
        hanging = _times(skin, np.repeat(arms, np.diff(skin.indptr), axis=0))
        upper = lapack.dpotri(lapack.dpotrf(matrix)[0])[0]
        inverse = upper + np.triu(upper, 1).T
        return CageFit(
            self.sources,
            self.carrier,
            self.points,
            self.joint_weights,
            self.moments,
            hanging,
            gather,
            inverse,
        )


def _times(weights: sp.csr_matrix, vectors: Floats) -> sp.csr_matrix:
    """[k, 3 J]: each stored weight [k, J] times its own vector."""
    values, columns = vectors * weights.data[:, None], 3 * weights.indices[:, None] + np.arange(3)
    shape = weights.shape[0], 3 * weights.shape[1]
    return sp.csr_matrix((values.ravel(), columns.ravel(), 3 * weights.indptr), shape)


def fit_cage(fit: CageFit, points: Floats) -> tuple[Floats, Floats]:
    """The bones' rotations, and the cage c with the least Σ area ‖Wc - points‖² + pull ‖c - hung‖².

    A hung vertex stands over its seat on an arm that turns with its bones.
    """
    transposed = nearest_rotation((fit.moments @ points).reshape(-1, 3, 3))
    cage = fit.inverse @ (fit.gather @ points + fit.hanging @ transposed.reshape(-1, 3))
    return transposed.swapaxes(1, 2).copy(), cage


def carry_rig(rig: Rig, vertices: Floats) -> Pose:
    """The rig in the frame with these vertices [n, 3]."""
    points = rig.fit.carrier @ vertices.take(rig.fit.sources, axis=0)
    rotations, cage = fit_cage(rig.fit, points)
    return Pose(rig.fit.joint_weights @ points, rotations, cage)
