"""The padded proxy from which a cage is cut."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from tasks.geometry.laplacian import averaging
from tasks.geometry.mesh import unit, vertex_normals
from tasks.geometry.topology import highest_in_each
from tasks.model.arrays import Floats, Ints
from tasks.model.proxy import Proxy

PADDING = 0.01  # in sqrt(area). It gives ears and tails a thickness that coarsening keeps.
SMOOTHING = 2


class Shell(NamedTuple):
    points: Floats  # [P, 3]
    normals: Floats  # [P, 3]
    peaks: Floats  # [P, 3] each proxy vertex, or what stands highest on it, such as a loose horn's tip
    vertices: Floats  # [k, 3] the input's vertices that are in a triangle
    near: Ints  # [k] the proxy vertex by each


def make_shell(proxy: Proxy, graph: sp.csr_matrix, vertices: Floats, faces: Ints) -> Shell:
    points, used = proxy.carrier @ vertices, np.flatnonzero(np.bincount(faces.ravel()))
    around = averaging(graph.sign())
    normals = vertex_normals(points, proxy.faces)
    normals = unit(normals + around @ normals)
    vertices, near = vertices[used], proxy.vertex_near(used)
    heights = np.einsum("ka,ka->k", vertices - points[near], normals[near])
    tall = np.flatnonzero(heights > PADDING / 2)
    tall = tall[highest_in_each(near[tall], heights[tall])]
    peaks = points.copy()
    peaks[near[tall]] = vertices[tall]
    padded = peaks + PADDING * normals
    for _ in range(SMOOTHING):
        # Only outward, which fills creases and keeps tips.
        pull = around @ padded - padded
        padded += 0.7 * pull * (np.einsum("pa,pa->p", pull, normals) > 0)[:, None]
    return Shell(padded, normals, peaks, vertices, near)
