"""Both inputs, whole, as two layers of one compatible mesh."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra

from tasks.geometry.geodesic import edge_graph
from tasks.geometry.mesh import interpolated, lengths, vertex_areas
from tasks.geometry.topology import components, half_edges
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.layers import Handover
from tasks.model.surface import SurfaceMap, SurfacePoints
from tasks.remesh.assemble import unwelded
from tasks.remesh.carrier import Carrier
from tasks.remesh.fine_surface import FineSurface
from tasks.remesh.layer import Layer
from tasks.remesh.tuck import cut_loose, patches

FIRST, LAST = 0.22, 0.78  # the shape weights between which the front passes over the body
DEPTH, THIN_DEPTH = 0.008, 0.002  # in sqrt(area)
Detour = tuple[Ints, Floats]


class Finished(NamedTuple):
    """A layer on its input's own vertices. Pairs hold the values on that input, then those on the other."""

    faces: Ints
    parent: Ints
    places: tuple[SurfacePoints, SurfacePoints]
    detours: tuple[Detour, Detour]
    on_carrier: SurfacePoints
    relief: Floats


def finish(layer: Layer, carrier: Carrier, source: FineSurface, target: FineSurface) -> Finished:
    mesh = layer.mesh
    faces, own, origin = unwelded(mesh, source)
    faces, copied, end = cut_loose(faces, patches(mesh, source, target), len(origin))
    own, origin = own[copied], origin[copied]
    on_carrier, heading = layer.on_carrier[origin], target.on_input(mesh.on_target[origin])
    final = target.on_input(mesh.on_target[np.where(end < 0, origin, end)])

    loose = np.zeros(len(mesh.source), bool)
    loose[mesh.faces[source.proxy.loose[mesh.parent]]] = True
    loose[source.vertices] = False
    skin = interpolated(carrier.mixes()[0] @ source.points, carrier.faces, layer.on_carrier)
    relief, shell = lengths(mesh.source - skin), components(len(loose), *half_edges(mesh.faces))
    highest = np.zeros(len(loose))
    np.maximum.at(highest, shell, relief)
    relief = np.where(loose, highest[shell], relief * source.proxy.wrapped)

    def detour(side: FineSurface, where: SurfacePoints, direct: Mask) -> Detour:
        over = len(side.points) + carrier.faces[on_carrier.face]
        return (
            np.where(direct[origin, None], side.input_faces[where.face], over),
            np.where(direct[origin, None], where.bary, on_carrier.bary),
        )

    detours = detour(source, own, ~loose & (not source.proxy.wrapped)), detour(target, heading, layer.direct)
    return Finished(faces, mesh.parent, (own, final), detours, on_carrier, relief[origin])


def stack(layers: list[Finished], carrier: Carrier, anatomies: tuple[Anatomy, ...]) -> SurfaceMap:
    one, other = layers
    on_carrier, count = SurfacePoints.joined(one.on_carrier, other.on_carrier), len(one.on_carrier)
    thinness = np.stack(
        [
            where.interpolate(anatomy.proxy.faces, anatomy.thinness)
            for where, anatomy in zip((carrier.on_source, carrier.on_target), anatomies, strict=True)
        ],
        axis=1,
    )
    handover = Handover(
        carrier.faces,
        carrier.mixes(),
        on_carrier,
        tuple(
            (np.r_[first[0], second[0]], np.r_[first[1], second[1]])
            for first, second in zip(one.detours, other.detours[::-1], strict=True)
        ),
        (np.arange(len(on_carrier)) >= count).astype(np.int64),
        on_carrier.interpolate(carrier.faces, _front(carrier, anatomies[0])),
        np.r_[one.relief, other.relief],
        on_carrier.interpolate(carrier.faces, DEPTH + (THIN_DEPTH - DEPTH) * thinness.clip(0, 1)),
        anatomies[0].proxy.size,
    )
    return SurfaceMap(
        np.r_[one.faces, count + other.faces],
        SurfacePoints.joined(one.places[0], other.places[1]),
        SurfacePoints.joined(one.places[1], other.places[0]),
        np.r_[one.parent, np.full(len(other.parent), -1)],
        np.r_[np.full(len(one.parent), -1), other.parent],
        (),
        handover,
    )


def _front(carrier: Carrier, source: Anatomy) -> Floats:
    """It spreads from the middle of the body, and takes equal areas in equal steps of the weight."""
    shape = np.c_[carrier.flat.surface.points, carrier.bent]
    core = carrier.source.surface.points[source.core].mean(axis=0)
    gaps = lengths(shape[:, :3] - core)
    # From a ring round the core, so that it is the same on the left and on the right.
    distance = dijkstra(
        edge_graph(shape, carrier.faces), indices=np.argsort(gaps)[: len(gaps) // 50], min_only=True
    )
    areas = vertex_areas(shape[:, :3], carrier.faces) + vertex_areas(shape[:, 3:], carrier.faces)
    order = np.argsort(distance)
    passed = np.interp(distance, distance[order], np.cumsum(areas[order]) / areas.sum())
    return FIRST + (LAST - FIRST) * passed
