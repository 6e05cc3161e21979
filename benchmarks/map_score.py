"""The figures of a map from any tool, by exact nearest points. A run's report only estimates them."""

from dataclasses import dataclass
from typing import NamedTuple

import igl
import numpy as np
from scipy.sparse.csgraph import dijkstra

from tasks.geometry.geodesic import edge_graph
from tasks.geometry.mesh import area_normals, diagonal, face_areas, face_centres, signed_volume
from tasks.model.arrays import Floats, Ints
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfacePoints
from tasks.report.map_quality import NO_AREA, anisotropy, spread
from tasks.rig.proxy.repair import first_at_same_place

SAMPLES = 40_000
WRONG_LIMB = 0.25  # in sqrt(area): more than sliding along a limb explains


class Mesh(NamedTuple):
    points: Floats
    faces: Ints

    @staticmethod
    def of(sequence: MeshSequence) -> "Mesh":
        return Mesh(sequence.vertices[0].astype(float), sequence.faces)

    @property
    def size(self) -> float:
        return float(np.sqrt(face_areas(*self).sum()))

    @property
    def diagonal(self) -> float:
        return diagonal(self.points[np.unique(self.faces)])

    def at(self, where: SurfacePoints) -> Floats:
        return where.interpolate(self.faces, self.points)

    def distance(self, queries: Floats) -> Floats:
        return np.sqrt(igl.point_mesh_squared_distance(queries, *self)[0])

    def locate(self, queries: Floats) -> SurfacePoints:
        usable = np.flatnonzero(face_areas(*self) > 1e-14 * self.diagonal**2)
        _, face, nearest = igl.point_mesh_squared_distance(queries, self.points, self.faces[usable])
        corners = (self.points[corner] for corner in self.faces[usable[face]].T)
        return SurfacePoints(usable[face], igl.barycentric_coordinates(nearest, *corners))

    def scatter(self, count: int) -> Floats:
        bary = np.random.default_rng(0).dirichlet([1, 1, 1], count)
        return self.at(SurfacePoints(spread(face_areas(*self), count), bary))

    def outward_normals(self) -> Floats:
        return area_normals(*self) * np.copysign(1, signed_volume(*self))


@dataclass(frozen=True, eq=False)
class Overlay:
    """One connectivity laid on frame 0 of both inputs."""

    source: Mesh
    target: Mesh
    on_source: Mesh
    on_target: Mesh

    def images(self, points: Floats) -> Floats:
        return self.on_target.at(self.on_source.locate(points))

    def marker_errors(self, markers: Ints) -> Floats:
        """For vertex pairs [k, 2], the way along the target from each image to its place, in sqrt(area)."""
        welded = first_at_same_place(self.target.points)
        faces = welded[self.target.faces]
        distance = dijkstra(edge_graph(self.target.points, faces), indices=welded[markers[:, 1]])
        found = self.target.locate(self.images(self.source.points[markers[:, 0]]))
        return (np.take_along_axis(distance, faces[found.face], 1) * found.bary).sum(1) / self.target.size

    def figures(self, samples: int = SAMPLES) -> dict[str, float]:
        faces = self.on_source.faces
        shares = [face_areas(*mesh) / mesh.size**2 for mesh in (self.on_source, self.on_target)]
        weights, solid = 50 * (shares[0] + shares[1]), np.minimum(*shares) > NO_AREA
        under = self.target.locate(face_centres(*self.on_target)).face
        facing = (self.on_target.outward_normals() * self.target.outward_normals()[under]).sum(1)
        stretch = anisotropy(self.on_source.points, self.on_target.points, faces[solid])
        median, high = np.percentile(stretch, [50, 95], weights=weights[solid], method="inverted_cdf")
        target_gap = _gaps(self.on_target, self.target, samples)
        figures = {
            "source_gap_p99": _gaps(self.on_source, self.source, samples)[0],
            "target_gap_p99": target_gap[0],
            "target_gap_max": target_gap[1],
            "flipped": weights[solid & (facing <= 0)].sum(),
            "vanished": weights[~solid].sum(),
            "anisotropy_median": median,
            "anisotropy_p95": high,
        }
        return {name: float(value) for name, value in figures.items()}


def _gaps(laid: Mesh, real: Mesh, samples: int) -> Floats:
    """The 99th percentile and the maximum of the two-sided distance, in % of the diagonal."""
    sides = real.distance(laid.scatter(samples)), laid.distance(real.scatter(samples))
    return 100 * np.percentile(sides, [99, 100], axis=1).max(axis=1) / real.diagonal
