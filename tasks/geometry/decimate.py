"""Coarsen a closed manifold mesh by half-edge collapses (after Garland and Heckbert 1997).

What is left is a subset of the vertices, so it can be read off any frame, and its topology is unchanged.
"""

from typing import NamedTuple

import numpy as np

from tasks.geometry.kernel import kernel
from tasks.geometry.mesh import area_normals
from tasks.geometry.parallel import in_ranges
from tasks.geometry.topology import compact, next_half_edge, twins
from tasks.geometry.vector import Vector, cross, dot, minus, row
from tasks.model.arrays import Floats, Ints

EVENNESS = 0.006  # weight of edge length against the distance from the surface
SHARE_PER_ROUND = 0.45  # the cheapest collapses are tried together, which needs no heap
# Least cosine between a triangle's normals before and after, and least roundness. The second pair
# is used only when the first allows too few collapses.
STANDARDS = ((0.3, 0.25), (-0.5, 0.0))


class Coarse(NamedTuple):
    faces: Ints  # [m', 3]
    kept: Ints  # [n'] the old number of each vertex
    owner: Ints  # [n] the new vertex that each old one was merged into


def decimate(points: Floats, faces: Ints, count: int, importance: Floats | None = None) -> Coarse:
    """About `count` vertices. `importance` [n] scales the cost of removing each; infinity keeps it."""
    points, faces = np.array(points - points.mean(axis=0), float), np.array(faces, np.int64)
    importance = np.ones(len(points)) if importance is None else importance
    quadrics = _quadrics(points, faces, area_normals(points, faces))
    tails, twin = faces.ravel(), twins(faces)
    leaving, owner = np.full(len(points), -1), np.arange(len(points))
    leaving[tails] = np.arange(len(tails))
    left = int((leaving >= 0).sum())
    choice, cost, stale = np.full(len(points), -1), np.full(len(points), np.inf), leaving >= 0
    removable = np.isfinite(importance)
    for cosine, roundness in STANDARDS:
        while left > count:
            in_ranges(
                _choose,
                len(points),
                points,
                tails,
                twin,
                leaving,
                quadrics,
                cosine,
                roundness,
                stale,
                choice,
                cost,
            )
            ready = np.flatnonzero(np.isfinite(cost) & removable)
            order = ready[
                np.argsort(cost[ready] * importance[ready])[: int(SHARE_PER_ROUND * len(ready)) + 1]
            ]
            removed = _collapse(
                tails, twin, leaving, quadrics, order, left - count, stale, choice, cost, owner
            )
            if removed == 0:
                break
            left -= removed
            # A choice whose goal has new neighbours may no longer meet the link condition.
            stale[ready] |= np.isfinite(cost[ready]) & stale[tails[next_half_edge(choice[ready])]]
        stale = leaving >= 0
    while (owner != owner[owner]).any():
        owner = owner[owner]
    coarse, kept = compact(faces[twin[::3] >= 0])
    return Coarse(coarse, kept, np.searchsorted(kept, owner).clip(max=len(kept) - 1))


@kernel
def _quadrics(points: Floats, faces: Ints, normals: Floats) -> Floats:
    """[n, 10] the terms of each vertex's squared distance from the planes round it, weighted by area."""
    quadrics = np.zeros((len(points), 10))
    for f in range(len(faces)):
        x, y, z = normal = row(normals, f)
        plane, area = (x, y, z, -dot(normal, row(points, faces[f, 0]))), dot(normal, normal) ** 0.5
        for vertex in faces[f]:
            term = 0
            for i in range(4):
                for j in range(i, 4):
                    quadrics[vertex, term] += plane[i] * plane[j] * (1 if i == j else 2) / (area + 1e-300)
                    term += 1
    return quadrics


@kernel
def _step(half_edge: int, steps: int) -> int:
    return half_edge - half_edge % 3 + (half_edge + steps) % 3


@kernel
def _roundness(a: Vector, b: Vector, c: Vector) -> tuple[Vector, float, float]:
    """A triangle's normal, its length, and a shape measure that is 1 when equilateral."""
    ab, ac, bc = minus(b, a), minus(c, a), minus(c, b)
    normal = cross(ab, ac)
    size = dot(normal, normal) ** 0.5
    return normal, size, 3.4641 * size / (dot(ab, ab) + dot(ac, ac) + dot(bc, bc) + 1e-300)


