"""Patent step 1-2: carry skeleton, sections and cage from the rest frame to any other."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.linalg import lapack

from tasks.geometry.rotations import nearest_rotation
from tasks.model.arrays import Floats, Ints
from tasks.model.rig import CageFit, Pose, Rig

SKELETON_PULL = 0.01  # how firmly a cage vertex holds to its bones against the surface's pull


class Rest(NamedTuple):
    """The proxy in the rest frame, in the input's units: what a fit needs besides a cage."""

    sources: Ints
    carrier: sp.csr_matrix
    points: Floats
    joint_weights: sp.csr_matrix
    moments: sp.csr_matrix
    centres: Floats  # [J, 3] of the bones' surfaces
    areas: Floats  # [P]

    @staticmethod
    def of(
        carrier: sp.csr_matrix, points: Floats, areas: Floats, joints: sp.csr_matrix, bones: sp.csr_matrix
    ) -> "Rest":
        sources, centres = np.unique(carrier.indices).astype(np.int64), bones @ points
        moments = _about_centres(bones.T, points, centres).T.tocsr()
        return Rest(sources, carrier[:, sources], points, joints, moments, centres, areas)

    def fit(self, cage: Floats, skin: sp.csr_matrix, coordinates: sp.csr_matrix) -> CageFit:
        """For a cage [C, 3] with this skin [C, J] and these coordinates [P, C]."""
        gather = coordinates.T.tocsr()
        gather.data = gather.data * self.areas[gather.indices]
        matrix = (gather @ coordinates).toarray()
        pull = SKELETON_PULL * (matrix.diagonal() + matrix.diagonal().mean())
        upper = lapack.dpotri(lapack.dpotrf(matrix + np.diag(pull))[0])[0]
        # What the coordinates miss at rest is discounted, so that frame gives back this very cage.
        bias = gather @ (self.points - coordinates @ cage) / pull[:, None]
        hanging = _about_centres(sp.diags(pull) @ skin, cage - bias, self.centres)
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


def _about_centres(weights: sp.spmatrix, points: Floats, centres: Floats) -> sp.csr_matrix:
    """[k, 4 J]: each weight [k, J] times (point - centre, 1)."""
    rows = weights.tocsr()
    arms = np.repeat(points, np.diff(rows.indptr), axis=0) - centres[rows.indices]
    values, columns = np.c_[arms * rows.data[:, None], rows.data], 4 * rows.indices[:, None] + np.arange(4)
    return sp.csr_matrix((values.ravel(), columns.ravel(), 4 * rows.indptr), (len(points), 4 * len(centres)))


def fit_cage(fit: CageFit, points: Floats) -> tuple[Floats, Floats]:
    """The bones' rotations, and the cage c with the least Σ area ‖Wc - points‖² + pull ‖c - skinned‖²."""
    motions = (fit.moments @ points).reshape(-1, 4, 3)
    # Each bone as a transposed rotation, above the place of its centre.
    motions[:, :3] = nearest_rotation(motions[:, :3])
    cage = fit.inverse @ (fit.gather @ points + fit.hanging @ motions.reshape(-1, 3))
    return motions[:, :3].swapaxes(1, 2).copy(), cage


def carry_rig(rig: Rig, vertices: Floats) -> Pose:
    """The rig in the frame with these vertices [n, 3]."""
    points = rig.fit.carrier @ vertices.take(rig.fit.sources, axis=0)
    rotations, cage = fit_cage(rig.fit, points)
    return Pose(rig.fit.joint_weights @ points, rotations, cage, rig.outline.sections.interpolate(points))
