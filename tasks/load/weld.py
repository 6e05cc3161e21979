"""Joining the vertices that coincide in every frame."""

import numpy as np
from scipy.spatial import cKDTree

from tasks.geometry.topology import components
from tasks.model.arrays import Floats, Ints

TOLERANCE = 1e-6  # of the diagonal: float32 rounding, and no more
NEIGHBOURS = 4


def weld(vertices: Floats) -> tuple[Floats, Ints]:
    """The distinct vertices [T, k, 3] in order of first appearance, and each old vertex's new number."""
    frames, count, _ = vertices.shape
    tolerance = TOLERANCE * float(np.linalg.norm(np.ptp(vertices[0].astype(float), axis=0)))
    # A random mean over time keeps coincident paths together, and parts those that only touch in some frames.
    mix = np.random.default_rng(0).dirichlet(np.full(frames, 10))
    signature = np.zeros((count, 3))
    for weight, points in zip(mix, vertices, strict=True):
        signature += weight * points.astype(float)
    _, first, copy_of = np.unique(signature.view("V24").ravel(), return_index=True, return_inverse=True)
    distinct = signature[first]
    gaps, near = cKDTree(distinct, balanced_tree=False).query(
        distinct, NEIGHBOURS, distance_upper_bound=tolerance
    )
    row, column = np.nonzero(np.isfinite(gaps[:, 1:]))
    one, other = (
        np.append(np.arange(count), first[row]),
        np.append(first[copy_of], first[near[row, column + 1]]),
    )
    one, other = one[one != other], other[one != other]
    for points in vertices:
        apart = points.take(one, 0) - points.take(other, 0)
        together = np.einsum("ij,ij->i", apart, apart) <= tolerance**2
        if not together.all():
            one, other = one[together], other[together]
    if len(one) == 0:
        return vertices, np.arange(count)
    _, first, label = np.unique(components(count, one, other), return_index=True, return_inverse=True)
    kept = np.sort(first)
    return vertices.take(kept, axis=1), np.searchsorted(kept, first)[label]
