"""Tell the shells that are worn or carried from those that make up the body."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.spatial import cKDTree

from tasks.geometry.mesh import face_areas, face_centres, lengths, scatter, sum_by
from tasks.geometry.nearest import nearest_rows
from tasks.geometry.rotations import best_rotation
from tasks.geometry.topology import twins, weighted_rows
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.character import Character, Skin
from tasks.rig.skin.bone_tree import heaviest
from tasks.rig.skin.names import Word, words_in

RIGID_SHARE = 0.9  # of its weight on one bone
RIGID_SLACK = 0.004  # in sqrt(area)
PROBES = 4000
SLENDER, FLAT = 0.13, 0.27  # the shortest principal extent over the longest, and over the middle one
CLOTH = 0.5  # as FLAT, for what is named as a cape and bends
LIKE_TWINS = 0.1
SLIGHT, LARGEST = 0.002, 0.3  # of the area: a stud needs no decision, and no prop is as large as that
WEARER_SHARE = 0.2  # of the largest flesh on its bone
STUB = 1 / 3  # of the area of the piece that it bears
PERCHED = 0.6
CONTACT_SAMPLES, CONTACT = 20_000, 0.012
SPAN = 0.7  # of its length, or of its rim


class Shapes(NamedTuple):
    areas: Floats  # [S]
    triangles: Ints  # [S]
    extents: Floats  # [S, 3] standard deviations along the principal axes, rising

    @staticmethod
    def of(points: Floats, faces: Ints, group: Ints) -> "Shapes":
        """Of the groups of triangles."""
        areas, count = face_areas(points, faces), group.max() + 1
        total, corners = np.bincount(group, areas) + 1e-30, points[faces]
        centres = sum_by(group, areas[:, None] * corners.mean(axis=1), count) / total[:, None]
        arms = corners - centres[group, None]
        arms = np.concatenate([arms, arms.sum(axis=1, keepdims=True)], axis=1)
        moments = (arms.swapaxes(1, 2) @ arms).reshape(-1, 9) * (areas / 12)[:, None]
        variances = np.linalg.eigvalsh(sum_by(group, moments, count).reshape(-1, 3, 3)) / total[:, None]
        return Shapes(total, np.bincount(group), np.sqrt(variances.clip(1e-12)))

    def thin(self) -> Mask:
        """A blade, a shield or a cloth."""
        short, middle, long = self.extents.T
        return (short < SLENDER * long) | (short < FLAT * middle)

    def on_one_bone(self, flesh: sp.csr_matrix) -> Mask:
        """Given their `_flesh`."""
        return flesh.max(axis=1).toarray().ravel() > RIGID_SHARE * self.areas

    def twinned(self) -> Mask:
        """A body's pieces come in pairs, or lie in its middle."""
        sizeable, twinned = np.flatnonzero(self.areas > SLIGHT / 2), np.ones(len(self.areas), bool)
        traits = np.log(np.c_[self.areas, self.triangles, self.extents[:, 1:]][sizeable])
        like = np.abs(traits[:, None] - traits) < LIKE_TWINS
        # Twins that bend differ in their extents.
        twinned[sizeable] = (like[..., 0] & (like[..., 1] | like[..., 2:].all(axis=2))).sum(axis=1) > 1
        return twinned


def find_attachments(character: Character, points: Floats, frames: Floats, shell: Ints) -> Mask:
    """[S], for the `shell` of each triangle. `points` is a pose of unit area, and `frames` are others."""
    shapes, skin = Shapes.of(points, character.faces, shell), character.skin
    single, whole = ~shapes.twinned() & (shapes.areas < LARGEST), ~_patches(points, character.faces, shell)
    if skin is None:
        found = _by_motion(character.faces, points, frames, shell, shapes, single) & whole
    else:
        found = _by_skin(character, skin, points, shell, shapes, single & whole)
    # A character that is called "Sword", or that is one, keeps its body.
    return found if shapes.areas[~found].sum() > LARGEST else np.zeros_like(found)


