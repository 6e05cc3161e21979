"""The smallest smooth corrections to the root and the legs that meet wishes about the feet."""

import numpy as np
import scipy.sparse as sp

from tasks.geometry.laplacian import ScreenedSolver
from tasks.model.arrays import Floats, Mask

# Prices, against that of a leg's correction itself. Time is counted in frames of this rate:
RATE = 24
LEG_ACCELERATION = 4.0
ROOT_HEIGHT, ROOT_SPEED, ROOT_ACCELERATION = 0.02, 2.0, 400.0
FIRM = 3000.0  # missing a wish in full contact


class Corrector:
    """Minimises Σ firmness ‖root + leg - wish‖² plus the prices. Only the `free` frames [T] are corrected."""

    def __init__(self, free: Mask, cyclic: bool, fps: float) -> None:
        count, self._free, self._rate = len(free), free, fps / RATE
        self._step = self._differences(count, cyclic)
        self._step_of_steps = self._differences(self._step.shape[0], cyclic)
        self._bend = self._step_of_steps @ self._step

    def heights(self, wishes: Floats, contact: Floats) -> tuple[Floats, Floats]:
        """The root's rise [T] and the legs' [T, L], for wished rises of the feet [T, L]."""
        same = sp.identity(len(self._free))
        price = ROOT_HEIGHT * same + ROOT_ACCELERATION * self._bend.T @ self._bend
        root, legs = self._solve(wishes[..., None], contact, same, price, self._free)
        return root[:, 0], legs[..., 0]

    def steps(self, wishes: Floats, contact: Floats) -> tuple[Floats, Floats]:
        """The root's extra steps [K] and the legs' shifts [T, L], for wished extra steps [K, L]."""
        change, parts = self._step_of_steps, np.stack([wishes.real, wishes.imag], axis=2)
        price = ROOT_SPEED * sp.identity(len(wishes)) + ROOT_ACCELERATION * change.T @ change
        root, legs = self._solve(
            parts * self._rate, contact, self._step, price, abs(self._step) @ self._free > 0
        )
        return root @ [1, 1j] / self._rate, legs @ [1, 1j]

    def _differences(self, count: int, cyclic: bool) -> sp.csr_matrix:
        same = sp.identity(count, format="csr")
        return self._rate * (same[np.roll(np.arange(count), -1)] - same)[: count if cyclic else count - 1]

    def _solve(
        self, wishes: Floats, contact: Floats, effect: sp.spmatrix, root_price: sp.spmatrix, root_free: Mask
    ) -> tuple[Floats, Floats]:
        rows, feet, width = wishes.shape
        leg_price = sp.identity(len(self._free)) + LEG_ACCELERATION * self._bend.T @ self._bend
        moved = sp.hstack([sp.vstack([sp.identity(rows)] * feet), sp.block_diag([effect] * feet)], "csr")
        weighted = moved.T @ sp.diags(FIRM ** contact.T.ravel() - 1)
        system = (weighted @ moved + sp.block_diag([root_price, *[leg_price] * feet])).tocsr()
        unknown = np.r_[root_free, np.tile(self._free, feet)]
        right, solution = weighted @ wishes.swapaxes(0, 1).reshape(-1, width), np.zeros((len(unknown), width))
        solution[unknown] = ScreenedSolver(system[unknown][:, unknown]).solve(right[unknown])
        return solution[:rows], solution[rows:].reshape(feet, -1, width).swapaxes(0, 1)