@kernel
def _choose(
    first: int,
    last: int,
    points: Floats,
    tails: Ints,
    twin: Ints,
    leaving: Ints,
    quadrics: Floats,
    cosine: float,
    roundness: float,
    stale: Ints,
    choice: Ints,
    cost: Floats,
) -> None:
    """For each stale vertex, the cheapest half-edge along which it may collapse."""
    fan, ring = np.empty(len(points), np.int64), np.empty(len(points), np.int64)
    price, beside = np.empty(len(points)), np.full(len(points), -1)
    for vertex in range(first, last):
        if not stale[vertex]:
            continue
        stale[vertex], cost[vertex] = False, np.inf
        here, q = row(points, vertex), quadrics[vertex]
        size, half_edge = 0, leaving[vertex]
        while size == 0 or half_edge != leaving[vertex]:
            fan[size], ring[size] = half_edge, tails[_step(half_edge, 1)]
            beside[ring[size]] = vertex
            x, y, z = row(points, ring[size])
            edge = minus((x, y, z), here)
            error = x * (q[0] * x + q[1] * y + q[2] * z + q[3]) + y * (q[4] * y + q[5] * z + q[6])
            error += z * (q[7] * z + q[8]) + q[9]
            # The mean error, not the total, or a thin tail would be cheap to lose.
            price[size] = error / (q[0] + q[4] + q[7] + 1e-300) + EVENNESS * dot(edge, edge)
            size, half_edge = size + 1, twin[_step(half_edge, 2)]
        for _ in range(min(size, 8)):
            pick = 0
            for i in range(size):
                if price[i] < price[pick]:
                    pick = i
            goal, offered = ring[pick], price[pick]
            price[pick] = np.inf
            # The link condition: the two ends share exactly the two vertices opposite their edge.
            shared, valence, half_edge = 0, 0, leaving[goal]
            while valence == 0 or half_edge != leaving[goal]:
                shared += beside[tails[_step(half_edge, 1)]] == vertex
                valence, half_edge = valence + 1, twin[_step(half_edge, 2)]
            allowed = shared == 2 and size + valence > 6
            for i in range(size):
                one, other = ring[i], ring[(i + 1) % size]
                if allowed and one != goal and other != goal:
                    old, old_size, old_shape = _roundness(here, row(points, one), row(points, other))
                    new, new_size, new_shape = _roundness(
                        row(points, goal), row(points, one), row(points, other)
                    )
                    allowed = new_shape >= min(roundness, old_shape) and (
                        old_shape < 0.02 or dot(old, new) >= cosine * old_size * new_size
                    )
            if allowed:
                choice[vertex], cost[vertex] = fan[pick], offered
                break


@kernel
def _collapse(
    tails: Ints,
    twin: Ints,
    leaving: Ints,
    quadrics: Floats,
    order: Ints,
    most: int,
    stale: Ints,
    choice: Ints,
    cost: Floats,
    owner: Ints,
) -> int:
    """Collapse the vertices in `order` whose surroundings have not changed since they were priced."""
    removed = 0
    for vertex in order:
        if stale[vertex] or removed == most:
            continue
        edge = choice[vertex]
        goal = tails[_step(edge, 1)]
        if stale[goal] or leaving[goal] < 0:
            stale[vertex] = True
            continue
        half_edge = edge
        while tails[half_edge] == vertex:
            tails[half_edge], stale[tails[_step(half_edge, 1)]] = goal, True
            half_edge = twin[_step(half_edge, 2)]
        for gone in (edge, twin[edge]):
            one, other = twin[_step(gone, 1)], twin[_step(gone, 2)]
            twin[one], twin[other] = other, one
            leaving[tails[one]], leaving[tails[other]] = one, other
            twin[gone], twin[_step(gone, 1)], twin[_step(gone, 2)] = -1, -1, -1
        for k in range(10):
            quadrics[goal, k] += quadrics[vertex, k]
        leaving[vertex], cost[vertex], owner[vertex] = -1, np.inf, goal
        removed += 1
    return removed
