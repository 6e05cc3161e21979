"""Relax the compatible mesh on the real target, and refine it until the target is met."""

import numpy as np

from tasks.geometry.mesh import area_normals, face_centres, lengths, unit
from tasks.model.arrays import Floats, Ints, Mask
from tasks.parameterize.body import Body
from tasks.parameterize.relax import relax
from tasks.parameterize.sheet import Sheet

ROUNDS = 5
SWEEPS = 4
LEAST_FACING = 0.2
SHORTEST = 3  # tolerances; no shorter edge is split
THIN_TIGHTENING = 0.8  # on an ear, a triangle that sags comes out on the other side


def settle(sheet: Sheet, body: Mask, target: Body, held: Ints, most: int) -> Sheet:
    """`body` marks the source's triangles that lie on the target, and the `held` vertices stay put."""
    ground, changed = target.fine, np.arange(len(sheet.source))
    for rounds_left in range(ROUNDS, -1, -1):
        pull, awake = np.zeros(len(sheet.source)), np.zeros(len(sheet.source), bool)
        pull[held], awake[changed] = np.inf, True
        moved = relax(
            sheet.source, sheet.faces[body[sheet.parent]], ground, sheet.on_target, SWEEPS, pull, awake=awake
        )
        before, sheet = sheet.target, sheet._replace(target=ground.surface.at(moved), on_target=moved)
        if not rounds_left:
            break
        rows = sheet.touching(np.flatnonzero(awake | (before != sheet.target).any(axis=1)))
        rows, errors = rows[body[sheet.parent[rows]]], np.zeros(len(sheet.faces))
        errors[rows] = _errors(sheet, sheet.faces[rows], target)
        room = (most - len(sheet.source)) // min(rounds_left, 2)
        splits = sheet.choose_splits(errors, sheet.target, room, SHORTEST * ground.tolerance)
        placed, found = ground.midpoints(sheet.on_target, splits.ends)
        changed = np.r_[sheet.faces[errors > 1].ravel(), len(sheet.source) + np.arange(found.sum())]
        sheet = sheet.split(
            splits._replace(chosen=splits.chosen[found]), ground.surface.at(placed[found]), placed[found]
        )
    return sheet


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
