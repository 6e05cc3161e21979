"""What happens to meshes in the wild. Each function takes a MeshSequence or a Creature, and returns a
Creature, so that they can be nested. Sizes are in units of sqrt(surface area).
"""

import numpy as np
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from data.remesh import area_vectors, compact
from tests.creatures.bodies import tube_faces
from tests.creatures.creature import as_creature, rebuilt, unpack
from tests.creatures.resample import edge_matrix, edges_of


def moved(body, seed=0, *, heading=None, scale=None, shift=None):
    """Turned about Y by `heading` degrees, scaled, then shifted. What is not given is random."""
    vertices, faces = unpack(body)
    rng = np.random.default_rng(seed)
    heading = rng.uniform(0, 360) if heading is None else heading
    scale = 10 ** rng.uniform(-2, 2) if scale is None else scale
    shift = rng.normal(size=3) * scale * np.ptp(vertices[0], axis=0).max() if shift is None else shift
    turn = Rotation.from_euler("y", heading, degrees=True).as_matrix()
    return rebuilt(body, scale * vertices @ turn.T + shift, faces)


def z_up(body):
    """As Blender has it: up is +Z, and what faced +Z faces -Y."""
    vertices, faces = unpack(body)
    return rebuilt(body, vertices[..., [0, 2, 1]] * [1, -1, 1], faces)


def shuffled(body, seed=0):
    vertices, faces = unpack(body)
    rng = np.random.default_rng(seed)
    order = rng.permutation(vertices.shape[1])
    return rebuilt(body, vertices[:, order], rng.permutation(np.argsort(order)[faces]), order)


def inverted(body):
    return mixed_winding(body, share=1)


def mixed_winding(body, seed=0, share=0.5):
    vertices, faces = unpack(body)
    flip = np.random.default_rng(seed).random((len(faces), 1)) < share
    return rebuilt(body, vertices, np.where(flip, faces[:, ::-1], faces))


def with_holes(body, seed=0, count=5, radius=0.025):
    mesh = _Mesh(body, seed)
    distance = mesh.distance(mesh.roomy_vertices(count))
    used, faces = compact(mesh.faces[distance[mesh.faces].min(1) > radius * mesh.size])
    return rebuilt(body, mesh.vertices[:, used], faces, used)


def with_handle(body, seed=0, span=0.08):
    """Two triangles are replaced by an arched tube between them, which adds 1 to the genus."""
    mesh = _Mesh(body, seed)
    [anchor] = mesh.roomy_vertices(1)
    first = np.flatnonzero((mesh.faces == anchor).any(1))[0]
    distance = mesh.distance(mesh.faces[first])[mesh.faces].min(1)
    facing = mesh.normals[mesh.faces].mean(1) @ mesh.normals[anchor]
    second = np.where(distance > 0, abs(distance / (span * mesh.size) - 1) - facing, np.inf).argmin()
    start, end = mesh.faces[first], mesh.faces[second, ::-1]
    near, far = mesh.points[start].mean(0), mesh.points[end].mean(0)
    axis = np.cross(mesh.normals[anchor], far - near)
    half_turn, middle = np.pi * axis / np.linalg.norm(axis), (near + far) / 2
    opposite = Rotation.from_rotvec(-half_turn).apply(mesh.points[end] - middle)
    own = mesh.points[start] - middle
    roll = min(range(3), key=lambda k: np.linalg.norm(np.roll(opposite, k, 0) - own))
    rings = [
        middle + Rotation.from_rotvec(t * half_turn).apply((1 - t) * own + t * np.roll(opposite, roll, 0))
        for t in np.arange(1, 8) / 8
    ]
    grid = np.vstack([start, len(mesh.points) + np.arange(21).reshape(7, 3), np.roll(end, roll)])
    vertices = np.concatenate([mesh.vertices, mesh.riding(np.vstack(rings), np.r_[start, end])], 1)
    return rebuilt(body, vertices, np.r_[np.delete(mesh.faces, [first, second], 0), tube_faces(grid)])


def with_fins(body, seed=0, count=10):
    """A third triangle stands on each of `count` edges."""
    mesh = _Mesh(body, seed)
    edges = mesh.rng.choice(edges_of(mesh.faces)[0], count, replace=False)
    peaks = mesh.points[edges].mean(1) + 0.02 * mesh.size * mesh.normals[edges[:, 0]]
    peaks = [mesh.riding(peak[None], mesh.around(edge)) for peak, edge in zip(peaks, edges, strict=True)]
    fins = np.c_[edges, len(mesh.points) + np.arange(count)]
    return rebuilt(body, np.concatenate([mesh.vertices, *peaks], 1), np.r_[mesh.faces, fins])


