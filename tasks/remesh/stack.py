"""Both inputs, whole, as two layers of one compatible mesh."""

from typing import NamedTuple

import numpy as np

from tasks.geometry.mesh import interpolated, lengths, vertex_normals
from tasks.geometry.nearest import Surface, nearest_rows
from tasks.geometry.topology import components, half_edges
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.surface import Handover, Stations, SurfaceMap, SurfacePoints
from tasks.remesh.assemble import unwelded
from tasks.remesh.carrier import Carrier
from tasks.remesh.fine_surface import FineSurface
from tasks.remesh.front import front_weights
from tasks.remesh.layer import Layer
from tasks.remesh.tuck import cut_loose, patches

THIN = 0.04  # in sqrt(area): how far through the body its other side is sought


class Finished(NamedTuple):
    """A layer on its input's own vertices. Pairs hold the values on that input, then those on the other."""

    faces: Ints
    parent: Ints
    places: tuple[SurfacePoints, SurfacePoints]
    stations: tuple[Stations, ...]
    on_carrier: SurfacePoints
    relief: Floats
    buried: Mask
    paired: Mask
    ends: Ints


def finish(layer: Layer, carrier: Carrier, source: FineSurface, target: FineSurface) -> Finished:
    """With the seams of its input open again, and its patches cut loose."""
    mesh, lying = layer.mesh, layer.lying
    faces, own, origin = unwelded(mesh, source)
    ends = patches(mesh, faces, layer.tucked, lying, source.proxy.loose[mesh.parent], layer.marked)
    faces, copied, ends = cut_loose(faces, ends, len(origin))
    own, origin = own[copied], origin[copied]
    other, on_carrier = target.on_input(mesh.on_target[origin]), layer.on_carrier[origin]

    def touched(triangles: Mask) -> Mask:
        return np.bincount(mesh.faces[triangles].ravel(), minlength=len(mesh.source))[origin] > 0

    loose, mixes = ~touched(source.proxy.body[mesh.parent]), carrier.mixes
    relief = lengths(mesh.source[origin] - interpolated(mixes[0] @ source.points, carrier.faces, on_carrier))
    # A loose shell shrinks as a whole.
    shell, highest = components(len(mesh.source), *half_edges(mesh.faces))[origin], np.zeros(len(origin))
    np.maximum.at(highest, shell, relief)
    relief = np.where(loose, highest[shell], relief * source.proxy.wrapped)

    def stations(side: int, where: SurfacePoints, direct: Mask) -> Stations:
        body, direct = (source, target)[side], direct[:, None]
        corners, over = body.input_faces[where.face], len(body.points) + carrier.faces[on_carrier.face]
        return Stations(
            np.array([corners, np.where(direct, corners, over)]),
            np.array([where.bary, np.where(direct, where.bary, on_carrier.bary)]),
            mixes[side],
        )

    both = stations(0, own, ~(loose | source.proxy.wrapped)), stations(1, other, layer.direct[origin])
    buried, paired = ~(loose | touched(lying)), loose & touched(lying)
    for number in np.unique(shell[paired]):  # it hides in its partner, by shrinking about its own middle
        vertices = shell == number
        ends_of_chord = _through_the_middle(source.points, origin[vertices & (origin < len(source.points))])
        both[0].corners[1, vertices], both[0].bary[1, vertices] = ends_of_chord[[0, 1, 1]], (0.5, 0.5, 0)
    return Finished(faces, mesh.parent, (own, other[ends]), both, on_carrier, relief, buried, paired, ends)


def _through_the_middle(points: Floats, vertices: Ints) -> Ints:
    """[2] of these vertices, which have the middle of them all most nearly halfway between them."""
    arms = points[vertices] - points[vertices].mean(axis=0)
    opposite = nearest_rows(arms, -arms)
    best = lengths(arms + arms[opposite]).argmin()
    return vertices[[best, opposite[best]]]


def stack(one: Finished, other: Finished, carrier: Carrier, anatomies: tuple[Anatomy, ...]) -> SurfaceMap:
    """The source's layer, and then the target's."""
    on_carrier, count = SurfacePoints.joined(one.on_carrier, other.on_carrier), len(one.on_carrier)
    handover = Handover(
        carrier.faces,
        tuple(_opposites(shape, carrier.faces) for shape in (carrier.flat.surface.points, carrier.bent)),
        anatomies[0].proxy.size,
        on_carrier,
        (np.arange(len(on_carrier)) >= count).astype(np.int64),
        on_carrier.interpolate(carrier.faces, front_weights(carrier, *anatomies)),
        np.r_[one.relief, other.relief],
        np.r_[one.buried, other.buried],
        np.r_[one.paired, other.paired],
        np.r_[one.ends, count + other.ends],
    )
    stations = tuple(
        Stations(
            np.hstack([first.corners, second.corners]), np.hstack([first.bary, second.bary]), first.carrier
        )
        for first, second in zip(one.stations, other.stations[::-1], strict=True)
    )
    return SurfaceMap(
        np.r_[one.faces, count + other.faces],
        SurfacePoints.joined(one.places[0], other.places[1]),
        SurfacePoints.joined(one.places[1], other.places[0]),
        np.r_[one.parent, np.full(len(other.parent), -1)],
        np.r_[np.full(len(one.parent), -1), other.parent],
        handover=handover,
        stations=stations,
    )


def _opposites(points: Floats, faces: Ints) -> SurfacePoints:
    normals = vertex_normals(points, faces)
    return Surface.of(points, faces).nearest(points - THIN / 8 * normals, -normals, THIN)
