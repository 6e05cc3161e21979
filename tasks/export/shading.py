"""A layer's normals in any frame, with the hard edges and authored normals of its input.

A smoothing group's normal is the sum of its triangles' normals, by area. What the artist's normals differ
from that by is kept in each triangle's own axes, so that it turns with the triangle.
"""

import numpy as np

from tasks.export.clip import Layer, Parents
from tasks.export.corners import distinct_rows
from tasks.geometry.kernel import kernel, plain
from tasks.geometry.mesh import area_normals, diagonal, lengths, sum_by, unit
from tasks.geometry.vector import area_vector, cross, dot, minus, normalized, row
from tasks.model.appearance import FLAT, Shading
from tasks.model.arrays import Floats, Ints

STEPS = 3 * 2**14  # of a barycentric coordinate; halves and thirds are whole steps
COINCIDENT = 1e-5  # of the diagonal
NO_DEVIATION = np.empty((0, 3, 3), np.float32)


class Normals:
    """`at(frame)[groups]` are the normals at the corners of the layer's triangles."""

    def __init__(self, layer: Layer, vertices: Floats) -> None:
        self.layer, self.vertices, parents = layer, vertices, layer.parents
        self.faces = plain(parents.faces if parents else layer.faces, np.int64)
        shading = parents.shading if parents else layer.look.shading
        self._groups = _number_groups(self.faces, shading)
        self._deviation = _deviation(self._groups, shading)
        self.is_flat = not parents and shading is not None and bool((shading.groups == FLAT).all())
        self.welded, self.groups = layer.faces, self._groups
        if parents:
            self.welded = _welded(layer, parents, vertices)
            self.groups = _subdivided_groups(self.welded, parents, self._groups)
        self.count = int(self.groups.max()) + 1
        self.is_per_vertex = self.groups is self.faces and self.count == vertices.shape[1]

    def at(self, frame: int, likeness: float | None = None) -> Floats:
        """[count, 3] float32, unit. The `likeness` to the input is by default that of the frame."""
        points, parents = plain(self.vertices[frame], np.float32), self.layer.parents
        normals = _directions(_sums(points, self.faces, self._groups, self._deviation))
        if not parents:
            return normals
        coarse = self.faces, normals[self._groups], plain(parents.parent, np.int64)
        fine = plain(self.layer.faces, np.int64), self.groups, plain(parents.bary, np.float32)
        likeness = float(parents.likeness[frame] if likeness is None else likeness)
        return _directions(_subdivided_sums(points, *coarse, *fine, likeness))

    def of_vertices(self, frame: int) -> Floats:
        """[N, 3] with no hard edges, and zero for the vertices of other layers."""
        count, faces = self.vertices.shape[1], self.layer.faces
        if self.is_per_vertex:
            return self.at(frame)
        sums = sum_by(self.welded.ravel(), self.at(frame)[self.groups.ravel()], count)
        normals = np.zeros((count, 3), np.float32)
        normals[faces] = _directions(sums)[self.welded]
        return normals


def _number_groups(faces: Ints, shading: Shading | None) -> Ints:
    """Each corner's normal. With no hard edge, they are numbered as the vertices are."""
    if shading is None:
        return faces
    stated = shading.groups.ravel()
    alone = np.where(stated == FLAT, np.arange(faces.size), -1)
    first, groups = distinct_rows(np.column_stack([faces.ravel(), stated, alone]))
    return groups.reshape(-1, 3) if (np.diff(faces.ravel()[first]) == 0).any() else faces


def _deviation(groups: Ints, shading: Shading | None) -> Floats:
    """[m, 3, 3] from the mean normal of each corner's group to its authored one, in its triangle's axes."""
    if shading is None or shading.normals is None or shading.rest is None:
        return NO_DEVIATION
    rest = np.nan_to_num(shading.rest.astype(float))
    vectors = area_normals(rest.reshape(-1, 3), np.arange(groups.size).reshape(-1, 3))
    sums = sum_by(groups, np.column_stack([vectors, lengths(vectors)]), groups.max() + 1)[groups]
    mean = sums[..., :3] / sums[..., 3:].clip(1e-300)
    # Where a group's triangles face opposite ways their mean is short, and must not decide the direction.
    deviation = shading.normals * lengths(mean).clip(0.5)[..., None] - mean
    deviation[~shading.normals.any(axis=2)] = 0
    tangent, normal = unit(rest[:, 1] - rest[:, 0]), unit(vectors)
    return plain(deviation @ np.stack([tangent, np.cross(normal, tangent), normal], axis=2), np.float32)


