"""Local traits of a surface that tell an ear from a cheek, whatever the pose."""

import numpy as np
import scipy.sparse as sp

from tasks.geometry.laplacian import ScreenedSolver, laplacian
from tasks.geometry.mesh import lengths, vertex_normals
from tasks.geometry.nearest import Surface
from tasks.model.arrays import Floats, Ints

SCALE = 0.02
THIN = 0.012


def surface_traits(
    points: Floats, faces: Ints, weights: sp.csr_matrix, areas: Floats
) -> tuple[Floats, Floats]:
    """The `relief` and the `thinness` of an `Anatomy`."""
    normals, surface = vertex_normals(points, faces), Surface.of(points, faces)
    opposite = surface.nearest(points, -normals, 4 * THIN)
    gap = points - surface.at(opposite)
    through = ((gap * normals).sum(axis=1) > -THIN / 6) & (
        (surface.normals[opposite.face] * normals).sum(axis=1) < -0.25
    )
    thin = through * np.exp(-((lengths(gap) / THIN) ** 2))
    solver = ScreenedSolver(laplacian(weights))
    smooth = solver.solve(areas[:, None] * points, areas, SCALE**2)
    thinness = solver.solve((areas * thin)[:, None], areas, (SCALE / 3) ** 2)[:, 0]
    return ((points - smooth) * normals).sum(axis=1) / SCALE, thinness
