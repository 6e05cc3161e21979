"""Patent step 3-3: a cage rebuilds its side of the compatible mesh."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from tasks.geometry.kernel import kernel, plain
from tasks.geometry.quaternions import rotated
from tasks.geometry.sampling import Taps
from tasks.geometry.topology import weighted_rows
from tasks.geometry.vector import along, put, row
from tasks.model.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Binding:
    """Vertices of the compatible mesh, tied to one side's cage through the input's vertices round them."""

    used: Ints  # [k] input vertices
    coordinates: sp.csr_matrix  # [k, C]
    derived: sp.csr_matrix  # [d, k] further points, as mixes of those
    corners: Ints  # [N, 3] among the used vertices and then the further points
    bary: Floats  # [N, 3]

    def __getitem__(self, vertices: Ints) -> "Binding":
        return _bound(self.used, self.coordinates, self.derived, self.corners[vertices], self.bary[vertices])

    def mixing(self) -> sp.csr_matrix:
        """[N, k]: the vertices from the used ones."""
        points = sp.vstack([sp.identity(len(self.used)), self.derived], format="csr")
        return weighted_rows(self.corners, self.bary, points.shape[0]) @ points

    def of(self, frames: Floats) -> Floats:
        """The vertices in these frames [..., n, 3] of the input."""
        used = np.moveaxis(frames.take(self.used, axis=-2), -2, 0)
        return np.moveaxis((self.mixing() @ used.reshape(len(used), -1)).reshape(-1, *used.shape[1:]), 0, -2)

    def matrix(self) -> sp.csr_matrix:
        """[N, C]: the vertices from the cage's."""
        return self.mixing() @ self.coordinates


def bind(
    corners: Ints, bary: Floats, coordinates: sp.csr_matrix, derived: sp.csr_matrix | None = None
) -> Binding:
    """`corners` are the input's vertices and, numbered after them, the `derived` mixes [d, n] of those."""
    # A corner without weight need not be rebuilt.
    heaviest = np.take_along_axis(corners, bary.argmax(axis=1)[:, None], axis=1)
    corners, count = np.where(bary == 0, heaviest, corners), coordinates.shape[0]
    derived = sp.csr_matrix((0, count)) if derived is None else derived
    return _bound(np.arange(count), coordinates, derived, corners, bary.astype(float))


def _bound(
    vertices: Ints, coordinates: sp.csr_matrix, derived: sp.csr_matrix, corners: Ints, bary: Floats
) -> Binding:
    count = len(vertices)
    needed = np.bincount(corners.ravel(), minlength=count + derived.shape[0]) > 0
    derived = derived[needed[count:]]
    needed[derived.indices] = True
    used, corners = np.flatnonzero(needed[:count]), (np.cumsum(needed) - 1)[corners]
    return Binding(vertices[used], coordinates[used], derived[:, used], corners.astype(np.int32), bary)


def add_rebuilt(
    total: Floats, shares: Floats, binding: Binding, cages: Floats, scales: Floats, clip: Floats, taps: Taps
) -> None:
    """Adds the rebuilt vertices to `total` [B, N, 3], times their `shares` ([B, N], or [B, 1] for all).

    `cages` are recovered ones. What they missed of the input's `clip` at `taps` is scaled, turned and added.
    """
    matrix = binding.coordinates
    # Unsigned indices spare the kernels a check for counting from the end.
    starts, columns, used, corners = (
        indices.view(f"u{indices.itemsize}")
        for indices in (matrix.indptr, matrix.indices, binding.used, binding.corners)
    )
    weights, frames = plain(taps.weights, float), taps.frames.astype(np.uint64)
    shares, scales = plain(shares, float), plain(scales, float)
    for b in np.flatnonzero(shares.any(axis=1)):
        points = _deform(starts, columns, matrix.data, cages[b], scales[b], used, clip, frames[b], weights[b])
        if binding.derived.nnz:
            points = np.r_[points, binding.derived @ points]
        _add_mixed(total[b], shares[b], points, corners, binding.bary)


@kernel
def _deform(
    starts: Ints,
    columns: Ints,
    weights: Floats,
    cage: Floats,
    scale: float,
    used: Ints,
    clip: Floats,
    frames: Ints,
    shares: Floats,
) -> Floats:
    points = np.empty((len(used), 3))
    for i in range(len(used)):
        new = excess = axis = (0.0, 0.0, 0.0)
        scalar = 0.0
        for slot in range(starts[i], starts[i + 1]):
            c, w = columns[slot], np.float64(weights[slot])
            new = along(new, w, (cage[c, 0], cage[c, 1], cage[c, 2]))
            excess = along(excess, w, (cage[c, 3], cage[c, 4], cage[c, 5]))
            axis = along(axis, w, (cage[c, 6], cage[c, 7], cage[c, 8]))
            scalar += w * cage[c, 9]
        v = used[i]
        for tap in range(len(frames)):
            if shares[tap] == 0:
                continue
            f = frames[tap]
            point = np.float64(clip[f, v, 0]), np.float64(clip[f, v, 1]), np.float64(clip[f, v, 2])
            excess = along(excess, -shares[tap], point)
        put(points, i, along(new, -scale, rotated(axis, scalar, excess)))
    return points


@kernel
def _add_mixed(total: Floats, shares: Floats, points: Floats, corners: Ints, bary: Floats) -> None:
    for i in range(len(total)):
        point, share = row(total, i), shares[min(i, len(shares) - 1)]
        for k in range(3):
            c = corners[i, k]
            point = along(point, share * bary[i, k], (points[c, 0], points[c, 1], points[c, 2]))
        put(total, i, point)
