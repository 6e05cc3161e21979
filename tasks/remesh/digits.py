"""Lay each finger on its partner. They are too fine for the proxies, so this works on the real surfaces."""

import numpy as np

from tasks.geometry.mesh import lengths, unit, vertex_normals
from tasks.geometry.nearest import Surface
from tasks.geometry.rotations import swing
from tasks.model.anatomy import Digit
from tasks.model.arrays import Floats, Ints
from tasks.model.correspondence import DigitPair
from tasks.remesh.compatible_mesh import CompatibleMesh
from tasks.remesh.fine_surface import FineSurface


def digit_pins(
    mesh: CompatibleMesh, source: FineSurface, target: FineSurface, pairs: tuple[DigitPair, ...]
) -> tuple[Ints, Floats]:
    """The vertices on the source's digits, and their places: as far along and round the partner."""
    vertices, goals = [np.arange(0)], [np.zeros((0, 3))]
    normals = vertex_normals(mesh.source, mesh.faces) if pairs else np.zeros((0, 3))
    for one, other, rotation in pairs:
        inside = np.isin(np.arange(len(source.points)), source.proxy.welded[one.vertices])
        own = np.flatnonzero((mesh.mix @ inside > 0.9) & (lengths(normals) > 0))
        faces = target.fine.surface.faces
        faces = faces[np.isin(faces, target.proxy.welded[other.vertices]).any(axis=1)]
        if len(own) == 0 or len(faces) == 0:
            continue
        (link, share, arms), (_, _, others) = (
            _along(one, mesh.source[own]),
            _along(other, target.points[other.vertices]),
        )
        steps = np.diff(other.axis, axis=0)
        turns = (swing(unit(np.diff(one.axis, axis=0)) @ rotation.T, unit(steps)) @ rotation)[link]
        radius = float(np.median(lengths(others)))
        arms = np.einsum("nij,nj->ni", turns, arms) * radius / (np.median(lengths(arms)) + 1e-12)
        surface, facing = Surface.of(target.points, faces), np.einsum("nij,nj->ni", turns, normals[own])
        vertices.append(own)
        goals.append(
            surface.at(
                surface.nearest(other.axis[link] + share[:, None] * steps[link] + arms, facing, radius)
            )
        )
    return np.concatenate(vertices), np.concatenate(goals)


def _along(digit: Digit, points: Floats) -> tuple[Ints, Floats, Floats]:
    """For each point: the nearest link of the axis, how far along that it is, and its offset from there."""
    steps, offsets = np.diff(digit.axis, axis=0), points[:, None] - digit.axis[:-1]
    shares = ((offsets * steps).sum(axis=2) / (lengths(steps) ** 2 + 1e-30)).clip(0, 1)
    arms = offsets - shares[..., None] * steps
    nearest = np.arange(len(points)), lengths(arms).argmin(axis=1)
    return nearest[1], shares[nearest], arms[nearest]
