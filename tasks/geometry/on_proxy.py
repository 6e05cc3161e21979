"""Places on an input, as places on its proxy."""

import numpy as np

from tasks.geometry.mesh import area_normals, interpolated, lengths, unit
from tasks.geometry.nearest import Surface
from tasks.geometry.substrate import FACING_REACH
from tasks.model.arrays import Floats, Ints
from tasks.model.proxy import Binding, Proxy
from tasks.model.surface import SurfacePoints

DEPTHS = np.linspace(0, 0.04, 9)  # in sqrt(area): how far under a loose shell the body is sought


def seats(proxy: Proxy, input_faces: Ints, where: SurfacePoints) -> SurfacePoints:
    """A point of a piece is where its anchors are, since that is what the map carries."""
    surface, points = Surface.of(proxy.points(proxy.pose), proxy.faces), proxy.pose / proxy.size
    places, start = (
        interpolated(points, input_faces, where),
        proxy.anchors.face[where.nearest_vertex(input_faces)],
    )
    normals = unit(area_normals(points, proxy.outward(input_faces)[where.face]))
    anchored = interpolated(surface.at(proxy.anchors), input_faces, where)
    binding = proxy.binding[where.face]
    carried = (binding == Binding.attachment.value) | proxy.wrapped
    places[carried], normals[carried] = anchored[carried], 0
    # The nearest point to a pupil is on the eyelid. The one straight under it is in the socket.
    for row in np.flatnonzero((binding == Binding.unmatched.value) & ~carried):
        probes = places[row] - DEPTHS[:, None] * normals[row]
        below = surface.walk(np.full(len(DEPTHS), start[row]), probes)
        hit = (lengths(surface.at(below) - probes) + DEPTHS / 10).argmin()
        places[row], start[row] = probes[hit], below.face[hit]
    return surface.walk(start, places, normals, FACING_REACH)


def seats_beside(proxy: Proxy, vertices: Ints, places: Floats) -> SurfacePoints:
    """The proxy's points at these places, each of which is near one of these vertices of the input."""
    return Surface.of(proxy.points(proxy.pose), proxy.faces).walk(proxy.anchors.face[vertices], places)
