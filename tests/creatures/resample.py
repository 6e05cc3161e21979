"""Other connectivity for the same animated surface. Holes and non-manifold edges are allowed, and stay.

Each function takes a MeshSequence or a Creature, and returns a Creature.
"""

import numpy as np
from scipy import sparse

from data.remesh import area_vectors, compact, winners
from tests.creatures.creature import as_creature, rebuilt, unpack


def subdivided(body, count=400_000):
    """Exactly `count` vertices, by halving the longest edges."""
    vertices, faces = unpack(body)
    while vertices.shape[1] < count:
        edges, _ = edges_of(faces)
        longest = np.argsort(-_lengths(vertices[0], edges))[: count - vertices.shape[1]]
        vertices, faces = _split(vertices, faces, edges[longest], 0.5)
    return rebuilt(body, vertices, faces)


def decimated(body, count=300, seed=0):
    """`count` of the vertices, tips included."""
    vertices, faces = unpack(body)
    tips = list(as_creature(body).tips.values())
    scale, rng = np.ones(vertices.shape[1]), np.random.default_rng(seed)
    used, faces = _collapse(vertices[0], faces, count, tips, scale, rng)
    return rebuilt(body, vertices[:, used], faces, used)


def remeshed(body, seed=0, ratio=0.9, markers=100):
    """Unrelated connectivity and order, on `ratio` times as many vertices, all on the surface in every frame.

    The tips and `markers` random vertices are kept, so the result's `markers` are exact pairs.
    """
    rng = np.random.default_rng(seed)
    vertices, faces = unpack(body)
    known, in_use = vertices.shape[1], np.unique(faces)
    kept = np.r_[rng.permutation(in_use)[:markers], list(as_creature(body).tips.values())].astype(int)
    edges, sharing = edges_of(faces)
    edges = edges[~np.isin(edges, edges[sharing > 2]).any(1)]  # splitting doubled faces would weld them
    spacing = np.bincount(edges.ravel(), _lengths(vertices[0], edges).repeat(2), known)
    spacing /= np.bincount(edges.ravel(), minlength=known).clip(1)
    spacing = np.r_[spacing, spacing[edges].mean(1)] + 1e-30
    vertices, faces = _split(vertices, faces, edges, rng.uniform(0.35, 0.65, (len(edges), 1)))

    spacing[:known] *= 3  # the old vertices go first
    used, faces = _collapse(vertices[0], faces, int(ratio * len(in_use)), kept, spacing, rng)
    order = rng.permutation(len(used))
    used, faces = used[order], rng.permutation(np.argsort(order)[faces])
    return rebuilt(body, vertices[:, used], faces, np.where(np.isin(used, kept), used, -1))


def edges_of(faces):
    """The edges [e, 2], lower vertex first, and how many faces meet at each."""
    following, size = faces[:, [1, 2, 0]].astype(np.int64), int(faces.max()) + 1
    keys, counts = np.unique(
        np.minimum(faces, following) * size + np.maximum(faces, following), return_counts=True
    )
    return np.column_stack(np.divmod(keys, size)), counts


def edge_matrix(edges, values, size):
    return sparse.csr_array((np.r_[values, values], np.r_[edges, edges[:, ::-1]].T), shape=(size, size))


def _lengths(points, edges):
    return np.linalg.norm(points[edges[..., 0]] - points[edges[..., 1]], axis=-1)


def _roundness(points, faces):
    """1 for an equilateral triangle, 0 for one without area."""
    squares = ((points[faces] - points[faces[:, [1, 2, 0]]]) ** 2).sum((1, 2))
    return 48**0.5 * np.linalg.norm(area_vectors(points, faces), axis=1) / (squares + 1e-30)


