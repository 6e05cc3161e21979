"""One mesh for both sides of a quad domain, fine enough for the detail of each."""

import numpy as np
from scipy.spatial import Delaunay

from tasks.geometry.flips import flip_edges
from tasks.geometry.mesh import lengths
from tasks.geometry.nearest import Surface
from tasks.model.arrays import Floats, Ints
from tasks.model.segmentation import Segment
from tasks.parameterize.chart import Chart, flat_areas
from tasks.parameterize.draft import Draft
from tasks.parameterize.quad_domain import Domain

TOLERANCE = 0.002  # in sqrt(area)
BULGE = 1e-4


def common_mesh(segment: Segment, domain: Domain) -> Draft:
    """The source's vertices, and those of the target that they miss, triangulated in the domain."""
    source, target, piece = domain.source, domain.target, segment.source
    own, planes = np.flatnonzero(source.vertex >= 0), (source.plane(), target.plane())
    images, under = _read(target, planes[1], source.flat[own])
    placed, faces_under = np.zeros_like(piece.points), np.zeros(len(piece.points), np.int64)
    placed[source.vertex[own]], faces_under[source.vertex[own]] = images, under

    # A vertex on a cut is in the domain twice.
    copies = np.flatnonzero(
        (target.vertex >= 0) & ~np.isin(target.vertex, np.concatenate(segment.target.borders))
    )
    _, first, original = np.unique(target.vertex[copies], return_index=True, return_inverse=True)
    inner = copies[first]
    origins, holder = _read(source, planes[0], target.flat[inner])
    mapped = Surface.of(placed, piece.faces)
    gaps = lengths(mapped.at(mapped.walk(holder, target.points[inner])) - target.points[inner])
    missed = (gaps > TOLERANCE) | (np.bincount(holder)[holder] > 2)
    added = inner[missed]

    numbers = np.r_[source.vertex[own], (len(placed) + np.cumsum(missed) - 1)[original[missed[original]]]]
    origins, placed = np.r_[piece.points, origins[missed]], np.r_[placed, target.points[added]]
    faces = numbers[
        _triangulate(
            np.r_[source.flat[own], target.flat[copies[missed[original]]]], np.c_[origins, placed][numbers]
        )
    ]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    return Draft(
        faces,
        origins,
        placed,
        np.r_[Surface.of(piece.points, piece.faces).face_at(np.arange(len(piece.points))), holder[missed]],
        np.r_[faces_under, target.origin[planes[1].face_at(added)]],
    )


def _read(chart: Chart, plane: Surface, flat: Floats) -> tuple[Floats, Ints]:
    """The points of the chart's piece at these places in the domain, and the piece's triangles there."""
    where = plane.nearest(np.c_[flat, np.zeros(len(flat))])
    return where.interpolate(chart.faces, chart.points[:, :3]), chart.origin[where.face]


def _triangulate(flat: Floats, shape: Floats) -> Ints:
    # Bowing the polygon's straight sides outward keeps every border vertex on the hull.
    flat = flat * (1 - BULGE * (flat**2).sum(axis=1, keepdims=True))
    faces = Delaunay(flat).simplices.astype(np.int64)
    faces = np.where(flat_areas(flat, faces)[:, None] < 0, faces[:, ::-1], faces)
    return flip_edges(faces, np.zeros(len(faces), np.int64), np.c_[flat, np.zeros(len(flat))], shape)
