"""Half-edge collapses by quadric error (Garland and Heckbert 1997), for any mesh, with borders and seams.

A wedge is a set of corners at one vertex that look alike. A collapse along a seam hands each wedge on to
its like at the other end, so no UV is ever mixed across the seam.
"""

from typing import NamedTuple

import numpy as np

from tasks.geometry.kernel import kernel, plain
from tasks.geometry.mesh import area_normals, lengths, sum_by, unit
from tasks.geometry.topology import faces_around, half_edges, next_half_edge, twins
from tasks.geometry.vector import area_vector, dot, minus, row
from tasks.model.arrays import Floats, Ints, Mask

EVENNESS = 0.002  # weight of edge length against the distance from the surface
TEARING = 0.1  # the same where a wedge has no like at the other end
SHARE_PER_ROUND = 0.25
LEAST_COSINE = 0.3  # between a triangle's normals before and after


class Collapsed(NamedTuple):
    rows: Ints  # [k] the triangles that are left
    faces: Ints  # [k, 3] on the old vertices
    corners: Ints  # [k, 3] the old corner whose look each has


def collapse(poses: Floats, faces: Ints, wedges: Ints, most: int) -> Collapsed:
    """To `most` triangles, or as near as the topology allows. `poses` are [F, n, 3], and `wedges` [m, 3]."""
    rows = np.flatnonzero((faces != np.roll(faces, 1, axis=1)).all(axis=1))
    poses, faces, corners = plain(poses, float), faces[rows], 3 * rows[:, None] + np.arange(3)
    quadrics, wedges = _quadrics(poses, faces, wedges[rows].ravel()), plain(wedges.ravel(), np.int64)
    while len(faces) > most:
        rim = np.bincount(faces.ravel()[twins(faces) == -1], minlength=poses.shape[1]) > 0
        around = faces.ravel(), corners.ravel(), wedges, *faces_around(faces, poses.shape[1])
        goals, costs = _choose(poses, quadrics, rim, *around)
        ready = np.flatnonzero(goals >= 0)
        if len(ready) == 0:
            break
        order = ready[np.argsort(costs[ready], kind="stable")[: int(SHARE_PER_ROUND * len(ready)) + 1]]
        kept = _apply(order, goals, quadrics, len(faces) - most, *around)
        rows, faces, corners = rows[kept], faces[kept], corners[kept]
    return Collapsed(rows, faces, corners)