def _split(vertices, faces, edges, fractions):
    start, end = vertices[:, edges[:, 0]], vertices[:, edges[:, 1]]
    middles = edge_matrix(edges, vertices.shape[1] + np.arange(len(edges)), vertices.shape[1] + len(edges))
    vertices = np.concatenate([vertices, start + np.float32(fractions) * (end - start)], 1)
    for _ in range(3):  # each pass bisects every face on its longest marked side
        sides = np.stack([faces, faces[:, [1, 2, 0]]], -1)
        middle = middles[sides[..., 0].ravel(), sides[..., 1].ravel()].reshape(-1, 3)
        cut = middle.any(1)
        side = np.where(middle[cut] > 0, _lengths(vertices[0], sides[cut]), -1).argmax(1)
        (a, b, c), new = (faces[cut, (side + k) % 3] for k in range(3)), middle[cut, side]
        faces = np.r_[faces[~cut], np.c_[a, new, c], np.c_[new, b, c]]
    return vertices, faces


def _collapse(points, faces, count, locked, scale, rng):
    """Merge vertices into neighbours, keeping the topology and turning no face over.

    The order is by quadric error (Garland and Heckbert 1997) and length, both against each vertex's `scale`.
    """
    points = points - points.mean(0, dtype=float)
    normals = area_vectors(points, faces)
    planes = np.c_[normals, -(normals * points[faces[:, 0]]).sum(1)]
    planes /= np.sqrt(np.linalg.norm(normals, axis=1, keepdims=True)) + 1e-30
    quadrics, homogeneous = np.zeros((len(points), 4, 4)), np.c_[points, np.ones(len(points))]
    np.add.at(quadrics, faces, (planes[:, :, None] * planes[:, None])[:, None])

    def cost(edges):
        to = homogeneous[edges[:, 1]]
        error = np.einsum("ei,eij,ej->e", to, quadrics[edges[:, 0]], to)
        return np.sqrt(abs(error) + 0.003 * _lengths(points, edges) ** 4) / scale[edges[:, 0]] ** 2

    size, refused = len(points), np.empty(0, int)
    for attempt in range(1000):
        excess = np.count_nonzero(np.bincount(faces.ravel())) - count
        if excess <= 0:
            return compact(faces)
        edges, sharing = edges_of(faces)
        links = edge_matrix(edges, np.ones(len(edges)), size)
        degree = np.diff(links.indptr)
        fixed, rim = np.zeros((2, size), bool)
        fixed[locked] = fixed[edges[sharing > 2]] = rim[edges[sharing == 1]] = True
        edges, sharing = np.r_[edges, edges[:, ::-1]], np.r_[sharing, sharing]
        refused = refused if attempt % 100 else refused[:0]  # their surroundings have changed since
        free = ~fixed[edges[:, 0]] & (rim[edges[:, 0]] == (sharing == 1)) & (degree[edges].sum(1) > 6)
        free &= ~np.isin(edges @ [size, 1], refused)
        edges, sharing = edges[free], sharing[free]
        # Costs in coarse bands, with ties broken by chance, let many collapses win in one pass.
        band = np.floor(np.log2(cost(edges).clip(1e-300)) + rng.random())
        order = np.argsort(band + rng.random(len(edges)))[: len(edges) // 2 + 1]
        edges, sharing = edges[order], sharing[order]
        chosen = winners(edges, np.arange(len(edges)), links + sparse.eye_array(size))
        (gone, stays), sharing = edges[chosen].T, sharing[chosen]

        merged = np.arange(size)
        merged[gone] = stays
        moved = merged[faces]
        changed = (moved != faces).any(1) & (moved != moved[:, [1, 2, 0]]).all(1)
        before, after = area_vectors(points, faces[changed]), area_vectors(points, moved[changed])
        turned = (before * after).sum(1) < 0.5 * np.linalg.norm([before, after], axis=2).prod(0)
        thinnest = np.minimum(0.3, 0.7 * _roundness(points, faces[changed]))
        spoilt = turned | (_roundness(points, moved[changed]) < thinnest)
        bad = np.isin(gone, faces[changed][spoilt]) | ((links[gone] * links[stays]).sum(1) != sharing)
        refused = np.r_[refused, gone[bad] * size + stays[bad]]
        merged[gone] = gone
        gone, stays = gone[~bad][:excess], stays[~bad][:excess]
        merged[gone] = stays
        quadrics[stays] += quadrics[gone]
        faces = merged[faces]
        faces = faces[(faces != faces[:, [1, 2, 0]]).all(1)]
    raise ValueError(f"This mesh cannot keep its shape and topology on {count} vertices.")
