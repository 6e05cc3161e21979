"""Build the clean, coarse stand-in for an input."""

import numpy as np
import scipy.sparse as sp

from tasks.geometry.decimate import decimate
from tasks.geometry.frames import sampled_frames
from tasks.geometry.full_size import full_size_frames
from tasks.geometry.laplacian import averaging
from tasks.geometry.mesh import face_areas, face_centres, lengths, vertex_normals
from tasks.geometry.nearest import Surface, nearest_rows
from tasks.geometry.rotations import best_rotation
from tasks.geometry.subdivide import number_new_vertices, split_faces
from tasks.geometry.topology import half_edges, shells, unique_edges, weighted_rows
from tasks.model.arrays import Floats, Ints
from tasks.model.character import Character
from tasks.model.errors import GeometryError
from tasks.model.proxy import Binding, Proxy
from tasks.rig.proxy.anchors import across_the_hole, companions, on_same_bones, seat_of
from tasks.rig.proxy.attachments import find_attachments
from tasks.rig.proxy.repair import (
    Closed,
    close_surface,
    distinct_faces,
    first_at_same_place,
    genus,
    inward_faces,
    loop_to_cut,
    wall_faces,
)
from tasks.rig.proxy.wrap import VOXEL, wrap
from tasks.rig.skin.bone_tree import BoneTree, bone_tree

ONE_BODY_SHARE = 0.8  # of the area; a largest piece below it means a body in pieces
# So does a share of the area that stands this far off the largest piece, in sqrt(area).
STANDING_OFF, MOST_OFF = 0.04, 0.025
MOST_HANDLES = 200
SHEET_REACH = 0.01
PROBED_FRAMES = 12
STRIDE, MOST_EXAGGERATION = 0.18, 12.0


def build_proxy(character: Character, frame: int, vertex_count: int) -> tuple[Proxy, BoneTree | None]:
    """In the bind pose if there is a skin, and otherwise in this frame. Also the bones that carry it."""
    skin, shown = character.skin, full_size_frames(character)
    pose = character.vertices[frame] if skin is None else skin.bind_pose
    size = float(np.sqrt(face_areas(pose, character.faces).sum()))
    if not size > 0:
        raise GeometryError("The mesh has no area: all of its triangles are collapsed.")
    points = pose.astype(float) / size
    welded = first_at_same_place(np.hstack(list(character.vertices[shown[sampled_frames(len(shown), 3)]])))
    faces = welded[character.faces]
    body = distinct_faces(faces)
    inward = np.zeros(len(faces), bool)
    inward[body] = inward_faces(points, faces[body])
    faces = np.where(inward[:, None], faces[:, [0, 2, 1]], faces)
    shell = shells(len(points), faces)

    moving = character.vertices[shown[sampled_frames(len(shown), PROBED_FRAMES)]] / size
    attached = find_attachments(character, points, moving, shell) if shell.any() else np.zeros(1, bool)
    if attached.any():
        body &= ~attached[shell]
        shrink = float(np.sqrt(face_areas(points, faces[body]).sum()))
        size, points, moving = size * shrink, points / shrink, moving / shrink
    bones = None if skin is None else bone_tree(skin, faces[body], size)

    shell_areas = np.bincount(shell[body], face_areas(points, faces[body]))
    main = body & (shell == shell_areas.argmax())
    closed = close_surface(points, faces[main])
    if face_areas(closed.carrier @ points, closed.faces).sum() < (1 - MOST_OFF) * shell_areas.max():
        main[main] = ~wall_faces(points, faces[main])
        closed = close_surface(points, faces[main])
    wrapped = _is_in_pieces(points, faces[body], closed)
    loose = wrapped or (body != main).any() or attached.any()
    poses = np.array(
        [points, *(() if not loose else bones.exercised(points) if bones else _exaggerated(points, moving))]
    )
    if wrapped:
        closed, shape = _skin(poses, faces[body], vertex_count)
    else:
        body, closed = main, _resampled(points, closed, vertex_count)
        shape = closed.carrier @ points
    closed, shape, handles, is_ring = _without_handles(closed, shape)

    surface, owner = Surface.of(closed.carrier @ points, closed.faces), closed.owner[welded]
    tracks = np.array([closed.carrier @ own for own in poses])
    owner[owner < 0] = companions(tracks, poses[:, owner < 0])
    normals = vertex_normals(points, faces)[welded]
    anchors = surface.walk(surface.face_at(owner), points, normals, 0.0 if wrapped else SHEET_REACH)
    binding = np.where(attached, Binding.attachment.value, Binding.unmatched.value)
    binding[shell[body]] = Binding.surface.value
    for number in np.flatnonzero(attached):
        own = np.unique(character.faces[shell == number])
        allowed = on_same_bones(bones.weights, closed.carrier, own) if bones else np.ones(len(shape), bool)
        seat = seat_of(poses[:, own], tracks, allowed)
        place = surface.walk(surface.face_at(seat), surface.points[seat])
        anchors.face[own], anchors.bary[own] = place.face, place.bary
    binding = binding[shell]
    if is_ring:
        torn = body & across_the_hole(surface, anchors, points, faces)
        body, binding[torn] = body & ~torn, Binding.unmatched.value
    if wrapped:  # buried faces must not count
        shrink = float(np.sqrt(face_areas(surface.points, surface.faces).sum()))
        size, bones = size * shrink, bones and bones._replace(joints=bones.joints / shrink)
    proxy = Proxy(
        closed.faces,
        closed.carrier,
        pose,
        size,
        anchors,
        welded,
        inward,
        body,
        binding,
        handles,
        wrapped,
    )
    return proxy, bones


