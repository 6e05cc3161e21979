"""Hold the map to the user's markers, and draw the source's holes shut on the target."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from tasks.geometry.curves import arc_positions
from tasks.geometry.geodesic import edge_graph
from tasks.geometry.lids import lay_lids
from tasks.geometry.mesh import lengths
from tasks.geometry.nearest import Surface
from tasks.geometry.on_rim import along_rim
from tasks.geometry.topology import border, components, half_edges
from tasks.model.arrays import Floats, Ints
from tasks.model.correspondence import DigitPair
from tasks.model.markers import Landmarks, RimPair
from tasks.model.surface import SurfacePoints
from tasks.remesh.compatible_mesh import CompatibleMesh
from tasks.remesh.digits import digit_pins
from tasks.remesh.fine_surface import FineSurface

DRAG_REACH = 3.0  # times the distance that a pin moves
DRAG_STEPS = 4
MARKER_ROUNDS, MARKER_SPACING = 10, 0.004
HOLE_REMNANT = 0.02


def pinned(
    mesh: CompatibleMesh,
    source: FineSurface,
    target: FineSurface,
    landmarks: Landmarks | None,
    digits: tuple[DigitPair, ...],
    most: int,
) -> tuple[CompatibleMesh, Ints]:
    """The mesh drawn to its pins, with at `most` so many vertices, and those that must now stay."""
    lids = np.arange(0)
    if landmarks is not None:
        mesh = split_at_markers(mesh, source, target, landmarks, most)
        mesh, lids = _with_lids_laid(mesh, source, target, landmarks)
    pins = [hole_pins(mesh, source, target), digit_pins(mesh, source, target, digits)]
    if landmarks is not None:
        pins.append(_landmark_pins(mesh, source, target, landmarks))
    held, goals = map(np.concatenate, zip(*pins, strict=True))
    mesh = drag(mesh, mesh.faces[source.proxy.body[mesh.parent]], target, held, goals)
    held = np.r_[held, lids]
    return mesh if landmarks is None else _with_shells_placed(mesh, source, target, landmarks), held


def repinned(
    mesh: CompatibleMesh, source: FineSurface, target: FineSurface, landmarks: Landmarks | None
) -> CompatibleMesh:
    """Refining gives a marker new corners, which must meet its partner again."""
    if landmarks is None:
        return mesh
    faces = mesh.faces[source.proxy.body[mesh.parent]]
    return drag(mesh, faces, target, *_landmark_pins(mesh, source, target, landmarks))


def _held(side: FineSurface, marked: SurfacePoints, on_proxy: SurfacePoints) -> SurfacePoints:
    """The landmarks of one side. For one on a loose shell, the place on the body that carries it."""
    loose, under = (
        side.proxy.loose[marked.face],
        side.on_input(side.on_whole(side.lift(on_proxy[: len(marked)]))),
    )
    return SurfacePoints(
        np.where(loose, under.face, marked.face), np.where(loose[:, None], under.bary, marked.bary)
    )


def _with_shells_placed(
    mesh: CompatibleMesh, source: FineSurface, target: FineSurface, landmarks: Landmarks
) -> CompatibleMesh:
    """A loose shell with a landmark on it shrinks to that landmark's partner."""
    marked = np.flatnonzero(source.proxy.loose[landmarks.source.face])
    if len(marked) == 0:
        return mesh
    wanted = _held(target, landmarks.target, landmarks.on_proxies.target)
    goals = target.fine.surface.nearest(wanted[marked].interpolate(target.input_faces, target.points))
    shell, goal_of = components(len(mesh.source), *half_edges(mesh.faces)), np.full(len(mesh.source), -1)
    goal_of[shell[source.faces[landmarks.source.face[marked], 0]]] = np.arange(len(marked))
    goal_of[shell[source.vertices]] = -1  # a fin is loose, but hangs on the body
    moved, where = np.flatnonzero(goal_of[shell] >= 0), mesh.on_target[np.arange(len(shell))]
    where.face[moved], where.bary[moved] = (
        goals.face[goal_of[shell[moved]]],
        goals.bary[goal_of[shell[moved]]],
    )
    return mesh._replace(target=target.fine.surface.at(where), on_target=where)


def _on_mesh(mesh: CompatibleMesh, source: FineSurface, marked: SurfacePoints) -> SurfacePoints:
    start = np.zeros(len(source.faces), np.int64)
    start[mesh.parent] = np.arange(len(mesh.parent))
    return Surface.of(mesh.source, mesh.faces).walk(
        start[marked.face], marked.interpolate(source.input_faces, source.points)
    )


