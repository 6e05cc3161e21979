"""A surface that another mesh is draped over, and how well that mesh hugs it."""

from typing import NamedTuple

import numpy as np

from tasks.geometry.kernel import kernel
from tasks.geometry.mesh import lengths, unit, vertex_normals
from tasks.geometry.nearest import Surface
from tasks.geometry.vector import Vector, along, area_vector, dot, minus, mixed, normalized, put, row
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.surface import SurfacePoints

COARSE_TOLERANCE = 0.002
FACING_REACH = 0.01
SHARPEST = 1.2  # 1 - cosine between the normals at the ends of an edge
LOPSIDED = 0.25


class Ground(NamedTuple):
    surface: Surface
    normals: Floats  # [n, 3] at its vertices
    tolerance: float  # how far an edge may leave it

    @staticmethod
    def of(surface: Surface, tolerance: float) -> "Ground":
        return Ground(surface, vertex_normals(surface.points, surface.faces), tolerance)

    def facing(self, where: SurfacePoints) -> Floats:
        return unit(where.interpolate(self.surface.faces, self.normals))

    def agreement(self, where: SurfacePoints, faces: Ints) -> Floats:
        """For each triangle of a mesh with its vertices here, its cosine with the ground."""
        return _agreement(self.surface, self.normals, where.face, where.bary, faces)

    def shortcuts(self, where: SurfacePoints, faces: Ints) -> Floats:
        """For each triangle of a mesh with its vertices here, the worst `shortcut` of its edges."""
        return _shortcuts(self.surface.at(where), self.facing(where), faces, self.tolerance)

    def midpoints(self, where: SurfacePoints, edges: Ints) -> tuple[SurfacePoints, Mask]:
        """The edges' middles on the surface, and which are truly between their ends.

        An edge that spans a hole or cuts through an ear has no such point nearby.
        """
        one, other = where[edges[:, 0]], where[edges[:, 1]]
        ends, facing = (
            np.array([self.surface.at(one), self.surface.at(other)]),
            self.facing(one) + self.facing(other),
        )
        middle = self.surface.walk(one.face, ends.mean(axis=0), unit(facing), FACING_REACH)
        reach = lengths(ends - self.surface.at(middle))
        return middle, reach.min(axis=0) > LOPSIDED * reach.max(axis=0)


@kernel
def _agreement(surface: Surface, normals: Floats, under: Ints, bary: Floats, faces: Ints) -> Floats:
    cosines, corners = np.empty(len(faces)), np.empty((3, 3))
    for f in range(len(faces)):
        facing = (0.0, 0.0, 0.0)
        for k in range(3):
            face, mix = under[faces[f, k]], row(bary, faces[f, k])
            put(corners, k, mixed(surface.points, surface.faces, face, mix))
            facing = along(facing, 1.0, normalized(mixed(normals, surface.faces, face, mix)))
        cosines[f] = dot(normalized(area_vector(corners, 0, 1, 2)), normalized(facing))
    return cosines


@kernel
def shortcut(edge: Vector, one: Vector, other: Vector, tolerance: float) -> float:
    """Above 1 if an edge with these normals at its ends leaves the surface or spans a ridge."""
    sag = (abs(dot(edge, one)) + abs(dot(edge, other))) / 8
    return max(sag / tolerance, (1 - dot(one, other)) / SHARPEST)


@kernel
def _shortcuts(points: Floats, facing: Floats, faces: Ints, tolerance: float) -> Floats:
    worst = np.zeros(len(faces))
    for f in range(len(faces)):
        for k in range(3):
            a, b = faces[f, k], faces[f, (k + 1) % 3]
            edge = minus(row(points, a), row(points, b))
            worst[f] = max(worst[f], shortcut(edge, row(facing, a), row(facing, b), tolerance))
    return worst
