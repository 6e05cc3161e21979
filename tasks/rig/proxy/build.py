"""Build the clean, coarse stand-in for an input."""

import numpy as np
import scipy.sparse as sp

from tasks.geometry.decimate import decimate
from tasks.geometry.frames import sampled_frames
from tasks.geometry.mesh import face_areas, lengths, vertex_normals
from tasks.geometry.nearest import Surface, nearest_rows
from tasks.geometry.subdivide import number_new_vertices, split_faces
from tasks.geometry.topology import components, half_edges, unique_edges, weighted_rows
from tasks.model.arrays import Floats, Ints
from tasks.model.errors import GeometryError
from tasks.model.proxy import Proxy
from tasks.model.sequence import MeshSequence
from tasks.rig.proxy.repair import (
    Closed,
    close_surface,
    distinct_faces,
    first_at_same_place,
    genus,
    inward_faces,
    short_handle_loop,
)

ONE_BODY_SHARE = 0.8  # of the area; a largest piece below it means a body in pieces
MOST_HANDLES = 200
SHEET_REACH = 0.01


def build_proxy(sequence: MeshSequence, frame: int, vertex_count: int) -> Proxy:
    size = float(np.sqrt(face_areas(sequence.vertices[frame], sequence.faces).sum()))
    if not size > 0:
        raise GeometryError("The mesh has no area: all of its triangles are collapsed.")
    points = sequence.vertices[frame].astype(float) / size
    welded = first_at_same_place(
        np.hstack(list(sequence.vertices[sampled_frames(len(sequence.vertices), 3)]))
    )
    faces = welded[sequence.faces]
    body = distinct_faces(faces)
    inward = np.zeros(len(faces), bool)
    inward[body] = inward_faces(points, faces[body])
    faces = np.where(inward[:, None], faces[:, [0, 2, 1]], faces)
    shell = components(len(points), *half_edges(faces))[welded]
    shell_areas = np.bincount(shell[faces[body, 0]], face_areas(points, faces[body]))

    main = body & (shell[faces[:, 0]] == shell_areas.argmax())
    closed = close_surface(points, faces[main])
    # Pieces that only touch are one shell, but not one surface.
    wrapped = bool(
        face_areas(closed.carrier @ points, closed.faces).sum() < ONE_BODY_SHARE * shell_areas.sum()
    )
    if wrapped:
        closed, shape = _skin(points, faces[body], vertex_count)
    else:
        body, closed = main, _resampled(points, closed, vertex_count)
        shape = closed.carrier @ points
    closed, shape, handles = _without_handles(closed, shape)

    surface = Surface.of(closed.carrier @ points, closed.faces)
    owner = closed.owner[welded]
    owner[owner < 0] = nearest_rows(surface.points, points[owner < 0])
    normals = vertex_normals(points, faces)[welded]
    anchors = surface.walk(surface.face_at(owner), points, normals, 0.0 if wrapped else SHEET_REACH)
    if wrapped:  # buried faces must not count
        size *= float(np.sqrt(face_areas(surface.points, surface.faces).sum()))
    return Proxy(
        closed.faces, closed.carrier, frame, size, anchors, welded, inward, body, shell, handles, wrapped
    )


def _resampled(points: Floats, closed: Closed, vertex_count: int) -> Closed:
    """Long edges split and short ones collapsed, until about `vertex_count` vertices are left."""
    faces, carrier, owner = closed
    shape = carrier @ points
    longest = 2.2 * np.sqrt(face_areas(shape, faces).sum() / vertex_count)
    while True:
        edges, edge_of = unique_edges(faces)
        chosen = np.flatnonzero(lengths(shape[edges[:, 0]] - shape[edges[:, 1]]) > longest)
        if len(chosen) == 0:
            break
        halves = weighted_rows(edges[chosen], np.full((len(chosen), 2), 0.5), len(shape))
        middle = number_new_vertices(chosen, edge_of, len(shape))
        shape, carrier = np.r_[shape, halves @ shape], sp.vstack([carrier, halves @ carrier], format="csr")
        faces, _ = split_faces(faces, middle, shape)
    coarse = decimate(shape, faces, vertex_count)
    return Closed(coarse.faces, carrier[coarse.kept], np.where(owner < 0, -1, coarse.owner[owner]))


def _skin(points: Floats, faces: Ints, vertex_count: int) -> tuple[Closed, Floats]:
    """A wrap whose vertices are tied to the nearest points of the pieces, and its own shape."""
    from tasks.rig.proxy.wrap import VOXEL, scatter, wrap

    shape, triangles = wrap(points, faces)
    coarse = decimate(shape, triangles, vertex_count)
    shape = shape[coarse.kept]
    samples = scatter(points, faces, int(4 / VOXEL**2))
    landmarks = samples[nearest_rows(samples.interpolate(faces, points), shape)]
    tied = weighted_rows(faces[landmarks.face], landmarks.bary, len(points))
    # A share of the neighbours keeps apart the vertices that meet at the rim of a gap.
    ring = sp.csr_matrix((np.ones(coarse.faces.size), half_edges(coarse.faces)))
    carrier = 0.85 * tied + 0.15 * sp.diags(1 / np.diff(ring.indptr)) @ ring @ tied
    return Closed(coarse.faces, carrier.tocsr(), np.full(len(points), -1)), shape


def _without_handles(closed: Closed, shape: Floats) -> tuple[Closed, Floats, Ints]:
    """Each handle cut at its narrowest and capped; also a vertex at each cut."""
    if genus(closed.faces) > MOST_HANDLES:
        raise GeometryError(
            f"The mesh has {genus(closed.faces)} handles; the limit is {MOST_HANDLES}. Remesh it as a solid."
        )
    places = np.empty((0, 3))
    while genus(closed.faces) > 0:
        loop = short_handle_loop(shape, closed.faces)
        places = np.r_[places, shape[closed.faces.ravel()[loop[:1]]]]
        cut = close_surface(shape, np.delete(closed.faces, loop // 3, axis=0))
        owner = np.where(closed.owner < 0, -1, cut.owner[closed.owner])
        closed, shape = Closed(cut.faces, cut.carrier @ closed.carrier, owner), cut.carrier @ shape
    return closed, shape, nearest_rows(shape, places)
