"""Spread values from a few points of a mesh smoothly over it."""

import numpy as np
import qdldl
import scipy.sparse as sp

from tasks.geometry.laplacian import cotangent_weights, laplacian
from tasks.geometry.mesh import lengths, vertex_areas
from tasks.geometry.topology import weighted_rows
from tasks.model.arrays import Floats, Ints
from tasks.model.surface import SurfacePoints

FIRMNESS = 200.0  # a lone point keeps all but one part in so many of its value
LEAST_REACH = 0.02  # in sqrt(area): about an edge of a proxy


def reach_for(moves: Floats) -> float:
    """One over which these moves [k, 3] fade without folding anything."""
    return max(float(lengths(moves).max()), LEAST_REACH)


class Spline:
    """Minimises ‖(1 - reach² Δ) x‖² with x held at some points, so that it fades over a few times `reach`.

    A harmonic field has a spike at each point, which would fold a map that it moves. This one is level there.
    """

    def __init__(self, points: Floats, faces: Ints, where: SurfacePoints, reach: float) -> None:
        areas = vertex_areas(points, faces)
        areas += 0.05 * areas.mean()
        screened = reach**2 * laplacian(cotangent_weights(points, faces)) + sp.diags(areas)
        mix = weighted_rows(faces[where.face], where.bary, len(points))
        self._load = FIRMNESS * 4 * np.pi * reach**2 * mix.T
        self._factor = qdldl.Solver(
            sp.csc_matrix(screened @ sp.diags(1 / areas) @ screened + self._load @ mix)
        )

    def through(self, values: Floats) -> Floats:
        """[n, d] from the values [k, d] at the points."""
        return np.stack([self._factor.solve(self._load @ column) for column in values.T], axis=1)
