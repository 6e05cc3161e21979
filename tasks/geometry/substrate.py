"""A surface that another mesh is laid over, and how well that mesh hugs it."""

from typing import NamedTuple

import numpy as np

from tasks.geometry.kernel import kernel
from tasks.geometry.mesh import interpolated, lengths, unit, vertex_normals
from tasks.geometry.nearest import Surface
from tasks.geometry.parallel import in_ranges
from tasks.geometry.vector import Vector, along, area_vector, dot, minus, mixed, normalized, put, row
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.surface import SurfacePoints

COARSE_TOLERANCE = 0.002
FACING_REACH = 0.01
SHARPEST = 1.2  # 1 - cosine between the normals at the ends of an edge
LOPSIDED = 0.25


class Fit(NamedTuple):
    """How each triangle of a mesh lies on the ground."""

    facing: Floats  # the cosine between their normals
    shortcut: Floats  # the worst `shortcut` of its edges


class Substrate(NamedTuple):
    surface: Surface
    normals: Floats  # [n, 3] at its vertices
    tolerance: float  # how far an edge may leave it

    @staticmethod
    def of(surface: Surface, tolerance: float) -> "Substrate":
        return Substrate(surface, vertex_normals(surface.points, surface.faces), tolerance)

    def facing(self, where: SurfacePoints) -> Floats:
        return unit(interpolated(self.normals, self.surface.faces, where))

    def fit_of(self, where: SurfacePoints, faces: Ints) -> Fit:
        """For a mesh with its vertices here."""
        fit = Fit(np.empty(len(faces)), np.empty(len(faces)))
        in_ranges(_fit, len(faces), *self, where.face, where.bary, faces, *fit)
        return fit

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
def shortcut(edge: Vector, one: Vector, other: Vector, tolerance: float) -> float:
    """Above 1 if an edge with these normals at its ends leaves the surface or spans a ridge."""
    sag = (abs(dot(edge, one)) + abs(dot(edge, other))) / 8
    return max(sag / tolerance, (1 - dot(one, other)) / SHARPEST)


@kernel
def _fit(
    first: int,
    last: int,
    surface: Surface,
    normals: Floats,
    tolerance: float,
    under: Ints,
    bary: Floats,
    faces: Ints,
    cosines: Floats,
    worst: Floats,
) -> None:
    corners, facing = np.empty((3, 3)), np.empty((3, 3))
    for f in range(first, last):
        for k in range(3):
            face, mix = under[faces[f, k]], row(bary, faces[f, k])
            put(corners, k, mixed(surface.points, surface.faces, face, mix))
            put(facing, k, normalized(mixed(normals, surface.faces, face, mix)))
        up, worst[f] = (0.0, 0.0, 0.0), 0.0
        for k in range(3):
            up, edge = along(up, 1.0, row(facing, k)), minus(row(corners, k), row(corners, k - 1))
            worst[f] = max(worst[f], shortcut(edge, row(facing, k), row(facing, k - 1), tolerance))
        cosines[f] = dot(normalized(area_vector(corners, 0, 1, 2)), normalized(up))
