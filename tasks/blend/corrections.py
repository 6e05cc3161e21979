"""The smallest smooth corrections to the root and the feet that meet wishes about the feet."""

import numpy as np
import scipy.sparse as sp

from tasks.geometry.laplacian import ScreenedSolver
from tasks.model.arrays import Floats, Mask

# Each is the price of a correction's size and of its acceleration, the latter at 24 frames a second.
LEG = 1.0, 4.0
ROOT = 0.02, 400.0
FIRM = 3000.0  # the price of missing a wish


def least_corrections(
    wishes: Floats, firmness: Floats, of_steps: bool, free: Mask, cyclic: bool, fps: float
) -> tuple[Floats, Floats]:
    """The root's r [T, d] and each leg's own e [T, L, d], which are zero except in the `free` frames.

    They minimise Σ firmness ‖r + e - wish‖² plus the prices of their sizes and accelerations. With `of_steps`
    the wishes [T or T - 1, L, d] are for the change of r + e to the next frame.
    """
    count, feet = len(free), firmness.shape[1]
    same = sp.identity(count, format="csr")
    step = (same[np.roll(np.arange(count), -1)] - same)[: count if cyclic else count - 1]
    bend = (step @ step if cyclic else step[1:] - step[:-1]) * (fps / 24) ** 2
    prices = [size * same + jerk * bend.T @ bend for size, jerk in (ROOT, *[LEG] * feet)]
    moved = sp.kron(np.c_[np.ones(feet), np.eye(feet)], step * fps / 24 if of_steps else same, format="csr")
    weighted = moved.T @ sp.diags(FIRM * firmness.T.ravel())
    goals = wishes.swapaxes(0, 1).reshape(-1, wishes.shape[2]) * (fps / 24 if of_steps else 1)
    unknown = np.tile(free, feet + 1)
    system = (weighted @ moved + sp.block_diag(prices)).tocsr()[unknown][:, unknown]
    solution = np.zeros((len(unknown), wishes.shape[2]))
    solution[unknown] = ScreenedSolver(system).solve((weighted @ goals)[unknown])
    solution = solution.reshape(feet + 1, count, -1)
    return solution[0], solution[1:].swapaxes(0, 1)