def with_slivers(body, seed=0, count=60):
    """Triangles are split at a point next to a corner, next to a side, or on a side."""
    vertices, faces = unpack(body)
    chosen = np.random.default_rng(seed).choice(len(faces), count, replace=False)
    bary = np.resize([[1 - 2e-4, 1e-4, 1e-4], [0.5, 0.5 - 1e-5, 1e-5], [0.5, 0.5, 0]], (count, 3))
    points = np.einsum("ck,tckx->tcx", bary, vertices[:, faces[chosen]])
    new = vertices.shape[1] + np.arange(count)
    thirds = [np.c_[faces[chosen, k], faces[chosen, (k + 1) % 3], new] for k in range(3)]
    return rebuilt(
        body, np.concatenate([vertices, points], 1), np.vstack([np.delete(faces, chosen, 0), *thirds])
    )


def with_unused_vertices(body, seed=0, count=20):
    """Stray points, many far outside the body, are numbered in among its vertices."""
    vertices, faces = unpack(body)
    rng = np.random.default_rng(seed)
    strays = rng.normal(vertices[0].mean(0), np.ptp(vertices[0], axis=0).max(), (count, 3))
    places = np.r_[0, rng.integers(vertices.shape[1], size=count - 1)]
    source = np.insert(np.arange(vertices.shape[1]), places, -1)
    return rebuilt(body, np.insert(vertices, places, strays, 1), np.flatnonzero(source >= 0)[faces], source)


def with_shells(body, seed=0, *, eyes=2, horns=2, plates=4):
    """Closed loose shells of 40 vertices each: sunken eyes, rooted horns and hovering armour plates.

    Eyes and horns sit near the tip named head, or without one near the highest vertex.
    """
    mesh = _Mesh(body, seed)
    head = as_creature(body).tips.get("head", mesh.faces.flat[mesh.points[mesh.faces, 1].argmax()])
    from_head = mesh.distance(head) / mesh.size
    height, turn = np.linspace(-0.98, 0.98, 40), np.pi * (3 - 5**0.5) * np.arange(40)
    ball = np.c_[np.sqrt(1 - height**2)[:, None] * np.c_[np.cos(turn), np.sin(turn)], height]
    horn = np.c_[ball[:, :2] * 0.009 * (1.2 - height[:, None]), 0.04 * height + 0.025]
    kinds = [
        (0.012 * ball, mesh.spread(np.argsort(abs(from_head - 0.09))[:20], eyes)),
        (horn, mesh.spread(np.argsort(abs(from_head - 0.13) - 0.03 * mesh.normals[:, 1])[:12], horns)),
        (ball * [0.05, 0.04, 0.005] + [0, 0, 0.008], mesh.roomy_vertices(plates)),
    ]
    parts = [(mesh.vertices, mesh.faces)]
    for shape, anchors in kinds:
        for anchor in anchors:
            upright, _ = Rotation.align_vectors(mesh.normals[anchor], [0, 0, 1])
            points = mesh.points[anchor] + mesh.size * upright.apply(shape)
            parts.append((mesh.riding(points, mesh.around(anchor)), _hull(ball)))
    return rebuilt(body, *_joined(parts))


def in_patches(body, seed=0, count=40, gap=0.2):
    """Cut into open patches, whose rims draw back by about `gap` of an edge."""
    mesh = _Mesh(body, seed)
    patches = mesh.patches(count)
    shared = np.bincount(np.concatenate([np.unique(patch) for patch in patches])) > 1
    parts, sources = [], []
    for used, faces in map(compact, patches):
        vertices = mesh.vertices[:, used]
        inward = np.zeros_like(vertices)
        np.add.at(
            inward, (slice(None), faces), vertices[:, faces].mean(2, keepdims=True) - vertices[:, faces]
        )
        parts.append((vertices + inward * (gap * shared[used] / np.bincount(faces.ravel()))[:, None], faces))
        sources.append(used)
    return rebuilt(body, *_joined(parts), np.concatenate(sources))