def _welded(layer: Layer, parents: Parents, vertices: Floats) -> Ints:
    """The layer's triangles, with one vertex for all that are one point of the input and stay together."""
    used, corner = np.unique(layer.faces, return_index=True)
    steps = np.rint(STEPS * parents.bary.reshape(-1, 3)[corner]).astype(np.int64)
    terms = np.where(steps > 0, parents.faces[parents.parent[corner // 3]] * (STEPS + 1) + steps, -1)
    first, place = distinct_rows(np.sort(terms, axis=1))
    copy, original = used[first[place] != np.arange(len(used))], np.arange(vertices.shape[1])
    original[used] = used[first[place]]
    for frame in np.flatnonzero(layer.shown) if len(copy) else ():
        points = vertices[frame]
        parted = copy[lengths(points[copy] - points[original[copy]]) > COINCIDENT * diagonal(points)]
        original[parted] = parted
    return original[layer.faces]


def _subdivided_groups(faces: Ints, parents: Parents, coarse_groups: Ints) -> Ints:
    """Corners at one vertex share a normal if they lie between the same normals of their parents."""
    between = np.where(parents.bary > 0.5 / STEPS, coarse_groups[parents.parent][:, None], -1)
    keys = np.column_stack([faces.ravel(), np.sort(between.reshape(-1, 3), axis=1)])
    return distinct_rows(keys)[1].reshape(-1, 3)


@kernel
def _sums(points: Floats, faces: Ints, groups: Ints, deviation: Floats) -> Floats:
    sums = np.zeros((groups.max() + 1, 3))
    for f in range(len(faces)):
        vector = area_vector(points, faces[f, 0], faces[f, 1], faces[f, 2])
        for k in range(3):
            for axis in range(3):
                sums[groups[f, k], axis] += vector[axis]
        if len(deviation):
            area = np.sqrt(dot(vector, vector))
            tangent = normalized(minus(row(points, faces[f, 1]), row(points, faces[f, 0])))
            across = cross(vector, tangent)
            for k in range(3):
                t, b, n = row(deviation[f], k)
                for axis in range(3):
                    sums[groups[f, k], axis] += t * area * tangent[axis] + b * across[axis] + n * vector[axis]
    return sums


@kernel
def _subdivided_sums(
    points: Floats,
    coarse: Ints,
    coarse_normals: Floats,
    parent: Ints,
    faces: Ints,
    groups: Ints,
    bary: Floats,
    likeness: float,
) -> Floats:
    """Each triangle's normal, plus the curvature that its parent's normals feign.

    In the input's own shape that is just the parent's interpolated normal. The more of the other's shape the
    layer has, the more of its curvature is real.
    """
    sums = np.zeros((groups.max() + 1, 3))
    for f in range(len(faces)):
        p = parent[f]
        vector = area_vector(points, faces[f, 0], faces[f, 1], faces[f, 2])
        flat = normalized(area_vector(points, coarse[p, 0], coarse[p, 1], coarse[p, 2]))
        weight = likeness * np.sqrt(dot(vector, vector))
        for k in range(3):
            for axis in range(3):
                feigned = -flat[axis]
                for j in range(3):
                    feigned += bary[f, k, j] * coarse_normals[p, j, axis]
                sums[groups[f, k], axis] += vector[axis] + weight * feigned
    return sums


@kernel
def _directions(sums: Floats) -> Floats:
    normals = np.empty((len(sums), 3), np.float32)
    for group in range(len(sums)):
        size = np.sqrt(dot(row(sums, group), row(sums, group)))
        for axis in range(3):
            # An unused vertex, or a shell shrunk to a point, has no direction. Viewers still need one.
            normals[group, axis] = sums[group, axis] / size if size > 0 else (0.0, 1.0, 0.0)[axis]
    return normals
