"""A character's named parts, and leaving some out. Vertices keep their numbers.

The compiled loops are imported late, as most files need none of this.
"""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np

from tasks.geometry.full_size import first_pose
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.character import Character
from tasks.model.errors import require

MOST_LISTED = 60
# A ground is this thin for its width, and lies in this lowest share of the height of what stands on it.
GROUND_THICKNESS, GROUND_LEVEL = 0.06, 0.15


def with_named_parts(character: Character) -> Character:
    """If the file names none, its shells are numbered, largest first."""
    if character.face_part is not None:
        return character
    from tasks.geometry.mesh import face_areas

    shell = _shells(character)
    order = np.argsort(-np.bincount(shell, face_areas(first_pose(character), character.faces)), kind="stable")
    names = tuple(f"shell-{number + 1}" for number in range(len(order)))
    return replace(character, parts=names, face_part=np.argsort(order)[shell])


def without_parts(character: Character, patterns: Sequence[str], key: str) -> Character:
    """Each pattern is a name, or has wildcards as in the shell. `key` is the setting that gave them."""
    if not patterns:
        return character
    character, chosen = with_named_parts(character), list[int]()
    names = character.parts
    for pattern in patterns:
        exact = [number for number, name in enumerate(names) if name == pattern]
        found = exact or [number for number, name in enumerate(names) if fnmatchcase(name, pattern)]
        require(bool(found), f"{key}: no part is called {pattern!r}. There are {_listed(names)}.")
        chosen += found
    kept = ~np.isin(np.asarray(character.face_part), chosen)
    require(bool(kept.any()), f"{key} leaves out every part. Keep at least one.")
    return _with_only(character, kept, "Left out, as asked")


def without_scenery(character: Character) -> Character:
    """Without a ground plane, or what stands beside a skinned character and is no part of its rig."""
    character = _without_ground(character)
    if character.skin is None or character.face_part is None:
        return character
    idle = (character.skin.weights @ character.skin.idle)[character.faces[:, 0]] > 0.5
    if idle.all() or not idle.any():
        return character
    places, up = first_pose(character)[character.faces].mean(axis=1), "xyz".index(character.up_axis or "y")
    low, high = places[~idle].min(axis=0), places[~idle].max(axis=0)
    aside = np.delete((places < low) | (places > high), up, axis=1).any(axis=1)
    # A hat that was never parented is neither on the ground nor off to one side.
    grounded = np.bincount(character.face_part, places[:, up] < low[up] + GROUND_LEVEL * (high - low)[up]) > 0
    standing = idle & (grounded | (np.bincount(character.face_part, aside - 0.5) > 0))[character.face_part]
    return _with_only(character, ~standing, "Scenery is left out") if standing.any() else character


def _without_ground(character: Character) -> Character:
    """A ground is a level sheet or slab under all the rest, and at least as wide."""
    points = first_pose(character)
    for up in map("xyz".index, character.up_axis or "yz"):
        if not _has_a_wide_foot(points, character.faces, up):
            continue
        shell, corners = _shells(character), points[character.faces]
        lows, highs = np.full((shell.max() + 1, 3), np.inf), np.full((shell.max() + 1, 3), -np.inf)
        np.minimum.at(lows, shell, corners.min(axis=1))
        np.maximum.at(highs, shell, corners.max(axis=1))
        widths = np.delete(highs - lows, up, axis=1)
        level = highs[:, up] - lows[:, up] < GROUND_THICKNESS * widths.min(axis=1)
        if level.all():
            continue
        low, high = lows[~level].min(axis=0), highs[~level].max(axis=0)
        under = highs[:, up] < low[up] + GROUND_LEVEL * (high - low)[up]
        ground = level & under & (widths.prod(axis=1) >= np.delete(high - low, up).prod())
        if ground.any():
            return _with_only(with_named_parts(character), ~ground[shell], "A ground plane is left out")
    return character


def _has_a_wide_foot(points: Floats, faces: Ints, up: int) -> bool:
    """A quick sign of a ground: the vertices that share no triangle with the upper half are spread widely."""
    heights, used = points[:, up], np.bincount(faces.ravel(), minlength=len(points)) > 0
    low = used & (heights < (heights[used].min() + heights[used].max()) / 2)
    low[faces[~low[faces].all(axis=1)]] = False
    foot, whole = (
        np.delete(np.ptp(points[own], axis=0), up).prod() if own.any() else 0 for own in (low, used)
    )
    return bool(foot > whole / 2)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:MOST_LISTED]) + ", ..." * (len(names) > MOST_LISTED)


def _shells(character: Character) -> Ints:
    from tasks.geometry.topology import shells

    return shells(character.vertices.shape[1], character.faces)


def _with_only(character: Character, kept: Mask, why: str) -> Character:
    names = dict.fromkeys(character.parts[part] for part in np.unique(np.asarray(character.face_part)[~kept]))

    return replace(
        character,
        faces=character.faces[kept],
        face_part=np.asarray(character.face_part)[kept],
        appearance=character.appearance and character.appearance.of_faces(kept),
        file_faces=character.faces if character.file_faces is None else character.file_faces,
        notes=(*character.notes, f"{why}: {_listed(list(names))}."),
    )
