"""Curvature-adaptive isotropic meshing of a solid, after Dunyach et al. 2013.

Each pass splits, collapses or flips a set of edges that do not touch, so that it is a few array operations.
"""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from data.sculpt import Solid
from tasks.model.arrays import Floats, Ints, Mask


def mesh_solid(solid: Solid, count: int, contrast: float, polish: int, seed: int) -> tuple[Floats, Ints]:
    """About `count` vertices, on edges up to `contrast` times as long where flat as where curved."""
    rng = np.random.default_rng(seed)
    vertices, faces = solid.surface()
    wanted, samples = _edge_lengths(solid, vertices, faces, count, contrast), KDTree(vertices)
    sizes = wanted
    while polish:
        before = len(vertices)
        for _ in range(3):
            vertices, faces, sizes = _collapse_short(vertices, faces, sizes, rng)
        if len(vertices) > 0.93 * before:
            polish -= 1
            edges = diamonds(faces)
            long = _lengths(vertices, edges) > 1.4 * sizes[edges[:, :2]].mean(1)
            vertices, faces = _split(vertices, faces, edges[long], np.full(long.sum(), 0.5))
        sizes = wanted[samples.query(vertices)[1]]
        for _ in range(2):
            faces = _flip_to_delaunay(vertices, faces, rng)
        vertices = _relax(solid, vertices, faces, sizes)
    return vertices, _flip_to_delaunay(vertices, faces, rng)


def symmetrized(solid: Solid, vertices: Floats, faces: Ints) -> tuple[Floats, Ints, Ints]:
    """The left half joined to its exact mirror image, and each vertex's twin."""
    while True:
        edges = diamonds(faces)
        edges = edges[vertices[edges[:, :2], 0].prod(1) < 0]
        if not len(edges):
            break
        start, end = vertices[edges[:, :2], 0].T
        known = len(vertices)
        vertices, faces = _split(vertices, faces, edges, start / (start - end))
        vertices[known:, 0] = 0
    used, faces = compact(faces[vertices[faces, 0].sum(1) > 0])
    vertices = vertices[used]
    left = np.flatnonzero(vertices[:, 0] > 0)
    twin = np.r_[np.arange(len(vertices)), left]
    twin[left] = len(vertices) + np.arange(len(left))
    vertices, faces = np.r_[vertices, vertices[left] * [-1, 1, 1]], np.r_[faces, twin[faces][:, ::-1]]
    on_seam = (vertices[faces, 0] == 0).any(1)
    seam = np.unique(faces[on_seam])
    for _ in range(2):  # the cut leaves slivers
        vertices[seam] = solid.project((neighbour_mean(faces) @ vertices + vertices) / 2)[seam]
    return (vertices + vertices[twin] * [-1, 1, 1]) / 2, faces, twin


def compact(faces: Ints) -> tuple[Ints, Ints]:
    """The vertices in use, and the faces numbered by their place in that list."""
    used = np.bincount(faces.ravel()) > 0
    return np.flatnonzero(used), (used.cumsum() - 1)[faces]


def adjacency(faces: Ints) -> sparse.csr_array:
    """One entry for each half-edge: symmetric on a closed, oriented mesh."""
    return sparse.csr_array((np.ones(faces.size), (faces.ravel(), faces[:, [1, 2, 0]].ravel())))


def neighbour_mean(faces: Ints) -> sparse.csr_array:
    links = adjacency(faces)
    return sparse.diags_array(1 / links.sum(1)) @ links


def area_vectors(vertices: Floats, faces: Ints) -> Floats:
    a, b, c = vertices[faces.T]
    return np.cross(b - a, c - a) / 2


def _edge_lengths(solid: Solid, vertices: Floats, faces: Ints, count: int, contrast: float) -> Floats:
    links, mean, normals = adjacency(faces), neighbour_mean(faces), solid.normals(vertices)
    start, end = links.nonzero()
    spans = np.linalg.norm(vertices[start] - vertices[end], axis=1)
    turns = np.linalg.norm(normals[start] - normals[end], axis=1) / (spans + solid.cell / 4)
    curvature = mean @ (mean @ np.maximum.reduceat(turns, links.indptr[:-1]))
    sizes = (curvature + 1e-6) ** -0.7
    sizes = np.clip(sizes / np.quantile(sizes, 0.75), 1 / contrast, 1)
    areas = np.linalg.norm(area_vectors(vertices, faces), axis=1)
    for _ in range(12):  # meet the count, and let sizes grow only gradually
        sizes *= np.sqrt((areas / sizes[faces[:, 0]] ** 2).sum() / (np.sqrt(0.75) * count))
        sizes = np.minimum(sizes, np.minimum.reduceat(sizes[end] + 0.3 * spans, links.indptr[:-1]))
    return sizes