def _exaggerated(points: Floats, frames: Floats) -> Floats:
    """The frames, turned onto this pose. A slight motion, such as breathing, is scaled up to a stride's."""
    turns = best_rotation(frames, points, np.ones(len(points)))
    moves = (
        (frames - frames.mean(axis=1, keepdims=True)) @ turns.swapaxes(1, 2) + points.mean(axis=0) - points
    )
    reach = np.quantile(lengths(moves).max(axis=0), 0.9)
    return points + moves * np.clip(STRIDE / (reach + 1e-9), 1, MOST_EXAGGERATION)


def _is_in_pieces(points: Floats, faces: Ints, largest: Closed) -> bool:
    """Pieces that only touch are one shell, but not one surface."""
    shape, areas = largest.carrier @ points, face_areas(points, faces)
    share = face_areas(shape, largest.faces).sum() / areas.sum()
    if not ONE_BODY_SHARE <= share < 1 - MOST_OFF:
        return bool(share < ONE_BODY_SHARE)
    surface, centres = Surface.of(shape, largest.faces), face_centres(points, faces)
    gaps = lengths(surface.at(surface.nearest(centres)) - centres)
    return bool(areas[gaps > STANDING_OFF].sum() > MOST_OFF)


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


def _skin(poses: Floats, faces: Ints, vertex_count: int) -> tuple[Closed, Floats]:
    """A wrap whose vertices are tied to the pieces under them, and its own shape."""
    skin = wrap(poses, faces)
    coarse = decimate(skin.points, skin.faces, vertex_count)
    shape, seats = skin.points[coarse.kept], skin.seats[coarse.kept]
    tied = weighted_rows(faces[seats.face], seats.bary, poses.shape[1])
    # A share of the neighbours keeps apart the vertices that meet at a rim, and spans the opening within it.
    ring = averaging(sp.csr_matrix((np.ones(coarse.faces.size), half_edges(coarse.faces))))
    hold = 0.9 / (1 + (lengths(tied @ poses[0] - shape) / (5 * VOXEL)) ** 6)
    carrier = tied
    for _ in range(3):
        carrier = sp.csr_matrix(sp.diags(hold) @ tied + sp.diags(1 - hold) @ ring @ carrier)
        carrier.data[carrier.data < 0.002] = 0
        carrier.eliminate_zeros()
    return Closed(coarse.faces, averaging(carrier), np.full(poses.shape[1], -1)), shape


def _without_handles(closed: Closed, shape: Floats) -> tuple[Closed, Floats, Ints, bool]:
    """Each handle cut and capped; also a vertex at each cut, and whether the body is a ring."""
    if genus(closed.faces) > MOST_HANDLES:
        raise GeometryError(
            f"The mesh has {genus(closed.faces)} handles; the limit is {MOST_HANDLES}. Remesh it as a solid."
        )
    places, is_ring = np.empty((0, 3)), False
    while genus(closed.faces) > 0:
        loop, is_ring = loop_to_cut(shape, closed.faces)
        places = np.r_[places, shape[closed.faces.ravel()[loop[:1]]]]
        cut = close_surface(shape, np.delete(closed.faces, loop // 3, axis=0))
        owner = np.where(closed.owner < 0, -1, cut.owner[closed.owner])
        closed, shape = Closed(cut.faces, cut.carrier @ closed.carrier, owner), cut.carrier @ shape
    return closed, shape, nearest_rows(shape, places), is_ring