def in_solid_parts(body, seed=0, count=30):
    """A robot: closed, convex, rigid parts that overlap. Its markers are exact in frame 0 only."""
    mesh = _Mesh(body, seed)
    parts, sources = [], []
    for patch in mesh.patches(count):
        support = mesh.around(patch)
        inner = support[:: len(support) // 30 + 1]
        depth = 1.1 * mesh.thickness(inner)[:, None]
        points = np.r_[mesh.points[support], mesh.points[inner] - depth * mesh.normals[inner]]
        used, faces = compact(_hull(points))
        parts.append((mesh.riding(points[used], support), faces))
        sources.append(np.r_[support, np.full(len(inner), -1)][used])
    return rebuilt(body, *_joined(parts), np.concatenate(sources))


class _Mesh:
    """Measurements on frame 0, which should be wound consistently: mix the winding last."""

    def __init__(self, body, seed):
        self.vertices, self.faces = unpack(body)
        self.points, self.rng = self.vertices[0].astype(float), np.random.default_rng(seed)
        self.used, (edges, _) = np.unique(self.faces), edges_of(self.faces)
        lengths = np.linalg.norm(np.subtract(*self.points[edges.T]), axis=1)
        self.graph = edge_matrix(edges, lengths, len(self.points))
        areas = area_vectors(self.points, self.faces)
        self.size = np.sqrt(np.linalg.norm(areas, axis=1).sum())
        outward = np.sign((areas * (self.points[self.faces[:, 0]] - self.points[self.used].mean(0))).sum())
        self.normals = np.zeros_like(self.points)
        np.add.at(self.normals, self.faces, outward * areas[:, None])
        self.normals /= np.linalg.norm(self.normals, axis=1, keepdims=True) + 1e-30

    def distance(self, sources):
        return dijkstra(self.graph, indices=sources, min_only=True)

    def around(self, vertices):
        return np.unique(self.faces[np.isin(self.faces, vertices).any(1)])

    def thickness(self, vertices):
        """The radius of the largest ball inside the body that touches each of the vertices."""
        chords = self.points[vertices, None] - self.points[self.used[:: len(self.used) // 3000 + 1]]
        depth, squared = np.einsum("vpk,vk->vp", chords, self.normals[vertices]), (chords**2).sum(2)
        across = depth > 0.5 * np.sqrt(squared)
        return np.where(across, squared / (2 * depth + 1e-30), 0.15 * self.size).min(1)

    def spread(self, candidates, count):
        """Farthest-point samples."""
        chosen = [self.rng.choice(candidates)]
        while len(chosen) < count:
            chosen.append(candidates[self.distance(chosen)[candidates].argmax()])
        return chosen[:count]

    def roomy_vertices(self, count):
        """Far apart on the thicker parts, where damage severs no limb."""
        areas = np.linalg.norm(area_vectors(self.points, self.faces), axis=1)
        candidates = self.rng.choice(self.faces[:, 0], 200, p=areas / areas.sum())
        return self.spread(candidates[np.argsort(self.thickness(candidates))[130:]], count)

    def patches(self, count):
        """The faces of each geodesic Voronoi cell."""
        seeds = self.spread(self.used, count)
        cells = dijkstra(self.graph, indices=seeds, min_only=True, return_predecessors=True)[2]
        labels = np.sort(cells[self.faces])[:, 1]
        return [self.faces[labels == label] for label in np.unique(labels)]

    def riding(self, points, support):
        """`points` in every frame, moved rigidly with the vertices `support`."""
        centres = self.vertices[:, support].mean(1, keepdims=True, dtype=float)
        offsets = self.vertices[:, support] - centres
        left, _, right = np.linalg.svd(offsets[0].T @ offsets)
        left[..., 2] *= np.linalg.det(left @ right)[:, None]
        return (points - centres[0]) @ left @ right + centres


def _hull(points):
    hull = ConvexHull(points)
    outward = (area_vectors(points, hull.simplices) * hull.equations[:, :3]).sum(1, keepdims=True) > 0
    return np.where(outward, hull.simplices, hull.simplices[:, ::-1])


def _joined(parts):
    vertices, faces = zip(*parts, strict=True)
    starts = np.cumsum([0, *(part.shape[1] for part in vertices[:-1])])
    return np.concatenate(vertices, 1), np.vstack(
        [part + start for part, start in zip(faces, starts, strict=True)]
    )