def diamonds(faces: Ints) -> Ints:
    """[edges, 6]: the ends a and b, the apexes c and d, and the numbers of the faces abc and bad."""
    start, end, apex = faces.ravel(), faces[:, [1, 2, 0]].ravel(), faces[:, [2, 0, 1]].ravel()
    keys = 2 * (np.minimum(start, end) * faces.size + np.maximum(start, end)) + (start > end)
    one, other = np.argsort(keys).reshape(-1, 2).T
    return np.column_stack([start[one], end[one], apex[one], apex[other], one // 3, other // 3])


def _lengths(vertices: Floats, edges: Ints) -> Floats:
    return np.linalg.norm(vertices[edges[:, 0]] - vertices[edges[:, 1]], axis=1)


def winners(claims: Ints, rank: Ints, links: sparse.csr_array | None = None) -> Mask:
    """The rows that rank first on everything they claim, and on its neighbours under `links`."""
    best = np.full(claims.max(initial=0) + 1 if links is None else links.shape[0], len(rank))
    np.minimum.at(best, claims.ravel(), rank.repeat(claims.shape[1]))
    if links is not None:
        best = np.minimum(best, np.minimum.reduceat(best[links.indices], links.indptr[:-1]))
    return (best[claims] == rank[:, None]).all(1)


def _split(vertices: Floats, faces: Ints, edges: Ints, fractions: Floats) -> tuple[Floats, Ints]:
    chosen = winners(edges[:, 4:], np.arange(len(edges)))
    a, b, c, d = edges[chosen, :4].T
    new = len(vertices) + np.arange(len(a))
    points = vertices[a] + fractions[chosen, None] * (vertices[b] - vertices[a])
    quarters = np.hstack([[a, new, c], [new, b, c], [b, new, d], [new, a, d]]).T
    return np.r_[vertices, points], np.r_[np.delete(faces, edges[chosen, 4:].ravel(), 0), quarters]


def _collapse_short(
    vertices: Floats, faces: Ints, sizes: Floats, rng: np.random.Generator
) -> tuple[Floats, Ints, Floats]:
    edges, links = diamonds(faces), adjacency(faces)
    shortness = _lengths(vertices, edges) / sizes[edges[:, :2]].mean(1)
    edges, shortness = edges[shortness < 0.72, :2], shortness[shortness < 0.72]
    rank = np.argsort(np.argsort(shortness * rng.uniform(1, 2, len(edges))))
    a, b = edges[winners(edges, rank, links)].T
    keeps_topology = (links[a] * links[b]).sum(1) == 2
    a, b = a[keeps_topology], b[keeps_topology]
    vertices, merged = vertices.copy(), np.arange(len(vertices))
    vertices[a], merged[b] = (vertices[a] + vertices[b]) / 2, a
    faces = merged[faces]
    used, faces = compact(faces[(faces != faces[:, [1, 2, 0]]).all(1)])
    return vertices[used], faces, sizes[used]


def _flip_to_delaunay(vertices: Floats, faces: Ints, rng: np.random.Generator) -> Ints:
    edges = diamonds(faces)
    arms = vertices[edges[:, None, :2]] - vertices[edges[:, 2:4, None]]
    arms /= np.linalg.norm(arms, axis=-1, keepdims=True) + 1e-12
    # Two angles add up to more than a half turn when their cosines add up to less than 0.
    edges = edges[np.einsum("eak,eak->e", arms[:, :, 0], arms[:, :, 1]) < -1e-3]
    if len(edges):
        edges = edges[adjacency(faces)[edges[:, 2], edges[:, 3]] == 0]
    a, b, c, d, one, other = edges[winners(edges[:, :4], rng.permutation(len(edges)))].T
    faces = faces.copy()
    faces[one], faces[other] = np.column_stack([a, d, c]), np.column_stack([b, c, d])
    return faces


def _relax(solid: Solid, vertices: Floats, faces: Ints, sizes: Floats) -> Floats:
    """Slide each vertex to the centre of its triangles, weighted by their area over the wanted area."""
    mass = np.linalg.norm(area_vectors(vertices, faces), axis=1) / sizes[faces].mean(1) ** 2 + 1e-12
    around = sparse.csr_array((mass.repeat(3), (faces.ravel(), np.arange(faces.size) // 3)))
    step = around @ vertices[faces].mean(1) / around.sum(1)[:, None] - vertices
    normals = solid.normals(vertices)
    return solid.project(vertices + step - normals * (step * normals).sum(1, keepdims=True))
