"""Patent step 3-3: a cage rebuilds its side of the compatible mesh."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from tasks.geometry.kernel import kernel
from tasks.geometry.sampling import Taps
from tasks.geometry.topology import compact, weighted_rows
from tasks.geometry.vector import along, cross, dot, put, row
from tasks.model.arrays import Floats, Ints
from tasks.model.surface import SurfacePoints


@dataclass(frozen=True, eq=False)
class Binding:
    """Vertices of the compatible mesh, tied to one side's cage through the input's vertices round them."""

    used: Ints  # [k] input vertices
    coordinates: sp.csr_matrix  # [k, C]
    corners: Ints  # [N, 3] among the used vertices
    bary: Floats  # [N, 3]

    def __getitem__(self, vertices: Ints) -> "Binding":
        return _bound(self.used, self.coordinates, self.corners[vertices], self.bary[vertices])

    def of(self, frames: Floats) -> Floats:
        """The vertices in these frames [..., n, 3] of the input."""
        return np.einsum("nk,...nkx->...nx", self.bary, frames[..., self.used[self.corners], :])

    def matrix(self) -> sp.csr_matrix:
        """[N, C]"""
        return weighted_rows(self.corners, self.bary.astype(float), len(self.used)) @ self.coordinates


def bind(faces: Ints, points: SurfacePoints, coordinates: sp.csr_matrix) -> Binding:
    corners = faces[points.face]
    # A corner without weight need not be rebuilt.
    heaviest = np.take_along_axis(corners, points.bary.argmax(axis=1)[:, None], axis=1)
    corners = np.where(points.bary == 0, heaviest, corners)
    return _bound(np.arange(coordinates.shape[0]), coordinates, corners, points.bary.astype(float))


def _bound(vertices: Ints, coordinates: sp.csr_matrix, corners: Ints, bary: Floats) -> Binding:
    corners, used = compact(corners)
    return Binding(vertices[used], coordinates[used], corners.astype(np.int32), bary)


def add_rebuilt(
    total: Floats, shares: Floats, binding: Binding, cages: Floats, scale: float, frames: Floats, taps: Taps
) -> None:
    """Adds the rebuilt vertices to `total` [N, 3], times their `shares` ([N], or [1] for all).

    A row of `cages` [C, 10] holds a vertex of the new cage, that of the cage which fits the input's `frames`
    at `taps`, and the turn from there to here. What that cage misses is scaled, turned and added back.
    """
    matrix, live = binding.coordinates, taps.weights != 0
    points = _deform(
        matrix.indptr.view(f"u{matrix.indptr.itemsize}"),  # unsigned indices need no check for wrapping
        matrix.indices.view(f"u{matrix.indices.itemsize}"),
        matrix.data,
        cages,
        scale,
        binding.used.view(np.uint64),
        frames,
        taps.frames[live].astype(np.uint64),
        taps.weights[live],
    )
    _add_mixed(total, shares, points, binding.corners.view(np.uint32), binding.bary)


@kernel
def _deform(
    starts: Ints,
    columns: Ints,
    weights: Floats,
    cages: Floats,
    scale: float,
    used: Ints,
    frames: Floats,
    taps: Ints,
    shares: Floats,
) -> Floats:
    points = np.empty((len(used), 3))
    for i in range(len(used)):
        new = miss = axis = (0.0, 0.0, 0.0)
        scalar = 0.0
        for slot in range(starts[i], starts[i + 1]):
            c, w = columns[slot], np.float64(weights[slot])
            new = along(new, w, (cages[c, 0], cages[c, 1], cages[c, 2]))
            miss = along(miss, w, (cages[c, 3], cages[c, 4], cages[c, 5]))
            axis = along(axis, w, (cages[c, 6], cages[c, 7], cages[c, 8]))
            scalar += w * cages[c, 9]
        v = used[i]
        for tap in range(len(taps)):
            f, w = taps[tap], shares[tap]
            miss = miss[0] - w * frames[f, v, 0], miss[1] - w * frames[f, v, 1], miss[2] - w * frames[f, v, 2]
        twice = 2 / (dot(axis, axis) + scalar * scalar + 1e-300)
        miss = along(miss, twice, cross(axis, along(cross(axis, miss), scalar, miss)))
        put(points, i, along(new, -scale, miss))
    return points


@kernel
def _add_mixed(total: Floats, shares: Floats, points: Floats, corners: Ints, bary: Floats) -> None:
    for i in range(len(total)):
        point, share = row(total, i), shares[min(i, len(shares) - 1)]
        for k in range(3):
            c = corners[i, k]
            point = along(point, share * bary[i, k], (points[c, 0], points[c, 1], points[c, 2]))
        put(total, i, point)
