"""Linear blend skinning."""

import numpy as np
import scipy.sparse as sp

from tasks.model.arrays import Floats


def skinned(points: Floats, weights: sp.csr_matrix, moves: Floats) -> Floats:
    """[T, n, 3]: the points [n, 3] with these weights [n, B], under the bones' matrices [T, B, 4, 4]."""
    arms = np.repeat(np.c_[points, np.ones(len(points))], np.diff(weights.indptr), axis=0)
    columns = 4 * weights.indices[:, None] + np.arange(4)
    shape = len(points), 4 * weights.shape[1]
    matrix = sp.csr_matrix(
        ((arms * weights.data[:, None]).ravel(), columns.ravel(), 4 * weights.indptr), shape
    )
    table = moves[:, :, :3].transpose(1, 3, 0, 2).reshape(shape[1], -1)
    return (matrix @ table).reshape(len(points), len(moves), 3).swapaxes(0, 1)


def rigid_moves(rotations: Floats, starts: Floats, ends: Floats) -> Floats:
    """[..., 4, 4] that turn by the `rotations` [..., 3, 3] and take the points `starts` to `ends`."""
    moves = np.zeros((*rotations.shape[:-2], 4, 4))
    moves[..., :3, :3], moves[..., 3, 3] = rotations, 1
    moves[..., :3, 3] = ends - np.einsum("...ij,...j->...i", rotations, starts)
    return moves
