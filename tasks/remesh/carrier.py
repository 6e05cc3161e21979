"""The proxies' map, ready to carry points from the source to the target."""

from functools import cached_property

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra

from tasks.geometry.geodesic import edge_graph
from tasks.geometry.laplacian import averaging
from tasks.geometry.mesh import interpolated, unit, vertex_normals
from tasks.geometry.nearest import Surface
from tasks.geometry.substrate import COARSE_TOLERANCE, FACING_REACH, Substrate
from tasks.geometry.topology import compact, half_edges, weighted_rows
from tasks.model.arrays import Floats, Ints
from tasks.model.proxy import Proxy
from tasks.model.surface import CoarseMap, SurfacePoints

FAIRINGS = 14
FAIRING = 0.8, 0.15  # how far a step takes a hollow vertex to its neighbours' mean, and any other
FAINTEST = 0.003


class Carrier:
    """A closed mesh on both proxies. `flat` is its shape on the source, and `bent` that on the target."""

    def __init__(self, coarse: CoarseMap, source: Proxy, target: Proxy) -> None:
        self._proxies = source, target
        self.source, self.target = (
            Substrate.of(Surface.of(pose, proxy.faces), COARSE_TOLERANCE)
            for pose, proxy in zip(coarse.poses, self._proxies, strict=True)
        )
        self.faces, used = compact(coarse.faces)
        self.on_source, self.on_target = coarse.on_source[used], coarse.on_target[used]
        proxy = self.source.surface
        self.flat = Substrate(
            Surface.of(proxy.at(self.on_source), self.faces), self.source.facing(self.on_source), 1.0
        )
        self.bent, self._facing = self.target.surface.at(self.on_target), self.target.facing(self.on_target)
        # Starting from a neighbour along the surface keeps apart limbs that pass through each other.
        hosts, guests = np.unique(self.on_source.nearest_vertex(proxy.faces), return_index=True)
        nearest = dijkstra(
            edge_graph(proxy.points, proxy.faces), indices=hosts, min_only=True, return_predecessors=True
        )[2]
        starts = self.flat.surface.face_at(guests[np.searchsorted(hosts, nearest)])
        self._over = self.flat.surface.walk(starts, proxy.points, self.source.normals, FACING_REACH).face

    def locate(self, where: SurfacePoints) -> SurfacePoints:
        """Points of the source's proxy, on the carrier."""
        proxy = self.source.surface
        start = self._over[where.nearest_vertex(proxy.faces)]
        return self.flat.surface.walk(start, proxy.at(where), self.source.facing(where), FACING_REACH)

    def images(self, where: SurfacePoints) -> SurfacePoints:
        """Points of the carrier, on the target's proxy."""
        start = self.on_target.face[where.nearest_vertex(self.faces)]
        facing = unit(interpolated(self._facing, self.faces, where))
        return self.target.surface.walk(
            start, interpolated(self.bent, self.faces, where), facing, FACING_REACH
        )

    @cached_property
    def mixes(self) -> tuple[sp.csr_matrix, ...]:
        """Its vertices as mixes of the source's, and of the target's."""
        found = []
        for proxy, where in zip(self._proxies, (self.on_source, self.on_target), strict=True):
            mix = weighted_rows(proxy.faces[where.face], where.bary, proxy.carrier.shape[0]) @ proxy.carrier
            found.append(_faired(mix, proxy.pose, self.faces) if proxy.wrapped else mix)
        return tuple(found)


def _faired(mix: sp.csr_matrix, pose: Floats, faces: Ints) -> sp.csr_matrix:
    """With the crevices between pieces filled, which would crumple what is laid over them."""
    ring = averaging(sp.csr_matrix((np.ones(faces.size), half_edges(faces))))
    for _ in range(FAIRINGS):
        points = mix @ pose
        hollow = ((ring @ points - points) * vertex_normals(points, faces)).sum(axis=1) > 0
        share = np.where(hollow, *FAIRING)
        mix = sp.csr_matrix(sp.diags(1 - share) @ mix + sp.diags(share) @ ring @ mix)
        mix.data[mix.data < FAINTEST] = 0
        mix.eliminate_zeros()
        mix = averaging(mix)
    return mix
