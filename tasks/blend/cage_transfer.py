"""Lend one cage's deformation beyond its skeleton (a shoulder, a bulge) to the other cage."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from tasks.blend.body import Body
from tasks.geometry.laplacian import laplacian
from tasks.geometry.mesh import face_areas, lengths
from tasks.geometry.sampling import smoothstep
from tasks.geometry.topology import edge_matrix, unique_edges
from tasks.model.arrays import Floats, Ints
from tasks.model.sequence import MeshSequence

SAMPLES = 6000
SMOOTHNESS = 0.003
ALIKE, UNLIKE = 0.08, 0.14  # the mean strain of edges from one rest pose to the other


@dataclass(frozen=True, eq=False)
class CageTransfer:
    matrices: tuple[Floats, ...]  # for each side, [C, C of the other]: the other's displacements to its own
    likeness: float  # 1 for two meshes of one character, whose fine deformation is lent too; 0 for strangers


def link(
    bodies: tuple[Body, ...], sequences: tuple[MeshSequence, ...], faces: Ints, cage_faces: tuple[Ints, ...]
) -> CageTransfer:
    """From the other cage's displacements d, a cage takes the x that minimises
    Σ area ‖Wx - W'd‖² + smoothness Σ ‖x_i - x_j‖², over the compatible mesh and the cage's edges.
    """
    rests = [body.rest_points(sequence) for body, sequence in zip(bodies, sequences, strict=True)]
    areas = [face_areas(points, faces) for points in rests]
    total = np.sqrt(areas[0] * areas[1]).cumsum()
    picks = faces[np.searchsorted(total, (np.arange(SAMPLES) + 0.5) / SAMPLES * total[-1])]
    sides = [lengths(points[picks] - points[np.roll(picks, 1, axis=1)]) + 1e-30 for points in rests]
    strain = np.abs(np.log(sides[0] / sides[1])).mean()
    vertices, counts = np.unique(picks[np.arange(SAMPLES), np.arange(SAMPLES) % 3], return_counts=True)
    rows = [sp.diags(np.sqrt(counts)) @ body.binding[vertices].matrix() for body in bodies]
    matrices = []
    for own, other, cage in zip(rows, rows[::-1], cage_faces, strict=True):
        count, edges = own.shape[1], unique_edges(cage)[0]
        stiffness = laplacian(edge_matrix(edges, np.ones(len(edges)), count)) + 1e-9 * sp.identity(count)
        system = own.T @ own + SMOOTHNESS * SAMPLES / count * stiffness
        matrices.append(np.linalg.solve(system.toarray(), (own.T @ other).toarray()))
    return CageTransfer(tuple(matrices), float(smoothstep((UNLIKE - strain) / (UNLIKE - ALIKE))))
