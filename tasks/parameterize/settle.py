"""Relax the compatible mesh on the real target, and refine it until the target is met."""

import numpy as np

from tasks.geometry.mesh import area_normals, face_centres, lengths, unit
from tasks.geometry.nearest import Surface
from tasks.geometry.topology import unique_edges
from tasks.model.arrays import Floats, Ints
from tasks.parameterize.body import Body
from tasks.parameterize.ground import FACING_REACH
from tasks.parameterize.relax import relax
from tasks.parameterize.sheet import Sheet, Splits

ROUNDS = 5
SWEEPS = 4
MOST_PROBES = 15_000
UNCOVERED = 2  # tolerances
LONGEST_REACH = 0.015
MOST_DETOUR = 4
LEAST_FACING = 0.2
SHORTEST = 3  # tolerances; no shorter edge is split
THIN_TIGHTENING = 0.95  # on an ear, a triangle that sags comes out on the other side


def settle(sheet: Sheet, source: Body, target: Body, held: Ints, most: int) -> tuple[Sheet, Ints]:
    """The sheet, with the `held` vertices where they were, and vertices of the target that it may miss."""
    ground, changed = target.fine, np.arange(len(sheet.source))
    probes = target.vertices[:: len(target.vertices) // MOST_PROBES + 1]
    for rounds_left in range(ROUNDS, -1, -1):
        pull, awake = np.zeros(len(sheet.source)), np.zeros(len(sheet.source), bool)
        pull[held], awake[changed] = np.inf, True
        moved = relax(
            sheet.source, sheet.faces[source.lying(sheet)], ground, sheet.on_target, SWEEPS, pull, awake=awake
        )
        before, sheet = sheet.target, sheet._replace(target=ground.surface.at(moved), on_target=moved)
        if not rounds_left:
            break
        stirred = np.flatnonzero(awake | (before != sheet.target).any(axis=1))
        room = (most - len(sheet.source)) // min(rounds_left, 2)
        sheet, probes, grown = _reach_out(sheet, source, target, probes, room // 2)
        errors = np.zeros(len(sheet.faces))
        rows = sheet.touching(np.r_[stirred, grown])
        rows = rows[source.lying(sheet)[rows]]
        errors[rows], room = _errors(sheet, sheet.faces[rows], target), room - len(grown)
        splits = sheet.choose_splits(errors, sheet.target, room, SHORTEST * ground.tolerance)
        placed, found = ground.midpoints(sheet.on_target, splits.ends)
        changed = np.r_[grown, sheet.faces[errors > 1].ravel(), len(sheet.source) + np.arange(found.sum())]
        sheet = sheet.split(
            splits._replace(chosen=splits.chosen[found]), ground.surface.at(placed[found]), placed[found]
        )
    return sheet, probes


def _reach_out(sheet: Sheet, source: Body, target: Body, probes: Ints, most: int) -> tuple[Sheet, Ints, Ints]:
    """Put new vertices on those of the target that the sheet misses, such as the rim of an ear.

    Also returns the probes that were missed, and the new vertices.
    """
    surface, live = target.fine.surface, np.flatnonzero(source.lying(sheet))
    if len(probes) == 0:
        return sheet, probes, probes[:0]
    draped, goals = Surface.of(sheet.target, sheet.faces[live]), surface.points[probes]
    nearest = draped.nearest(goals, target.fine.normals[probes], FACING_REACH)
    gaps = lengths(draped.at(nearest) - goals)
    missed = gaps > UNCOVERED * target.fine.tolerance
    order = np.flatnonzero(missed & (gaps < LONGEST_REACH))
    order = order[np.argsort(-gaps[order], kind="stable")]
    order = order[np.sort(np.unique(nearest.face[order], return_index=True)[1])]
    holders = live[nearest.face[order]]
    rows = sheet.touching(sheet.faces[holders])
    if len(rows) == 0:
        return sheet, probes[missed], probes[:0]
    edges, edge_of = unique_edges(sheet.faces[rows])
    own = edge_of[np.searchsorted(rows, holders)]
    # The edge to split is the one from whose ends the goal is the least detour.
    ends = sheet.target[edges[own]]
    detour = lengths(ends - goals[order, None, None]).sum(axis=2) / (
        lengths(ends[:, :, 0] - ends[:, :, 1]) + 1e-12
    )
    chosen, first = np.unique(
        own[np.arange(len(own)), detour.argmin(axis=1)][: max(most, 0)], return_index=True
    )
    fair = detour.min(axis=1)[first] < MOST_DETOUR
    chosen, seats = chosen[fair], probes[order[first[fair]]]
    placed = surface.walk(surface.face_at(seats), surface.points[seats])
    grown = len(sheet.source) + np.arange(len(chosen))
    return (
        sheet.split(Splits(rows, edges, edge_of, chosen), surface.at(placed), placed),
        probes[missed],
        grown,
    )


def _errors(sheet: Sheet, faces: Ints, target: Body) -> Floats:
    """Above 1 for triangles that cut a corner of the target or face against it."""
    surface, centres = target.fine.surface, face_centres(sheet.target, faces)
    below = surface.walk(sheet.on_target.face[faces[:, 0]], centres)
    allowed = target.fine.tolerance * (
        1 - THIN_TIGHTENING * below.interpolate(surface.faces, target.thinness)
    )
    askew = (unit(area_normals(sheet.target, faces)) * surface.normals[below.face]).sum(axis=1) < LEAST_FACING
    misses = np.maximum(
        lengths(surface.at(below) - centres) / allowed, target.fine.shortcuts(sheet.on_target, faces) / 2
    )
    return np.maximum(misses, 1.5 * askew)
