"""The middle of the shortest way along a surface, for edges whose straight line leaves it."""

import heapq

import numpy as np

from tasks.geometry.kernel import kernel
from tasks.geometry.nearest import Surface
from tasks.geometry.parallel import in_ranges
from tasks.geometry.vector import along, dot, minus, put, row
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.surface import SurfacePoints

LONGEST = 0.4  # in sqrt(area)


def halfway(surface: Surface, one: SurfacePoints, other: SurfacePoints) -> tuple[SurfacePoints, Mask]:
    """The middles of shortest paths along edges, and which were found."""
    points, near = np.zeros((len(one), 3)), np.full(len(one), -1)
    in_ranges(
        _halfway, len(near), surface, one.face, other.face, surface.at(one), surface.at(other), points, near
    )
    found = near >= 0
    return surface.walk(surface.face_at(near[found]), points[found]), found


@kernel
def _halfway(
    begin: int,
    stop: int,
    surface: Surface,
    first: Ints,
    last: Ints,
    origins: Floats,
    goals: Floats,
    middles: Floats,
    near: Ints,
) -> None:
    points, faces, _, starts, corners = surface
    seen, before, distance = np.full(len(points), -1), np.full(len(points), -1), np.zeros(len(points))
    for i in range(begin, stop):
        queue, goal = [(0.0, 0.0, -1, -1)], row(goals, i)
        while queue:
            bound, length, vertex, parent = heapq.heappop(queue)
            if vertex >= 0:
                if seen[vertex] == i:
                    continue
                seen[vertex], distance[vertex], before[vertex] = i, length, parent
                if vertex == faces[last[i], 0] or vertex == faces[last[i], 1] or vertex == faces[last[i], 2]:
                    while before[vertex] >= 0 and distance[before[vertex]] > bound / 2:
                        vertex = before[vertex]
                    back = max(before[vertex], 0)
                    share = (
                        (distance[vertex] - bound / 2) / (distance[vertex] - distance[back])
                        if before[vertex] >= 0
                        else 0.0
                    )
                    put(
                        middles,
                        i,
                        along(
                            row(points, vertex),
                            max(share, 0.0),
                            minus(row(points, back), row(points, vertex)),
                        ),
                    )
                    near[i] = vertex if abs(distance[vertex] - bound / 2) < bound / 4 or share > 0 else -1
                    break
            here = row(origins, i) if vertex < 0 else row(points, vertex)
            for slot in range(3 if vertex < 0 else starts[vertex + 1] - starts[vertex]):
                corner = 3 * first[i] + slot if vertex < 0 else corners[starts[vertex] + slot]
                other = faces[corner // 3, (corner + 1) % 3]
                step, left = minus(row(points, other), here), minus(row(points, other), goal)
                reached = length + dot(step, step) ** 0.5
                if seen[other] != i and reached < LONGEST:
                    heapq.heappush(queue, (reached + dot(left, left) ** 0.5, reached, other, vertex))
