"""Relax the compatible mesh on the real target, and refine it until the target is met."""

import numpy as np

from tasks.geometry.mesh import area_normals, face_centres, lengths, unit
from tasks.model.arrays import Floats, Ints
from tasks.parameterize.body import Body
from tasks.parameterize.detours import halfway
from tasks.parameterize.relax import relax
from tasks.parameterize.sheet import Sheet
from tasks.runtime.threads import in_ranges

ROUNDS = 6
FIRST_SWEEPS, SWEEPS = 2, 8  # after the first round, only the surroundings of faults are awake
OPPOSED = 0.0
LEAST_FACING = 0.2
SHORTEST = 2  # tolerances; no shorter edge is split
THIN_TIGHTENING = 0.98  # on an ear, a triangle that sags comes out on the other side


def settle(sheet: Sheet, source: Body, target: Body, held: Ints, most: int) -> Sheet:
    """The `held` vertices stay where they are, and the sheet grows to at `most` so many."""
    ground, changed = target.fine, np.arange(len(sheet.source))
    for rounds_left in range(ROUNDS, -1, -1):
        pull, awake = np.zeros(len(sheet.source)), np.zeros(len(sheet.source), bool)
        pull[held], awake[changed] = np.inf, True
        sweeps = FIRST_SWEEPS if rounds_left == ROUNDS else SWEEPS
        lying = source.lying(sheet)
        moved = relax(sheet.source, sheet.faces[lying], ground, sheet.on_target, sweeps, pull, awake=awake)
        before, sheet = sheet.target, sheet._replace(target=ground.surface.at(moved), on_target=moved)
        if not rounds_left:
            break
        stirred = np.flatnonzero(awake | (before != sheet.target).any(axis=1))
        room = (most - len(sheet.source)) // min(rounds_left, 2)
        rows, errors = sheet.touching(stirred), np.zeros(len(sheet.faces))
        rows = rows[lying[rows]]
        in_ranges(_judge, len(rows), sheet, rows, target, errors)
        splits = sheet.choose_splits(errors, sheet.target, room, SHORTEST * ground.tolerance)
        placed, found = ground.midpoints(sheet.on_target, splits.ends)
        # An edge across a crease would leave a web, and one through an ear would lose its rim.
        one, other = (sheet.on_target[end] for end in splits.ends.T)
        opposed = (ground.facing(one) * ground.facing(other)).sum(axis=1) < OPPOSED
        lost = np.flatnonzero(~found | opposed)
        middles, reached = halfway(ground.surface, one[lost], other[lost])
        lost = lost[reached]
        placed.face[lost], placed.bary[lost], found[lost] = middles.face, middles.bary, True
        changed = np.r_[sheet.faces[errors > 1].ravel(), len(sheet.source) + np.arange(found.sum())]
        sheet = sheet.split(
            splits._replace(chosen=splits.chosen[found]), ground.surface.at(placed[found]), placed[found]
        )
    return sheet


def _judge(first: int, last: int, sheet: Sheet, rows: Ints, target: Body, errors: Floats) -> None:
    """Above 1 for triangles that cut a corner of the target or face against it."""
    faces = sheet.faces[rows[first:last]]
    surface, centres = target.fine.surface, face_centres(sheet.target, faces)
    below = surface.walk(sheet.on_target.face[faces[:, 0]], centres)
    allowed = target.fine.tolerance * (
        1 - THIN_TIGHTENING * below.interpolate(surface.faces, target.thinness)
    )
    askew = (unit(area_normals(sheet.target, faces)) * surface.normals[below.face]).sum(axis=1) < LEAST_FACING
    misses = np.maximum(
        lengths(surface.at(below) - centres) / allowed,
        target.fine.fit_of(sheet.on_target, faces).shortcut / 2,
    )
    errors[rows[first:last]] = np.maximum(misses, 1.5 * askew)