def _by_motion(
    faces: Ints, points: Floats, frames: Floats, shell: Ints, shapes: Shapes, single: Mask
) -> Mask:
    """What moves rigidly together is one bone. A prop is thin, or is on one of two twin limbs alone."""
    probes = faces[:: len(faces) // PROBES + 1, 0]
    owner, areas = shell[:: len(faces) // PROBES + 1], face_areas(points, faces)[:: len(faces) // PROBES + 1]
    sizeable = np.flatnonzero((shapes.areas > SLIGHT) & (np.bincount(owner, minlength=len(single)) > 2))
    places, paths, follows = points[probes], frames[:, probes], {}
    for number in sizeable:
        share = (owner == number) / (owner == number).sum()
        turns = best_rotation(places, paths, share)
        moved = (places - share @ places) @ turns.swapaxes(1, 2) + (share @ paths)[:, None]
        follows[number] = lengths(moved - paths).max(axis=0) < RIGID_SLACK
    rigid = np.zeros(len(single), bool)
    rigid[sizeable] = [follows[number][owner == number].all() for number in sizeable]
    found = _with_a_free_end(rigid & single & shapes.thin(), points, frames, faces, shell)
    for number in np.flatnonzero(rigid & ~found):
        flesh = follows[number] & ~rigid[owner] & (shapes.areas[owner] > SLIGHT)
        is_held = flesh.any() and np.average(single[owner[flesh]], weights=areas[flesh] + 1e-30) < 0.1
        # A head of its own sits on the stub of a neck, where a prop has a whole hand or head to hold it.
        on_the_trunk = shapes.areas[owner[flesh]].max(initial=0) >= LARGEST
        is_held &= not (on_the_trunk and areas[flesh].sum() < STUB * areas[owner == number].sum())
        found[number] = (
            is_held and (single[number] or shapes.thin()[number]) and areas[flesh].sum() < areas.sum() / 10
        )
    return found


def _by_skin(
    character: Character, skin: Skin, points: Floats, shell: Ints, shapes: Shapes, single: Mask
) -> Mask:
    flesh = _flesh(skin, points, character.faces, shell)
    bone, rigid = heaviest(flesh), shapes.on_one_bone(flesh)
    is_prop = np.array([Word.prop in words_in(name) for name in skin.names])
    found = single & shapes.thin() & (rigid | (shapes.extents[:, 0] < FLAT * shapes.extents[:, 1]))
    found = _with_a_free_end(found, points, points[None], character.faces, shell)
    for worn in np.flatnonzero(single & rigid & ~found).tolist():
        found[worn] = _is_perched(skin, int(bone[worn]), points, character.faces, shell, worn)
    found |= flesh @ is_prop > shapes.areas / 2
    if character.face_part is not None:
        found[shell[_prop_parts(character, skin, points)[character.face_part]]] = True
    return found


def _with_a_free_end(found: Mask, points: Floats, frames: Floats, faces: Ints, shell: Ints) -> Mask:
    """Not those that touch the body at both ends, as a forearm does."""
    if not found.any():
        return found
    where = scatter(points, faces, CONTACT_SAMPLES)
    owner, samples = shell[where.face], where.interpolate(faces, points)
    while found.any() and (body := np.flatnonzero(~found[owner])).size:
        own = np.flatnonzero(found[owner])
        near = body[nearest_rows(samples[body], samples[own])]
        gaps = [
            lengths(where[own].interpolate(faces, pose) - where[near].interpolate(faces, pose))
            for pose in frames
        ]
        touches, spanning = np.max(gaps, axis=0) < CONTACT, np.zeros_like(found)
        for number in np.unique(owner[own[touches]]):
            mine = owner[own] == number
            arms = samples[own[mine]] - samples[own[mine]].mean(axis=0)
            along = arms @ np.linalg.eigh(arms.T @ arms)[1][:, 2]
            spanning[number] = np.ptp(along[touches[mine]]) >= SPAN * np.ptp(along)
        if not spanning.any():
            break
        found = found & ~spanning
    return found


def _patches(points: Floats, faces: Ints, shell: Ints) -> Mask:
    """Open shells whose rims meet those of others, and so make up one skin."""
    rim = np.flatnonzero(twins(faces) == -1)
    holder, places = shell[rim // 3], points[faces.ravel()[rim]]
    if len(np.unique(holder)) < 2:
        return np.zeros(shell.max() + 1, bool)
    gaps, near = cKDTree(places).query(places, min(8, len(rim)))
    sewn = ((holder[near] != holder[:, None]) & (gaps < CONTACT)).any(axis=1)
    return np.bincount(holder, sewn - SPAN, shell.max() + 1) > 0


def _flesh(skin: Skin, points: Floats, faces: Ints, group: Ints) -> sp.csr_matrix:
    """[groups, B] the area that follows each bone."""
    thirds = np.repeat(face_areas(points, faces)[:, None] / 3 + 1e-30, 3, axis=1)
    members = weighted_rows(group[:, None], np.ones((len(group), 1)), group.max() + 1)
    flesh = members.T @ weighted_rows(faces, thirds, len(points)) @ skin.weights
    return sp.csr_matrix(flesh)


def _prop_parts(character: Character, skin: Skin, points: Floats) -> Mask:
    """Meshes that are named as props, or are thin and held on one bone by a body that is skinned."""
    assert character.face_part is not None
    shapes = Shapes.of(points, character.faces, character.face_part)
    rigid = shapes.on_one_bone(_flesh(skin, points, character.faces, character.face_part))
    named = np.array([Word.prop in words_in(name) for name in character.parts[: len(rigid)]])
    is_skinned = shapes.areas[~rigid].sum() > LARGEST / 2
    return (named & (rigid | (shapes.extents[:, 0] < CLOTH * shapes.extents[:, 1]))) | (
        rigid & shapes.thin() & is_skinned
    )


def _is_perched(skin: Skin, bone: int, points: Floats, faces: Ints, shell: Ints, worn: int) -> bool:
    """As a hat is: it is mostly outside the box round the shell that clothes its bone's joint."""
    on_bone = skin.weights[:, bone].toarray().ravel()[faces].min(axis=1) > 0.5
    areas, centres = face_areas(points, faces) * on_bone, face_centres(points, faces)
    flesh = np.bincount(shell, areas)
    wearers = np.flatnonzero(flesh > WEARER_SHARE * flesh.max())
    joint = skin.joints[bone] * np.ptp(points) / np.ptp(skin.bind_pose)
    reach = np.bincount(shell, areas * lengths(centres - joint))[wearers] / flesh[wearers]
    if len(wearers) == 0 or (wearer := wearers[reach.argmin()]) == worn or (skin.parents == bone).sum() > 1:
        return False
    clothed = points[faces[on_bone & (shell == wearer)].ravel()]
    outside = ((centres < clothed.min(axis=0)) | (centres > clothed.max(axis=0))).any(axis=1)
    return bool(areas[outside & (shell == worn)].sum() > PERCHED * flesh[worn])
