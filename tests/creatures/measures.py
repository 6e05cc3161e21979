"""Checks on meshes that share no code with the product."""

import igl
import numpy as np
from scipy.sparse.csgraph import connected_components

from data.remesh import area_vectors, compact
from tests.creatures.resample import edge_matrix, edges_of

SPHERE = {"closed": True, "manifold": True, "oriented": True, "shells": 1, "euler": 2}


def topology(faces):
    _, sharing = edges_of(faces)
    half_edges = faces.astype(np.int64) * (int(faces.max()) + 1) + faces[:, [1, 2, 0]]
    return {
        "closed": bool(sharing.min() > 1),
        "manifold": bool(sharing.max() <= 2),
        "oriented": len(np.unique(half_edges)) == faces.size,
        "shells": shells(faces),
        "euler": euler_number(faces),
    }


def shells(faces):
    used, faces = compact(faces)
    edges, _ = edges_of(faces)
    return connected_components(edge_matrix(edges, np.ones(len(edges)), len(used)))[0]


def euler_number(faces):
    return len(np.unique(faces)) - len(edges_of(faces)[0]) + len(faces)


def volume(vertices, faces):
    return float((area_vectors(vertices, faces) * vertices[faces[:, 0]]).sum() / 3)


def distance_to(sequence, frame, points):
    surface = sequence.vertices[frame].astype(float), sequence.faces.astype(np.int64)
    return np.sqrt(igl.point_mesh_squared_distance(points.astype(float), *surface)[0])