def _quadrics(poses: Floats, faces: Ints, wedges: Ints) -> Floats:
    """[n, F, 4, 4] of the triangles' planes, and of planes that stand on borders and seams."""
    twin, edge, ends = twins(faces), np.arange(faces.size), np.column_stack(half_edges(faces))
    other = twin.clip(0)
    seam = (
        (twin < 0)
        | (wedges != wedges[next_half_edge(other)])
        | (wedges[next_half_edge(edge)] != wedges[other])
    )
    found = []
    for points in poses:
        normals, links = area_normals(points, faces), points[ends[seam, 1]] - points[ends[seam, 0]]
        total = np.zeros((len(points), 16))
        for owners, vectors in (
            (faces, normals),
            (ends[seam], np.cross(links, unit(normals[edge[seam] // 3])) * lengths(links)[:, None]),
        ):
            planes = np.c_[unit(vectors), -(unit(vectors) * points[owners[:, 0]]).sum(axis=1)]
            products = np.einsum("n,ni,nj->nij", lengths(vectors), planes, planes)
            total += sum_by(owners, products.reshape(-1, 16), len(points))
        found.append(total.reshape(-1, 4, 4))
    return plain(np.stack(found, axis=1), float)


@kernel
def _corner_of(vertex: int, corner: int, tails: Ints) -> int:
    """In the triangle of the `corner`, or -1."""
    for other in range(corner - corner % 3, corner - corner % 3 + 3):
        if tails[other] == vertex:
            return other
    return -1


@kernel
def _heir(corner: int, goal: int, fan: Ints, tails: Ints, corners: Ints, wedges: Ints) -> int:
    """The corner at the goal that continues this one's wedge, or -1."""
    for other in fan:
        if wedges[corners[other]] == wedges[corners[corner]] and _corner_of(goal, other, tails) >= 0:
            return _corner_of(goal, other, tails)
    return -1


@kernel
def _choose(
    poses: Floats,
    quadrics: Floats,
    rim: Mask,
    tails: Ints,
    corners: Ints,
    wedges: Ints,
    starts: Ints,
    fans: Ints,
) -> tuple[Ints, Floats]:
    """For each vertex, the cheapest neighbour that it may merge into, or -1, and the cost."""
    goals, costs, points = np.full(len(rim), -1), np.full(len(rim), np.inf), poses[0]
    beside, counted, trial = np.full(len(rim), -1), np.full(len(rim), -1), 0
    for vertex in range(len(rim)):
        fan = fans[starts[vertex] : starts[vertex + 1]]
        for corner in fan:
            for k in range(3):
                beside[tails[corner - corner % 3 + k]] = vertex
        for slot in range(2 * len(fan)):
            corner = fan[slot // 2]
            goal = tails[corner - corner % 3 + (corner + 1 + slot % 2) % 3]
            link, cost = minus(row(points, goal), row(points, vertex)), 0.0
            for pose in range(len(poses)):
                q, place = quadrics[vertex, pose], row(poses[pose], goal)
                for a in range(3):
                    cost += place[a] * (dot(row(q, a), place) + 2 * q[a, 3])
                cost += q[3, 3]
            q = quadrics[vertex, 0]
            stretch = dot(link, link) * (q[0, 0] + q[1, 1] + q[2, 2]) * len(poses)
            cost += EVENNESS * stretch
            if cost >= costs[vertex]:
                continue
            lost, shared, torn, folds, trial = 0, 0, False, False, trial + 1
            for corner in fan:
                one, other = (
                    tails[corner - corner % 3 + (corner + 1) % 3],
                    tails[corner - corner % 3 + (corner + 2) % 3],
                )
                if goal in (one, other):
                    lost += 1
                    continue
                old, new = area_vector(points, vertex, one, other), area_vector(points, goal, one, other)
                sizes = np.sqrt(dot(old, old) * dot(new, new))
                folds |= dot(old, old) > 0 and dot(old, new) <= LEAST_COSINE * sizes
                torn |= _heir(corner, goal, fan, tails, corners, wedges) < 0
            far = fans[starts[goal] : starts[goal + 1]]
            for corner in far:
                for other in tails[corner - corner % 3 : corner - corner % 3 + 3]:
                    shared += beside[other] == vertex and counted[other] != trial
                    counted[other] = trial
            # The link condition; nor may a border leave its line, or a piece be flattened or used up.
            sound = (
                shared <= lost + 2 and (lost == 1 or not rim[vertex]) and len(fan) + len(far) > 4 * lost - 2
            )
            cost += TEARING * stretch * torn
            if sound and not folds and cost < costs[vertex]:
                goals[vertex], costs[vertex] = goal, cost
    return goals, costs


@kernel
def _apply(
    order: Ints,
    goals: Ints,
    quadrics: Floats,
    excess: int,
    tails: Ints,
    corners: Ints,
    wedges: Ints,
    starts: Ints,
    fans: Ints,
) -> Mask:
    """Collapses, in place, those whose surroundings are as they were priced. Returns the triangles left."""
    kept, stale = np.ones(len(tails) // 3, np.bool_), np.zeros(len(goals), np.bool_)
    for vertex in order:
        goal, fan = goals[vertex], fans[starts[vertex] : starts[vertex + 1]]
        if stale[vertex] or stale[goal] or excess <= 0:
            continue
        for corner in fan:
            for other in tails[corner - corner % 3 : corner - corner % 3 + 3]:
                stale[other] = True
            if _corner_of(goal, corner, tails) >= 0:
                kept[corner // 3], excess = False, excess - 1
        heirs = [_heir(corner, goal, fan, tails, corners, wedges) for corner in fan]
        for slot, corner in enumerate(fan):
            tails[corner] = goal
            if heirs[slot] >= 0:
                corners[corner] = corners[heirs[slot]]
        quadrics[goal] += quadrics[vertex]
    return kept
