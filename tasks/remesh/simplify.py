"""Inputs with fewer triangles, on some of their own vertices, for a budget that is below their own count."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tasks.geometry.full_size import first_pose, full_size_frames
from tasks.geometry.mesh import diagonal, lengths
from tasks.geometry.nearest import Surface
from tasks.geometry.topology import compact
from tasks.model.appearance import Appearance, Shading
from tasks.model.arrays import Floats, Ints
from tasks.model.character import Character
from tasks.model.surface import SurfacePoints
from tasks.remesh.collapse import Collapsed, collapse

POSES = 3
SAME_LOOK = 1e-4  # in UV and colour


class Simplified(NamedTuple):
    character: Character
    parent: Ints  # [k] the input's triangle that each one began as
    gap: float  # % of the diagonal: 99% of the input's vertices are this near to it


def simplified(characters: tuple[Character, ...], most: int) -> tuple[Simplified, ...]:
    """To about `most` triangles in all, shared so that each loses alike. One mesh in two clips stays one."""
    if len(characters) == 2 and np.array_equal(characters[0].faces, characters[1].faces):
        poses, faces = _welded(np.concatenate([_poses(own) for own in characters]), characters[0].faces)
        left = collapse(poses, faces, _wedges(faces, characters), most // 2)
        return tuple(_reduced(own, left) for own in characters)
    meshes = [_welded(_poses(own), own.faces) for own in characters]
    vertex = np.cumsum([0, *(own.vertices.shape[1] for own in characters)])
    face = np.cumsum([0, *(len(own.faces) for own in characters)])
    whole = collapse(
        np.hstack([poses for poses, _ in meshes]),
        np.vstack([faces + first for (_, faces), first in zip(meshes, vertex, strict=False)]),
        np.vstack([_wedges(faces, (own,)) for (_, faces), own in zip(meshes, characters, strict=True)]),
        most,
    )
    found = []
    for side, character in enumerate(characters):
        rows, faces, corners = (
            part[(face[side] <= whole.rows) & (whole.rows < face[side + 1])] for part in whole
        )
        found.append(
            _reduced(character, Collapsed(rows - face[side], faces - vertex[side], corners - 3 * face[side]))
        )
    return tuple(found)


def on_input(where: SurfacePoints, simple: Simplified, original: Character) -> SurfacePoints:
    """Points of the simplified mesh, at their nearest places on the input itself."""
    faces = simple.character.faces
    points = where.interpolate(faces, simple.character.vertices[full_size_frames(original)[0]])
    return _nearest(Surface.of(first_pose(original), original.faces), simple.parent[where.face], points)


def _nearest(surface: Surface, start: Ints, points: Floats) -> SurfacePoints:
    one, other = surface.walk(start, points), surface.nearest(points)
    better = lengths(surface.at(other) - points) < lengths(surface.at(one) - points)
    one.face[better], one.bary[better] = other.face[better], other.bary[better]
    return one


def _poses(character: Character) -> Floats:
    frames = full_size_frames(character)
    poses = character.vertices[frames[np.arange(POSES) * len(frames) // POSES]].astype(float)
    return (poses - poses.mean(axis=1, keepdims=True)) / diagonal(poses[0, character.faces.ravel()])


def _welded(poses: Floats, faces: Ints) -> tuple[Floats, Ints]:
    """Or else the two sides of an open seam would part."""
    _, first, kind = np.unique(np.hstack(list(poses)), axis=0, return_index=True, return_inverse=True)
    return poses, first[kind.ravel()][faces]


def _wedges(faces: Ints, characters: tuple[Character, ...]) -> Ints:
    columns = [faces]
    for look in (own.appearance for own in characters if own.appearance):
        columns += [np.rint(own / SAME_LOOK) for own in (*look.all_uvs, look.colors) if own is not None]
        columns += [] if look.face_material is None else [np.repeat(look.face_material, 3)]
        columns += [look.shading.groups] if look.shading else []
    table = np.hstack([column.reshape(faces.size, -1) for column in columns]).astype(np.int64)
    return np.unique(table, axis=0, return_inverse=True)[1].reshape(-1, 3)


def _reduced(character: Character, left: Collapsed) -> Simplified:
    (faces, kept), skin, parts = compact(left.faces), character.skin, character.face_part
    simple = replace(
        character,
        vertices=character.vertices.take(kept, axis=1),
        faces=faces,
        appearance=character.appearance and _look(character.appearance, left),
        face_part=None if parts is None else parts[left.rows],
        skin=skin and replace(skin, weights=skin.weights[kept], bind_pose=skin.bind_pose[kept]),
        file_faces=None,
    )
    pose, (used, corner) = first_pose(character).astype(float), np.unique(character.faces, return_index=True)
    surface, start = Surface.of(pose[kept], faces), np.searchsorted(left.rows, corner // 3)
    gaps = lengths(surface.at(_nearest(surface, start.clip(max=len(faces) - 1), pose[used])) - pose[used])
    return Simplified(simple, left.rows, 100 * float(np.percentile(gaps, 99)) / diagonal(pose[used]))


def _look(look: Appearance, left: Collapsed) -> Appearance:
    """Hard edges stay. Authored normals were made for triangles that are gone."""
    look = replace(look, shading=look.shading and Shading(look.shading.groups))
    look = look.with_corners(lambda values: values.reshape(-1, *values.shape[2:])[left.corners])
    return replace(look, face_material=None if look.face_material is None else look.face_material[left.rows])