def split_at_markers(
    mesh: CompatibleMesh, source: FineSurface, target: FineSurface, landmarks: Landmarks, most: int
) -> CompatibleMesh:
    """Small triangles round each marker that is not a vertex, so that no two markers share a corner."""
    marked = _held(source, landmarks.source, landmarks.on_proxies.source)
    for _ in range(MARKER_ROUNDS):
        where, errors = _on_mesh(mesh, source, marked), np.zeros(len(mesh.faces))
        errors[where.face[where.bary.max(axis=1) < 1 - 1e-4]] = 2
        splits = mesh.choose_splits(errors, mesh.source, (most - len(mesh.source)) // 3, MARKER_SPACING)
        if len(splits.chosen) == 0:
            break
        placed, _ = target.fine.midpoints(mesh.on_target, splits.ends)
        mesh = mesh.split(splits, target.fine.surface.at(placed), placed)
    return mesh


def marker_pins(
    mesh: CompatibleMesh, source: FineSurface, target: FineSurface, landmarks: Landmarks
) -> tuple[Ints, Floats]:
    """The corners round each marker, and where they go when the marker is moved to its partner."""
    own, wanted = map(_held, (source, target), (landmarks.source, landmarks.target), landmarks.on_proxies)
    where = _on_mesh(mesh, source, own)
    misses = wanted.interpolate(target.input_faces, target.points) - where.interpolate(
        mesh.faces, mesh.target
    )
    marker, corner = np.nonzero(where.bary > 1e-4)
    vertices = mesh.faces[where.face[marker], corner]
    return vertices, mesh.target[vertices] + misses[marker]


def _on_rim(mesh: CompatibleMesh, source: FineSurface, pair: RimPair) -> tuple[Ints, Floats]:
    """The mesh's vertices on the source's rim, and their places along it."""
    tail = border(mesh.faces[source.proxy.body[mesh.parent]])[0]
    mix = mesh.mix[tail][:, pair.source]
    first, last = mix[:, [0, -1]].toarray().T
    places = mix @ arc_positions(source.proxy.pose[pair.source].astype(float)) + first * (last > 0)
    on_rim = mix @ np.ones(len(pair.source)) > 0.5
    return tail[on_rim], places[on_rim]


def rim_pins(
    mesh: CompatibleMesh, source: FineSurface, target: FineSurface, pair: RimPair
) -> tuple[Ints, Floats]:
    """The vertices on a rim of the source, and their places on its partner."""
    (vertices, places), curve = _on_rim(mesh, source, pair), target.proxy.pose[pair.target].astype(float)
    return vertices, along_rim(curve, pair.image(places), target.points[pair.target])


def _with_lids_laid(
    mesh: CompatibleMesh, source: FineSurface, target: FineSurface, landmarks: Landmarks
) -> tuple[CompatibleMesh, Ints]:
    """Also the vertices of the lids."""
    pairs, surface, lids = (
        [pair for pair in landmarks.rims if len(pair.lids[0])],
        target.fine.surface,
        [np.arange(0)],
    )
    if not pairs:
        return mesh, lids[0]
    faces, where = mesh.faces[source.proxy.body[mesh.parent]], mesh.on_target
    own, wanted = map(_held, (source, target), (landmarks.source, landmarks.target), landmarks.on_proxies)
    markers = _on_mesh(mesh, source, own).nearest_vertex(mesh.faces)
    goals = surface.nearest(wanted.interpolate(target.input_faces, target.points))
    for pair in pairs:
        where, held = lay_lids(
            mesh.source, faces, _on_rim(mesh, source, pair), surface, where, pair, (markers, goals)
        )
        lids.append(held)
    return mesh._replace(target=surface.at(where), on_target=where), np.concatenate(lids)


def _landmark_pins(
    mesh: CompatibleMesh, source: FineSurface, target: FineSurface, landmarks: Landmarks
) -> tuple[Ints, Floats]:
    """A marker that takes a point of a rim elsewhere takes the rim round it along."""
    pins = [marker_pins(mesh, source, target, landmarks)]
    for pair in landmarks.rims:
        vertices, goals = rim_pins(mesh, source, target, pair)
        both, marked, own = np.intersect1d(pins[0][0], vertices, return_indices=True)
        reach = DRAG_REACH * lengths(pins[0][1][marked] - goals[own])
        clear = (lengths(mesh.source[vertices, None] - mesh.source[both]) > reach).all(axis=1)
        pins.append((vertices[clear], goals[clear]))
    held, places = map(np.concatenate, zip(*pins, strict=True))
    return held, places


def hole_pins(mesh: CompatibleMesh, source: FineSurface, target: FineSurface) -> tuple[Ints, Floats]:
    """The rims of the source's holes, each drawn shut like a zip, unless the target is open there too."""
    vertices, goals = [np.arange(0)], [np.zeros((0, 3))]
    tail, head = (
        (np.arange(0),) * 2 if source.proxy.wrapped else border(mesh.faces[source.proxy.body[mesh.parent]])
    )
    if len(tail):
        hole, open_there = (
            components(len(mesh.source), tail, head)[tail],
            target.points[target.on_rim],
        )
        for rim in np.split(tail[np.argsort(hole)], np.flatnonzero(np.diff(np.sort(hole))) + 1):
            centre = mesh.target[rim].mean(axis=0)
            arms = mesh.target[rim] - centre
            axis = np.linalg.svd(arms, full_matrices=False)[2][0]
            across = arms - (arms @ axis)[:, None] * axis
            width = lengths(across).mean()
            if (
                width > target.fine.tolerance
                and not (lengths(open_there - centre) < 1.5 * lengths(arms).max()).any()
            ):
                vertices.append(rim)
                goals.append(mesh.target[rim] - (1 - HOLE_REMNANT) * across)
    return np.concatenate(vertices), np.concatenate(goals)


def drag(
    mesh: CompatibleMesh, faces: Ints, target: FineSurface, vertices: Ints, goals: Floats
) -> CompatibleMesh:
    """Pull these vertices over the target to their goals, and their surroundings along with them."""
    if len(vertices) == 0:
        return mesh
    surface, graph = target.fine.surface, edge_graph(mesh.target, faces)
    reach = np.zeros(len(mesh.source))
    reach[vertices] = DRAG_REACH * lengths(goals - mesh.target[vertices]) + 1e-12
    distance, _, leader = dijkstra(
        graph, indices=vertices, min_only=True, return_predecessors=True, limit=reach.max()
    )
    near = np.flatnonzero(distance < reach[leader.clip(0)])
    share = (1 - distance[near] / reach[leader[near]])[:, None] ** 2
    points, where = mesh.target.copy(), mesh.on_target[np.arange(len(reach))]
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
    return mesh._replace(target=points, on_target=where)
