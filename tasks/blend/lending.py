"""Lend one cage's deformation beyond its skeleton (a shoulder, a bulge) to the other cage."""

import numpy as np
import scipy.sparse as sp

from tasks.blend.body import Body
from tasks.geometry.laplacian import laplacian
from tasks.geometry.mesh import vertex_areas
from tasks.geometry.topology import edge_matrix, unique_edges
from tasks.model.arrays import Floats, Ints
from tasks.model.sequence import MeshSequence

SAMPLES = 6000
SMOOTHNESS = 0.02


def lending_matrices(
    bodies: tuple[Body, ...], sequences: tuple[MeshSequence, ...], faces: Ints, cage_faces: tuple[Ints, ...]
) -> tuple[Floats, ...]:
    """For each side, [C, C of the other]: from the other cage's displacements d to its own, x.

    x minimises Σ area ‖Wx - W'd‖² + smoothness Σ ‖x_i - x_j‖² over the compatible mesh and the cage's edges.
    """
    areas = [
        vertex_areas(b.rest_points(sequence), faces) for b, sequence in zip(bodies, sequences, strict=True)
    ]
    total = np.sqrt(areas[0] * areas[1]).cumsum()
    picks = np.searchsorted(total, (np.arange(SAMPLES) + 0.5) / SAMPLES * total[-1])
    vertices, counts = np.unique(picks, return_counts=True)
    rows = [sp.diags(np.sqrt(counts)) @ body.binding[vertices].matrix() for body in bodies]
    matrices = []
    for own, other, cage in zip(rows, rows[::-1], cage_faces, strict=True):
        count, edges = own.shape[1], unique_edges(cage)[0]
        stiffness = laplacian(edge_matrix(edges, np.ones(len(edges)), count)) + 1e-9 * sp.identity(count)
        system = own.T @ own + SMOOTHNESS * SAMPLES / count * stiffness
        matrices.append(np.linalg.solve(system.toarray(), (own.T @ other).toarray()))
    return tuple(matrices)
