"""Patent step 1-2: carry skeleton, sections and cage from the rest frame to any other."""

import numpy as np
import scipy.sparse as sp

from tasks.geometry.rotations import nearest_rotation
from tasks.model.arrays import Floats
from tasks.model.rig import CageFit, Pose, Rig

SKELETON_PULL = 0.01  # how firmly a cage vertex holds to its bones against the surface's pull


def normal_equations(coordinates: sp.csr_matrix, areas: Floats) -> tuple[sp.csr_matrix, Floats]:
    """The `gather` and `inverse` of a `CageFit`."""
    gather = (sp.diags(areas) @ coordinates).T.tocsr()
    matrix = (gather @ coordinates).toarray()
    return gather, np.linalg.inv(
        matrix + np.diag(SKELETON_PULL * (matrix.diagonal() + matrix.diagonal().mean()))
    )


def fit_cage(fit: CageFit, skin: sp.csr_matrix, cage: Floats, points: Floats) -> tuple[Floats, Floats]:
    """The bones' rotations, and the cage c with the least Σ area ‖Wc - points‖² + pull ‖c - skinned‖²."""
    before, after = fit.bone_weights @ fit.points, fit.bone_weights @ points
    moments = (fit.bone_weights @ (points[:, :, None] * fit.points[:, None]).reshape(-1, 9)).reshape(-1, 3, 3)
    rotations = nearest_rotation(moments - after[:, :, None] * before[:, None])
    shifts = after - np.einsum("jab,jb->ja", rotations, before)
    skinned = (
        np.einsum("cab,cb->ca", (skin @ rotations.reshape(-1, 9)).reshape(-1, 3, 3), cage) + skin @ shifts
    )
    return rotations, skinned + fit.inverse @ (fit.gather @ (points - fit.coordinates @ skinned))


def carry_rig(rig: Rig, vertices: Floats) -> Pose:
    """The rig in the frame with these vertices [n, 3]."""
    points = rig.fit.carrier @ vertices
    rotations, cage = fit_cage(rig.fit, rig.skin, rig.rest.cage, points)
    return Pose(rig.fit.joint_weights @ points, rotations, cage, rig.outline.sections.interpolate(points))
