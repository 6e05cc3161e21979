"""Fold away what of a layer would stick out of the other body once that is whole.

Such triangles are cut loose in small patches, each of which ends as one point. So each end of the morph is
that input's surface and nothing else.
"""

import numpy as np
from scipy.spatial import cKDTree

from tasks.geometry.mesh import area_normals, diagonal, face_centres, lengths, sum_by, unit
from tasks.geometry.nearest import Surface
from tasks.geometry.topology import components, highest_in_each, twins
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.surface import SurfacePoints
from tasks.remesh.compatible_mesh import CompatibleMesh

# Of the diagonal: how far a triangle may lie over the surface, and under it. Pieces have too many creases to
# be followed so closely, and what is under them is not seen.
OVER, UNDER, UNDER_PIECES = 0.0005, 0.0006, 0.004
LEVEL = 0.75  # the cosine within which it may lie aslant, unless it is under the surface
PROBES = np.r_[np.full((1, 3), 1 / 3), 0.48 - 0.44 * np.eye(3), 0.12 + 0.64 * np.eye(3)]
PATCH, BURIED_PATCH = 0.02, 0.08  # in sqrt(area)


def sticking_out(
    faces: Ints, where: SurfacePoints, surface: Surface, poses: Floats, depth: float = UNDER
) -> Mask:
    """Of a mesh on the surface, the triangles that show in one of its `poses` [n, F, 3], or face into it."""
    out = np.zeros(len(faces), bool)
    for pose in poses.swapaxes(0, 1):
        out[~out] = _shows(faces[~out], where, surface.moved(pose), depth)
    return out


def _shows(faces: Ints, where: SurfacePoints, surface: Surface, depth: float) -> Mask:
    points, size = surface.at(where), diagonal(surface.points)
    corners, normals = points[faces], unit(area_normals(points, faces))
    shows = np.zeros(len(faces), bool)
    for number, bary in enumerate(PROBES):
        probes = bary @ corners
        below = surface.walk(where.face[faces[:, bary.argmax()]], probes)
        offsets, up = (probes - surface.at(below)) / size, surface.normals[below.face]
        gaps, heights = lengths(offsets), (offsets * up).sum(axis=1)
        under = heights < -0.5 * gaps - 0.02 * OVER
        shows |= gaps > np.where(under, depth, OVER)
        shows |= (normals * up).sum(axis=1) < np.where(under, -1 if number else 0, LEVEL)
    return shows & (lengths(normals) > 0)


def patches(
    mesh: CompatibleMesh, numbered: Ints, tucked: Mask, lying: Mask, loose: Mask, marked: Mask
) -> Ints:
    """[M] for each `tucked` triangle, the vertex of the `numbered` faces at which its patch ends; else -1.

    What is not `lying` on the target is buried, or is a `loose` shell, which is one patch. A `marked`
    triangle is a patch by itself, so that it ends where it belongs.
    """
    rows, ends = np.flatnonzero(tucked), np.full(len(mesh.faces), -1)
    if len(rows) == 0:
        return ends
    faces = mesh.faces[rows]
    centres = face_centres(mesh.target, faces)
    cell = np.zeros(len(rows), np.int64)
    for kind, (own, radius) in enumerate(((lying[rows], PATCH), (~(lying | loose)[rows], BURIED_PATCH))):
        cell[own] = 2 * _cells(centres[own], radius) + kind + 1
    alone = (marked & lying)[rows]
    cell[alone] = -1 - np.arange(alone.sum())
    twin = twins(faces)
    one = np.flatnonzero(twin >= 0)
    one, other = one // 3, twin[one] // 3
    alike = cell[one] == cell[other]
    patch = components(len(rows), one[alike], other[alike])
    middles = sum_by(patch, centres, patch.max() + 1) / np.bincount(patch)[:, None]
    corners, owner = faces.ravel(), np.repeat(patch, 3)
    middlemost = highest_in_each(owner, -lengths(mesh.target[corners] - middles[owner]))
    ends[rows] = numbered[rows].ravel()[middlemost][patch]
    return ends


def _cells(points: Floats, radius: float) -> Ints:
    """Each free point in turn claims the free ones within the radius. A grid would depend on the heading."""
    cell, tree = np.full(len(points), -1), cKDTree(points)
    for seed in range(len(points)):
        if cell[seed] < 0:
            near = np.array(tree.query_ball_point(points[seed], radius))
            cell[near[cell[near] < 0]] = seed
    return cell


def cut_loose(faces: Ints, ends: Ints, count: int) -> tuple[Ints, Ints, Ints]:
    """The faces with each patch on vertices of its own; for each vertex, its original and where it ends.

    The first `count` keep their numbers, and go to the triangles that are in no patch where there are any.
    """
    keys, corner = np.unique(faces * (count + 1) + ends[:, None] + 1, return_inverse=True)
    vertex, end = np.divmod(keys, count + 1)
    extra = np.diff(vertex, prepend=-1) == 0
    number = np.where(extra, count + np.cumsum(extra) - 1, vertex)
    original = np.r_[np.arange(count), vertex[extra]]
    final = np.arange(len(original))
    final[number] = np.where(end > 0, end - 1, number)
    return number[corner].reshape(-1, 3), original, final
