"""The bones that carry the surface, joined as the body is. A file's own tree is joined for animating it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.spatial import cKDTree

from tasks.geometry.mesh import face_areas, face_centres, lengths, scatter, sum_by, vertex_areas
from tasks.geometry.topology import weighted_rows
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.character import Skin

LEAST_FLESH = 1e-4  # of the area: a bone that dominates less is folded into another
MOST_BONES = 400
SAMPLES, SAMPLES_A_BONE = 6000, 150
# The cost of joining two bones, in sqrt(area), is the gap between their flesh: this share of it if the file
# joins them too, and otherwise this much more, or less than that where they share skin.
FILED_SHARE, UNFILED_COST = 0.2, 0.02
EXERCISED_AREA, STRETCH = 0.008, 0.6


class BoneTree(NamedTuple):
    """Parents come before their children. Lengths are in units of sqrt(area)."""

    names: tuple[str, ...]  # [B]
    parents: Ints  # [B] -1 for the root
    joints: Floats  # [B, 3] where each bone hangs on its parent
    weights: sp.csr_matrix  # [n, B]
    areas: Floats  # [B]
    below: Mask  # [B, B] row b holds bone b and all that hang on it
    filed: Ints  # [B] their numbers in the skin

    def exercised(self, points: Floats) -> Iterator[Floats]:
        """The bind pose with each sizeable branch in turn stretched from its joint.

        As in a clip, surfaces part unless they are joined or near their joint.
        """
        for bone in np.flatnonzero(self.below @ self.areas > EXERCISED_AREA)[1:]:
            yield points + STRETCH * (self.weights @ self.below[bone])[:, None] * (points - self.joints[bone])


def bone_tree(skin: Skin, faces: Ints, size: float) -> BoneTree:
    """For these triangles. Feet that hang on IK bones, and flat exports, get their true parents."""
    points, joints = skin.bind_pose / size, skin.joints / size
    where = scatter(points, faces, SAMPLES)
    samples = where.interpolate(faces, points)
    owner = heaviest(weighted_rows(faces[where.face], where.bary, len(points)) @ skin.weights)
    flesh = np.bincount(owner, minlength=len(joints)) / SAMPLES
    bones = np.sort(np.argsort(-flesh, kind="stable")[: min((flesh > LEAST_FLESH).sum(), MOST_BONES)])
    clouds = [samples[owner == bone] for bone in bones]
    clouds = [cloud[:: len(cloud) // SAMPLES_A_BONE + 1] for cloud in clouds]

    holder, filed = _holders(skin.parents, bones)
    loose = holder < 0  # such as a root, whose few weights go to the nearest flesh
    centres = np.array([cloud.mean(axis=0) for cloud in clouds])
    owned = sp.diags(vertex_areas(points, faces) + 1e-12) @ skin.weights
    middles = owned.T @ points / (np.asarray(owned.sum(axis=0)).T + 1e-30)
    holder[loose] = lengths(middles[loose, None] - centres).argmin(axis=1)
    weights = (skin.weights @ weighted_rows(holder[:, None], np.ones((len(holder), 1)), len(bones))).tocsr()

    gaps, contacts = _gaps(clouds)
    triangle_areas = face_areas(points, faces)
    on_faces = weighted_rows(faces, np.full(faces.shape, 1 / 3), len(points)) @ weights
    shared = (on_faces.T @ sp.diags(triangle_areas) @ on_faces).toarray()
    bond = shared / np.sqrt(np.outer(shared.diagonal(), shared.diagonal()) + 1e-30)
    gaps[bond > 0.01] = 0
    is_filed = filed[:, None] == np.arange(len(bones))
    costs = np.where(is_filed | is_filed.T, FILED_SHARE * gaps, gaps + UNFILED_COST * (1 - np.sqrt(bond)))
    areas = np.asarray(on_faces.T @ triangle_areas)
    root = int((_below(filed) @ areas).argmax())
    order, above = breadth_first_order(minimum_spanning_tree(np.triu(costs + 1e-6, 1)), root, directed=False)
    parents = np.r_[-1, np.argsort(order)[above[order[1:]]]]

    # A joint belongs to the bone that the file calls the child. An IK bone may begin anywhere.
    pivots = joints[bones]
    links = pivots[order]
    for bone, (own, parent) in enumerate(zip(order[1:], above[order[1:]], strict=True), start=1):
        if filed[parent] == own:
            links[bone] = pivots[parent]
        elif filed[own] != parent:
            seam = np.asarray(on_faces[:, own].multiply(on_faces[:, parent]).todense()).ravel()
            seam *= triangle_areas
            links[bone] = (
                seam @ face_centres(points, faces) / seam.sum() if seam.any() else contacts[own, parent]
            )
    names = tuple(skin.names[bone] for bone in bones[order])
    return BoneTree(names, parents, links, weights[:, order], areas[order], _below(parents), bones[order])


def heaviest(weights: sp.csr_matrix) -> Ints:
    """The column of each row's greatest weight."""
    rows = np.repeat(np.arange(weights.shape[0]), np.diff(weights.indptr))
    return weights.indices[np.lexsort((weights.data, rows))[weights.indptr[1:] - 1]].astype(np.int64)


def _holders(parents: Ints, bones: Ints) -> tuple[Ints, Ints]:
    """Among the `bones`: the nearest at or above each of the file's, and the nearest above each of them."""
    holder = np.full(len(parents) + 1, -1)
    holder[bones] = np.arange(len(bones))
    above = np.r_[parents, -1]
    for _ in range(len(parents)):
        waiting = (holder < 0) & (above >= 0)
        if not waiting.any():
            break
        holder[waiting], above[waiting] = holder[above[waiting]], above[above[waiting]]
    return holder[:-1], holder[parents[bones]]


def _below(parents: Ints) -> Mask:
    below, above = np.eye(len(parents), dtype=bool), parents.copy()
    while (held := np.flatnonzero(above >= 0)).size:
        below[above[held], held] = True
        above[held] = parents[above[held]]
    return below


def _gaps(clouds: list[Floats]) -> tuple[Floats, Floats]:
    """[B, B] the least distance between each two clouds, and [B, B, 3] where it is."""
    points, starts = np.concatenate(clouds), np.cumsum([0, *map(len, clouds)])[:-1]
    cloud = np.repeat(np.arange(len(clouds)), [len(own) for own in clouds])
    gaps, contacts = [], []
    for own in clouds:
        distance = cKDTree(own).query(points)[0]
        gaps.append(np.minimum.reduceat(distance, starts))
        near = np.exp((gaps[-1][cloud] - distance) / 0.01)
        contacts.append(
            sum_by(cloud, near[:, None] * points, len(clouds)) / np.bincount(cloud, near)[:, None]
        )
    return np.array(gaps), np.array(contacts)
