"""Loose shells that both inputs have at like places, such as eyes, horns or hats, become each other."""

from itertools import product
from typing import NamedTuple

import numpy as np
import scipy

from tasks.geometry.mesh import diagonal, face_areas, interpolated, lengths, scatter, vertex_normals
from tasks.geometry.nearest import Surface, nearest_rows
from tasks.geometry.rotations import best_rotation
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.markers import NOWHERE, Landmarks
from tasks.model.proxy import Binding
from tasks.model.surface import SurfacePoints
from tasks.remesh.carrier import Carrier
from tasks.remesh.compatible_mesh import CompatibleMesh
from tasks.remesh.fine_surface import FineSurface

SAMPLES, MOST_SHELLS = 200, 60
NEAR = 0.03  # in sqrt(area): how far apart two may be rooted, besides half their own size
UNLIKE = np.log(3.0)  # the most that their lengths differ, or their proportions
THINNEST = 0.1  # of its length: a thinner shell is scaled as if it were this thick
SURROUNDINGS = 0.08
BALL = 0.2  # of its diagonal: how far from the landmark a shell draws the other surface onto itself
PROP = Binding.attachment.value


class ShellPair(NamedTuple):
    source: Ints  # its triangles
    target: Ints
    affine: Floats  # [4, 4] from the one onto the other, in the units of their `FineSurface`

    def swapped(self) -> "ShellPair":
        return ShellPair(self.target, self.source, np.linalg.inv(self.affine))


class _Shell(NamedTuple):
    rows: Ints
    is_prop: bool
    samples: Floats  # [SAMPLES, 3] from its centre
    centre: Floats
    extents: Floats  # [3] rising standard deviations
    axes: Floats  # [3, 3] their directions, as columns
    root: Floats  # [3] where it sits on the proxy
    anchors: SurfacePoints  # of its vertices


def paired_shells(carrier: Carrier, source: FineSurface, target: FineSurface) -> list[ShellPair]:
    ones, others = (
        [_described(body, rows) for rows in body.loose_shells[:MOST_SHELLS]] for body in (source, target)
    )
    if not (ones and others):
        return []
    costs, skin = np.zeros((len(ones), len(others))), target.coarse.surface
    for row, one in zip(costs, ones, strict=True):
        root = skin.at(carrier.images(carrier.locate(one.anchors))).mean(axis=0)
        for column, other in enumerate(others):
            ratios = np.log(one.extents / other.extents)
            apart = lengths(root - other.root) / (NEAR + min(one.extents[2], other.extents[2]) / 2)
            unlike = max(abs(ratios[2]), np.ptp(ratios)) / UNLIKE
            row[column] = max(apart, unlike) + (one.is_prop != other.is_prop)
    chosen = zip(*scipy.optimize.linear_sum_assignment(costs.clip(max=1)), strict=True)
    skins = [mix @ body.points for mix, body in zip(carrier.mixes, (source, target), strict=True)]
    return [
        ShellPair(ones[i].rows, others[j].rows, _affine(ones[i], others[j], skins))
        for i, j in chosen
        if costs[i, j] < 1
    ]


def _described(body: FineSurface, rows: Ints) -> _Shell:
    faces, is_prop = body.faces[rows], body.proxy.binding[rows[0]] == PROP
    samples = interpolated(body.points, faces, scatter(body.points, faces, SAMPLES))
    centre, (variances, axes) = samples.mean(axis=0), np.linalg.eigh(np.cov(samples.T))
    extents, anchors = (
        np.sqrt(variances.clip(THINNEST**2 * variances[2])),
        body.proxy.anchors[np.unique(faces)],
    )
    root = body.coarse.surface.at(anchors).mean(axis=0)
    return _Shell(rows, is_prop, samples - centre, centre, extents, axes, root, anchors)


def _affine(one: _Shell, other: _Shell, skins: list[Floats]) -> Floats:
    """Turned as the body round it is, or axis onto axis if that fits better; then stretched to match."""
    around = np.exp(-((lengths(skins[0] - one.root) / SURROUNDINGS) ** 2)) + 1e-12
    with_body = best_rotation(skins[0], skins[1], around)
    by_axes = (other.axes * signs @ one.axes.T for signs in product((1, -1), repeat=3))
    turns = [with_body, *(turn for turn in by_axes if np.linalg.det(turn) > 0)]
    whiten, stretch = one.axes / one.extents @ one.axes.T, other.axes * other.extents @ other.axes.T

    def misfit(turn: Floats) -> float:
        linear = stretch @ turn @ whiten
        moved = one.samples @ linear.T
        gaps = lengths(other.samples[nearest_rows(other.samples, moved)] - moved).mean()
        roots = lengths(linear @ (one.root - one.centre) - (other.root - other.centre))
        return float((gaps + roots / 4) / other.extents[2] + np.linalg.norm(turn - with_body) / 10)

    linear = stretch @ min(turns, key=misfit) @ whiten
    return np.r_[np.c_[linear, other.centre - linear @ one.centre], [[0, 0, 0, 1]]]


def on_partner(
    pair: ShellPair, points: Floats, faces: Ints, target: FineSurface
) -> tuple[Ints, SurfacePoints]:
    """The vertices of these triangles of the source's shell, and their places on the whole target."""
    vertices, moved = np.unique(faces), points @ pair.affine[:3, :3].T + pair.affine[:3, 3]
    partner, normals = Surface.of(target.points, target.faces[pair.target]), vertex_normals(moved, faces)
    reach = float(np.sqrt(face_areas(partner.points, partner.faces).sum())) / 8
    where = partner.nearest(moved[vertices], normals[vertices], reach)
    return vertices, SurfacePoints(pair.target[where.face], where.bary)


def onto_marked_shells(
    mesh: CompatibleMesh, lying: Mask, source: FineSurface, target: FineSurface, landmarks: Landmarks
) -> tuple[Ints, SurfacePoints]:
    """Where a landmark joins a painted eye to an eyeball: the vertices that go onto that, and where."""
    moved, places, skin = (
        [np.arange(0)],
        [NOWHERE],
        np.unique(mesh.faces[lying & source.proxy.body[mesh.parent]]),
    )
    starts = landmarks.source.interpolate(source.input_faces, source.points)
    goals, held = landmarks.target.interpolate(target.input_faces, target.points), landmarks.target.face
    painted = ~source.proxy.loose[landmarks.source.face] & (target.proxy.binding[held] != PROP)
    for rows in target.loose_shells[:MOST_SHELLS]:
        for mark in np.flatnonzero(painted & np.isin(held, rows)):
            arms = mesh.target[skin] - mesh.target[skin[lengths(mesh.source[skin] - starts[mark]).argmin()]]
            near = lengths(arms) < BALL * diagonal(target.points[target.faces[rows].ravel()])
            found = Surface.of(target.points, target.faces[rows]).nearest(goals[mark] + arms[near])
            moved.append(skin[near])
            places.append(SurfacePoints(rows[found.face], found.bary))
    return np.concatenate(moved), SurfacePoints.joined(*places)
