"""Hold the map to the user's markers, and draw the source's holes shut on the target."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from tasks.geometry.geodesic import edge_graph
from tasks.geometry.mesh import lengths
from tasks.geometry.nearest import Surface
from tasks.geometry.topology import border, components
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.markers import Ties
from tasks.model.surface import SurfacePoints
from tasks.parameterize.body import Body
from tasks.parameterize.sheet import Sheet

DRAG_REACH = 3.0  # times the distance that a pin moves
DRAG_STEPS = 4
MARKER_ROUNDS, MARKER_SPACING = 10, 0.004
HOLE_REMNANT = 0.02


def on_bodies(source: Body, target: Body, ties: Ties) -> Mask:
    """The markers with neither point on a loose shell."""
    one, other = (
        np.isin(body.proxy.shell[body.faces[where.face, 0]], body.proxy.shell[body.vertices])
        for body, where in ((source, ties.source), (target, ties.target))
    )
    return one & other


def _on_sheet(sheet: Sheet, source: Body, marked: SurfacePoints) -> SurfacePoints:
    start = np.zeros(len(source.faces), np.int64)
    start[sheet.parent] = np.arange(len(sheet.parent))
    return Surface.of(sheet.source, sheet.faces).walk(
        start[marked.face], marked.interpolate(source.input_faces, source.points)
    )


def split_at_markers(sheet: Sheet, source: Body, target: Body, ties: Ties, most: int) -> Sheet:
    """Small triangles round each marker that is not a vertex, so that no two markers share a corner."""
    marked = ties.source[on_bodies(source, target, ties)]
    for _ in range(MARKER_ROUNDS):
        where, errors = _on_sheet(sheet, source, marked), np.zeros(len(sheet.faces))
        errors[where.face[where.bary.max(axis=1) < 1 - 1e-4]] = 2
        splits = sheet.choose_splits(errors, sheet.source, (most - len(sheet.source)) // 3, MARKER_SPACING)
        if len(splits.chosen) == 0:
            break
        placed, _ = target.fine.midpoints(sheet.on_target, splits.ends)
        sheet = sheet.split(splits, target.fine.surface.at(placed), placed)
    return sheet


def marker_pins(sheet: Sheet, source: Body, target: Body, ties: Ties) -> tuple[Ints, Floats]:
    """The corners round each marker, and where they go when the marker is moved to its partner."""
    usable = on_bodies(source, target, ties)
    where = _on_sheet(sheet, source, ties.source[usable])
    misses = ties.target[usable].interpolate(target.input_faces, target.points) - where.interpolate(
        sheet.faces, sheet.target
    )
    marker, corner = np.nonzero(where.bary > 1e-4)
    vertices = sheet.faces[where.face[marker], corner]
    return vertices, sheet.target[vertices] + misses[marker]


def hole_pins(sheet: Sheet, source: Body, target: Body) -> tuple[Ints, Floats]:
    """The rims of the source's holes, each drawn shut like a zip, unless the target is open there too."""
    vertices, goals = [np.arange(0)], [np.zeros((0, 3))]
    tail, head = (
        (np.arange(0),) * 2 if source.proxy.wrapped else border(sheet.faces[source.proxy.body[sheet.parent]])
    )
    if len(tail):
        hole, open_there = (
            components(len(sheet.source), tail, head)[tail],
            target.points[target.on_rim],
        )
        for rim in np.split(tail[np.argsort(hole)], np.flatnonzero(np.diff(np.sort(hole))) + 1):
            centre = sheet.target[rim].mean(axis=0)
            arms = sheet.target[rim] - centre
            axis = np.linalg.svd(arms, full_matrices=False)[2][0]
            across = arms - (arms @ axis)[:, None] * axis
            width = lengths(across).mean()
            if (
                width > target.fine.tolerance
                and not (lengths(open_there - centre) < 1.5 * lengths(arms).max()).any()
            ):
                vertices.append(rim)
                goals.append(sheet.target[rim] - (1 - HOLE_REMNANT) * across)
    return np.concatenate(vertices), np.concatenate(goals)


def drag(sheet: Sheet, faces: Ints, target: Body, vertices: Ints, goals: Floats) -> Sheet:
    """Pull these vertices over the target to their goals, and their surroundings along with them."""
    if len(vertices) == 0:
        return sheet
    surface, graph = target.fine.surface, edge_graph(sheet.target, faces)
    reach = np.zeros(len(sheet.source))
    reach[vertices] = DRAG_REACH * lengths(goals - sheet.target[vertices]) + 1e-12
    distance, _, leader = dijkstra(
        graph, indices=vertices, min_only=True, return_predecessors=True, limit=reach.max()
    )
    near = np.flatnonzero(distance < reach[leader.clip(0)])
    share = (1 - distance[near] / reach[leader[near]])[:, None] ** 2
    points, where = sheet.target.copy(), sheet.on_target[np.arange(len(reach))]
    for steps_left in range(DRAG_STEPS, 0, -1):
        moves = np.zeros_like(points)
        moves[vertices] = (goals - points[vertices]) / steps_left
        moved = surface.walk(where.face[near], points[near] + share * moves[leader[near]])
        points[near], where.face[near], where.bary[near] = surface.at(moved), moved.face, moved.bary
    # A ridge may have stopped a pin short of its goal.
    exact = surface.nearest(goals)
    stuck = lengths(points[vertices] - goals) > lengths(surface.at(exact) - goals) + target.fine.tolerance
    pins, exact = vertices[stuck], exact[stuck]
    points[pins], where.face[pins], where.bary[pins] = surface.at(exact), exact.face, exact.bary
    return sheet._replace(target=points, on_target=where)
