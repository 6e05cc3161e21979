"""Tell the shells that are worn or carried from those that make up the body."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from tasks.geometry.mesh import face_areas, face_centres, lengths, sum_by
from tasks.geometry.topology import weighted_rows
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.character import Character, Skin
from tasks.rig.skin.bone_tree import heaviest
from tasks.rig.skin.names import Word, words_in

RIGID_SHARE = 0.9  # of its weight on one bone
RIGID_STRAIN = 0.03
SLENDER, FLAT = 0.15, 0.27  # the ratio of a principal extent to the next larger one
LIKE_TWINS = 0.1
SLIGHT, LARGEST = 0.002, 0.3  # of the area: a stud needs no decision, and no prop is as large as that
WEARER_SHARE = 0.3  # of the largest flesh on its bone


class Shapes(NamedTuple):
    areas: Floats  # [S]
    centres: Floats  # [S, 3]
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
        return Shapes(total, centres, np.sqrt(variances.clip(1e-12)))

    def thin(self) -> Mask:
        """A blade, a shield or a cloth."""
        short, middle, long = self.extents.T
        return (middle < SLENDER * long) | (short < FLAT * middle)

    def twinned(self) -> Mask:
        """A body's pieces come in pairs, or lie in its middle."""
        sizeable, twinned = np.flatnonzero(self.areas > SLIGHT / 2), np.ones(len(self.areas), bool)
        traits = np.log(np.c_[self.areas, self.extents[:, 1:]][sizeable])
        twinned[sizeable] = (np.abs(traits[:, None] - traits).max(axis=2) < LIKE_TWINS).sum(axis=1) > 1
        return twinned


def rigid_shells(poses: Floats, faces: Ints, shell: Ints) -> Mask:
    """[S] those whose vertices keep their distances from two others of theirs in all poses [F, n, 3]."""
    first, last = (
        faces[order][np.unique(shell[order], return_index=True)[1], 0]
        for order in (slice(None), slice(None, None, -1))
    )
    spans = np.array([lengths(poses[:, faces[:, 1]] - poses[:, ends[shell]]) for ends in (first, last)])
    change, span = (np.bincount(shell, values.sum(axis=0)) for values in (np.ptp(spans, axis=1), spans[:, 0]))
    return change <= RIGID_STRAIN * span


def find_attachments(character: Character, points: Floats, shell: Ints, rigid: Mask) -> Mask:
    """[S], for the `shell` of each triangle, in the pose `points` of unit area."""
    shapes = Shapes.of(points, character.faces, shell)
    single = ~shapes.twinned() & (shapes.areas < LARGEST)
    if character.skin is None:
        return rigid & single & shapes.thin()
    flesh = _flesh(character.skin, points, character.faces, shell)
    bone, rigid = heaviest(flesh), flesh.max(axis=1).toarray().ravel() > RIGID_SHARE * shapes.areas
    is_prop = np.array([Word.prop in words_in(name) for name in character.skin.names])
    found = flesh @ is_prop > shapes.areas / 2
    found |= single & shapes.thin() & (rigid | (shapes.extents[:, 0] < FLAT * shapes.extents[:, 1]))
    for worn in np.flatnonzero(single & rigid & ~found):
        found[worn] = _is_perched(
            character, points, shell, shapes, flesh[:, bone[worn]].toarray().ravel(), worn
        )
    if character.face_part is not None:
        found[shell[_prop_parts(character, character.skin, points)[character.face_part]]] = True
    # A character that is called "Sword", or that is one, keeps its body.
    return found if shapes.areas[~found].sum() > LARGEST else np.zeros_like(found)


def _flesh(skin: Skin, points: Floats, faces: Ints, group: Ints) -> sp.csr_matrix:
    """[groups, B] the area that follows each bone."""
    thirds = np.repeat(face_areas(points, faces)[:, None] / 3 + 1e-30, 3, axis=1)
    members = weighted_rows(group[:, None], np.ones((len(group), 1)), group.max() + 1)
    flesh = members.T @ weighted_rows(faces, thirds, len(points)) @ skin.weights
    return sp.csr_matrix(flesh)


def _prop_parts(character: Character, skin: Skin, points: Floats) -> Mask:
    """Meshes on one bone that are named as props, or are thin and held by a body that is skinned."""
    assert character.face_part is not None
    shapes = Shapes.of(points, character.faces, character.face_part)
    flesh = _flesh(skin, points, character.faces, character.face_part)
    rigid = flesh.max(axis=1).toarray().ravel() > RIGID_SHARE * shapes.areas
    named = np.array([Word.prop in words_in(name) for name in character.parts[: len(rigid)]])
    is_skinned = shapes.areas[~rigid].sum() > LARGEST / 2
    return (named & (rigid | (shapes.areas < LARGEST))) | (rigid & shapes.thin() & is_skinned)


def _is_perched(
    character: Character, points: Floats, shell: Ints, shapes: Shapes, flesh: Floats, worn: int
) -> bool:
    """As a hat is: mostly outside the shell that covers its bone, at the end of a chain."""
    skin = character.skin
    assert skin is not None
    vertex = character.faces[(shell == worn).argmax(), 0]
    bone = int(heaviest(skin.weights[vertex])[0])
    joint = skin.joints[bone] * np.ptp(points) / np.ptp(skin.bind_pose)
    wearers = np.flatnonzero(flesh > WEARER_SHARE * flesh.max())
    wearer = wearers[lengths(shapes.centres[wearers] - joint).argmin()]
    if wearer == worn or (skin.parents == bone).sum() > 1:
        return False
    corners = character.faces[shell == wearer].ravel()
    covered = points[corners[skin.weights[corners][:, bone].toarray().ravel() > 0.5]]
    own = character.faces[shell == worn]
    centres = face_centres(points, own)
    outside = (
        (centres < covered.min(axis=0, initial=np.inf)) | (centres > covered.max(axis=0, initial=-np.inf))
    ).any(axis=1)
    return bool(len(covered) and face_areas(points, own) @ outside > 0.6 * shapes.areas[worn])
