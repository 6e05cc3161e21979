"""Lay the band round one eye or mouth on that round another: rim on rim, and the edge of a lid on its like.

Lids are thin and folded, so nearest points would mix up their two sides. This works in polar coordinates.
"""

import numpy as np

from tasks.geometry.collar import Collar, on_circle, place_of
from tasks.geometry.curves import arc_positions, curve_normal
from tasks.geometry.laplacian import cotangent_weights, harmonic, laplacian
from tasks.geometry.mesh import lengths, unit
from tasks.geometry.nearest import Surface
from tasks.geometry.on_rim import along_rim, rim_radius
from tasks.geometry.topology import border, highest_in_each
from tasks.model.arrays import Floats, Ints
from tasks.model.markers import RimPair
from tasks.model.surface import SurfacePoints

SECTORS = 16
OUTERMOST = 0.35  # a tube's edge is its outer end, unless it narrows by this much along its length
DEEPEST, BEYOND = 1.5, 1.2  # in the hole's radii: from its rim to a lid's edge, and on to where the map stays
FREED, SLIGHT = 3.0, 0.02  # times a marker's disagreement, and in the hole's radii
THINNEST = 0.3  # the least depth that is given to a lid, against its partner's


def lid_edge(points: Floats, faces: Ints, rim: Ints) -> Ints:
    """Vertices round a hole where its opening is narrowest, at even places along the rim."""
    curve = points[rim]
    collar = Collar.of(points, faces, rim, arc_positions(curve), DEEPEST * rim_radius(curve))
    sector, axis = (collar.place * SECTORS).round().astype(np.int64) % SECTORS, curve_normal(curve)
    before, here, after = (along_rim(curve, collar.place + step / SECTORS) for step in (-0.5, 0, 0.5))
    offsets, aside = points[collar.vertices] - here, unit(np.cross(after - before, axis))
    narrowest = highest_in_each(sector, -(offsets * (aside + OUTERMOST * axis)).sum(axis=1))
    found = rim[np.searchsorted(arc_positions(curve), np.arange(SECTORS) / SECTORS, side="right") - 1]
    found[sector[narrowest]] = collar.vertices[narrowest]
    return found


def lay_lids(
    shape: Floats,
    faces: Ints,
    rim: tuple[Ints, Floats],
    target: Surface,
    where: SurfacePoints,
    pair: RimPair,
    marked: tuple[Ints, SurfacePoints],
) -> tuple[SurfacePoints, Ints]:
    """The mesh's new places on the target, and the vertices of the lids, which should now stay.

    `rim` holds the vertices on the source's rim and their places along it. `marked` vertices, with their
    goals, overrule the edges of the lids.
    """
    curve, radius = target.points[pair.target], rim_radius(shape[pair.source])
    reach = lengths(shape[pair.lids[0]] - along_rim(shape[pair.source], np.arange(SECTORS) / SECTORS)).max()
    own = Collar.of(shape, faces, *rim, width := reach + BEYOND * radius)
    other = Collar.of(
        target.points, target.faces, pair.target, arc_positions(curve), 2 * width + 2 * rim_radius(curve)
    )
    flat = np.c_[on_circle(other.place) * (1 + other.depth / width)[:, None], np.zeros(len(other.place))]
    place = pair.image(own.place)
    lid, partner = _lid_depth(own, pair.lids[0], own.place), _lid_depth(other, pair.lids[1], place)
    lid, partner = np.maximum(lid, THINNEST * partner) + 1e-9, np.maximum(partner, THINNEST * lid) + 1e-9
    guess = np.c_[place, np.where(own.depth < lid, own.depth * partner / lid, own.depth - lid + partner)]

    def beside_guess(vertices: Ints, goals: SurfacePoints) -> tuple[Ints, Floats]:
        """The vertices whose goals are in the target's collar, and how far off the guess those are."""
        inside = np.isin(goals.face, other.rows)
        points = SurfacePoints(np.searchsorted(other.rows, goals.face[inside]), goals.bary[inside])
        points2d = points.interpolate(other.faces, flat)
        off = np.c_[place_of(points2d), (lengths(points2d) - 1) * width] - guess[vertices[inside]]
        return vertices[inside], np.c_[(off[:, 0] + 0.5) % 1 - 0.5, off[:, 1]]

    outer = border(own.faces)[0]
    outer = outer[own.depth[outer] > 0]
    here = np.isin(marked[0], own.vertices)
    markers = beside_guess(np.searchsorted(own.vertices, marked[0][here]), marked[1][here])
    # A marker off either rim frees the lids, and if it takes a point off the rim, the rim round that.
    on_lids, offsets, sunk = own.depth <= lid, np.zeros_like(guess), np.abs(markers[1][:, 1])
    gaps = lengths(shape[own.vertices, None] - shape[own.vertices[markers[0]]])
    clear = (gaps >= FREED * sunk * (own.depth[markers[0]] == 0)).all(axis=1)
    fixed = (own.depth == 0) & clear | on_lids & (own.depth[markers[0]] + sunk < SLIGHT * radius).all()
    for vertices, off in (beside_guess(outer, where[own.vertices[outer]]), markers):
        fixed[vertices], offsets[vertices] = True, off
    polar = guess + harmonic(laplacian(cotangent_weights(shape[own.vertices], own.faces)), fixed, offsets)
    wanted = np.c_[on_circle(polar[:, 0]) * (1 + polar[:, 1:].clip(0) / width), np.zeros(len(polar))]
    inner = np.setdiff1d(np.arange(len(polar)), outer)
    found, moved = Surface.of(flat, other.faces).nearest(wanted[inner]), where[np.arange(len(where))]
    moved.face[own.vertices[inner]], moved.bary[own.vertices[inner]] = other.rows[found.face], found.bary
    return moved, own.vertices[on_lids]


def _lid_depth(collar: Collar, edge: Ints, places: Floats) -> Floats:
    depths = collar.depth[np.searchsorted(collar.vertices, edge).clip(max=len(collar.vertices) - 1)]
    depths = np.median([np.roll(depths, step) for step in (-1, 0, 1)], axis=0)
    return np.interp(places, np.arange(SECTORS) / SECTORS, depths, period=1)
