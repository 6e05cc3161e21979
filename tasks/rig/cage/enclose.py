"""Make a cage hold every vertex: push it out as little as will do, then cap what still pokes through."""

from typing import NamedTuple

import numpy as np

from tasks.geometry.kernel import kernel
from tasks.geometry.mesh import area_normals, lengths, unit
from tasks.geometry.nearest import Surface
from tasks.geometry.topology import highest_in_each
from tasks.geometry.vector import along, dot, minus, put, row
from tasks.model.arrays import Floats, Ints
from tasks.rig.cage.shell import Shell
from tasks.rig.cage.winding import Rays

CLEARANCE = 0.004  # in sqrt(area), like all lengths here
FACING_REACH = 0.05  # a wall that faces against a point counts this much further away
FIRST_ROUNDS = 3  # of pushing, against the proxy alone
LATER_ROUNDS = 4  # against input vertices that are still outside, too
SWEEPS = 12
MOST_CAPS = 200
TETRAHEDRON = np.array([[0, 1, 3], [1, 2, 3], [2, 0, 3], [2, 1, 0]])  # three sides, then the base


class Cage(NamedTuple):
    points: Floats  # [C, 3]
    faces: Ints  # [c, 3]
    seats: Ints  # [C] the proxy vertex under each


def enclose(cage: Cage, owner: Ints, shell: Shell) -> tuple[Cage, int]:
    """The cage round the input's vertices, and how many it misses. `owner` [P] gives a near cage vertex."""
    surface = Surface.of(cage.points, cage.faces)
    probes, home = shell.peaks, np.arange(len(owner))
    wall, rays = surface.face_at(owner), Rays(shell.vertices)
    for _ in range(FIRST_ROUNDS):
        surface, wall = _pushed(surface, wall, probes, shell.normals)
    for rounds_left in range(LATER_ROUNDS, -1, -1):
        missed = np.flatnonzero(rays.winding_numbers(surface.points, cage.faces) <= 0)
        if len(missed) == 0 or not rounds_left:
            break
        points, near = shell.vertices[missed], shell.near[missed]
        worst = highest_in_each(near, lengths(points - surface.at(surface.walk(wall[near], points))))
        probes, home = np.r_[probes, points[worst]], np.r_[home, near[worst]]
        surface, wall = _pushed(surface, np.r_[wall, wall[near[worst]]], probes, shell.normals[home])
    cage = cage._replace(points=surface.points)
    return capped(cage, shell.vertices[missed], shell.near[missed]) if len(missed) else (cage, 0)


def _pushed(surface: Surface, wall: Ints, probes: Floats, normals: Floats) -> tuple[Surface, Ints]:
    """The cage moved clear of the probes, and the triangle over each."""
    over = surface.walk(wall, probes + CLEARANCE * normals, normals, FACING_REACH)
    cage = surface.points.copy()
    _push(cage, surface.faces[over.face], over.bary, probes, normals, CLEARANCE)
    return surface.moved(cage), over.face


@kernel
def _push(
    cage: Floats, corners: Ints, bary: Floats, probes: Floats, normals: Floats, clearance: float
) -> None:
    """The least move after which normal · (Σ bary corner - probe) ≥ clearance everywhere (Hildreth 1957)."""
    forces = np.zeros(len(probes))
    for _ in range(SWEEPS):
        for i in range(len(probes)):
            normal, lack = row(normals, i), clearance
            for k in range(3):
                lack -= bary[i, k] * dot(normal, minus(row(cage, corners[i, k]), row(probes, i)))
            step = max(lack / dot(row(bary, i), row(bary, i)), -forces[i])
            if step != 0:
                forces[i] += step
                for k in range(3):
                    put(cage, corners[i, k], along(row(cage, corners[i, k]), step * bary[i, k], normal))


def capped(cage: Cage, points: Floats, seats: Ints) -> tuple[Cage, int]:
    """The cage with a pyramid over each point that is outside, and how many are left at `MOST_CAPS`.

    A pyramid adds 1 to the winding number inside it and changes no other, so it never uncovers a point.
    """
    rays = Rays(points)
    winding = rays.winding_numbers(cage.points, cage.faces)
    for _ in range(MOST_CAPS):
        outside = np.flatnonzero(winding <= 0)
        if len(outside) == 0:
            break
        # The furthest first, as its pyramid covers others.
        tried = outside[:: len(outside) // 16 + 1]
        walls, feet = _footings(cage, points[tried])
        pick = lengths(points[tried] - feet).argmax()
        base, rise = cage.faces[walls[pick]], points[tried[pick]] - feet[pick]
        apex = feet[pick] + 1.1 * rise + 2 * CLEARANCE * unit(rise)
        walls_up = np.r_[base, len(cage.points)][TETRAHEDRON[:3]]
        winding += rays.winding_numbers(np.r_[cage.points[base], [apex]], TETRAHEDRON)
        cage = Cage(
            np.r_[cage.points, [apex]],
            np.r_[np.delete(cage.faces, walls[pick], axis=0), walls_up],
            np.r_[cage.seats, seats[tried[pick]]],
        )
    return cage, int((winding <= 0).sum())


def _footings(cage: Cage, points: Floats) -> tuple[Ints, Floats]:
    """For each point, a near triangle that faces it, and a near place well inside that triangle."""
    corners, normals = cage.points[cage.faces], unit(area_normals(cage.points, cage.faces))
    inward = np.cross(normals[:, None], corners[:, [2, 0, 1]] - corners[:, [1, 2, 0]])
    bary = np.einsum("fka,pa->pfk", inward, points) - (inward * corners[:, [1, 2, 0]]).sum(axis=2)
    bary = bary.clip(0.03 * bary.sum(axis=2, keepdims=True) + 1e-300)
    feet = np.einsum("pfk,fka->pfa", bary / bary.sum(axis=2, keepdims=True), corners)
    rises = points[:, None] - feet
    facing = (rises * normals).sum(axis=2) / (lengths(rises) + 1e-300)
    # A triangle seen edge on would give a flat pyramid, so it counts as further.
    walls = np.where(facing > 0, lengths(rises) / (facing.clip(1e-9, 0.3)), np.inf).argmin(axis=1)
    return walls, feet[np.arange(len(points)), walls]
