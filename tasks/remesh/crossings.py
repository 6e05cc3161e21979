"""Follow a mesh's edges across the surface that it lies on, to where they leave it furthest."""

from typing import NamedTuple

import numpy as np

from tasks.geometry.kernel import kernel
from tasks.geometry.nearest import Surface
from tasks.geometry.parallel import in_ranges
from tasks.geometry.substrate import Substrate
from tasks.geometry.vector import Vector, along, cross, dot, minus, mixed, normalized, put, row
from tasks.model.arrays import Floats, Ints
from tasks.model.surface import SurfacePoints

INSET = 0.003  # ends are moved this far into their triangles, so that a path starts and ends in just one
MOST_STEPS = 200
LONGEST_DETOUR = 4.0
END_MARGIN = 0.02


class Crossings(NamedTuple):
    gap: Floats  # [e] in the pose where it is widest; zero if no path was found
    share: Floats  # [e] of the way from the first end
    where: SurfacePoints


def worst_crossings(substrate: Substrate, poses: Floats, where: SurfacePoints, edges: Ints) -> Crossings:
    """For the `edges` between these points, given the substrate's vertices in several poses [n, F, 3]."""
    count = len(edges)
    found = Crossings(
        np.zeros(count), np.zeros(count), SurfacePoints(np.zeros(count, np.int64), np.zeros((count, 3)))
    )
    in_ranges(
        _follow,
        count,
        *substrate[:2],
        poses,
        where.face,
        where.bary,
        edges,
        *found[:2],
        found.where.face,
        found.where.bary,
    )
    return found


@kernel
def _across(surface: Surface, tail: int, head: int) -> int:
    """The triangle with the half-edge from `head` to `tail`, or -1."""
    for slot in range(surface.starts[head], surface.starts[head + 1]):
        face, k = divmod(surface.corners[slot], 3)
        if surface.faces[face, (k + 1) % 3] == tail:
            return face
    return -1


@kernel
def _path(
    surface: Surface,
    first: int,
    last: int,
    start: Vector,
    end: Vector,
    up: Vector,
    exits: Ints,
    steps: Floats,
) -> int:
    """Where the upright plane through both ends leaves each triangle, and the length so far.

    Returns the number of crossings, or 0 if the plane does not lead to the end.
    """
    points, faces = surface.points, surface.faces
    chord = minus(end, start)
    side, face, here, length = cross(up, chord), first, start, 0.0
    for count in range(MOST_STEPS):
        if face == last:
            steps[count, 1] = length + dot(minus(end, here), minus(end, here)) ** 0.5
            return count
        beyond = -1
        for k in range(3):
            tail, head = faces[face, k], faces[face, (k + 1) % 3]
            low, high = dot(minus(row(points, tail), start), side), dot(minus(row(points, head), start), side)
            if low <= 0 < high:
                share = low / (low - high)
                there = along(row(points, tail), share, minus(row(points, head), row(points, tail)))
                length += dot(minus(there, here), minus(there, here)) ** 0.5
                exits[count], steps[count, 0], steps[count, 1] = 3 * face + k, share, length
                here, beyond = there, _across(surface, tail, head)
                break
        if beyond < 0 or length**2 > LONGEST_DETOUR**2 * dot(chord, chord):
            break
        face = beyond
    return 0


@kernel
def _follow(
    begin: int,
    stop: int,
    surface: Surface,
    normals: Floats,
    poses: Floats,
    under: Ints,
    bary: Floats,
    edges: Ints,
    gaps: Floats,
    shares: Floats,
    found: Ints,
    found_bary: Floats,
) -> None:
    exits, steps = np.empty(MOST_STEPS, np.int64), np.empty((MOST_STEPS, 2))
    faces, inset = surface.faces, (INSET / 3, INSET / 3, INSET / 3)
    for edge in range(begin, stop):
        first, last = under[edges[edge, 0]], under[edges[edge, 1]]
        if first == last:
            continue
        one, other = row(bary, edges[edge, 0]), row(bary, edges[edge, 1])
        up = along(
            normalized(mixed(normals, faces, first, one)), 1.0, normalized(mixed(normals, faces, last, other))
        )
        start = mixed(surface.points, faces, first, along(inset, 1 - INSET, one))
        end = mixed(surface.points, faces, last, along(inset, 1 - INSET, other))
        count = _path(surface, first, last, start, end, up, exits, steps)
        for pose in range(poses.shape[1] if count else 0):
            points = poses[:, pose]
            start = mixed(points, faces, first, one)
            chord = minus(mixed(points, faces, last, other), start)
            for step in range(count):
                (face, k), share, passed = (
                    divmod(exits[step], 3),
                    steps[step, 0],
                    steps[step, 1] / steps[count, 1],
                )
                tail, head = row(points, faces[face, k]), row(points, faces[face, (k + 1) % 3])
                arm = minus(along(tail, share, minus(head, tail)), start)
                arm = along(arm, -min(max(dot(arm, chord) / (dot(chord, chord) + 1e-300), 0.0), 1.0), chord)
                if dot(arm, arm) > gaps[edge] ** 2 and END_MARGIN < passed < 1 - END_MARGIN:
                    gaps[edge], shares[edge], found[edge] = dot(arm, arm) ** 0.5, passed, face
                    put(found_bary, edge, (0.0, 0.0, 0.0))
                    found_bary[edge, k], found_bary[edge, (k + 1) % 3] = 1 - share, share
