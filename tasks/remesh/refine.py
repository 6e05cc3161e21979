"""Relax the compatible mesh on the real target, and refine it until the target is met."""

import numpy as np

from tasks.geometry.mesh import area_normals, face_centres, lengths, unit
from tasks.geometry.parallel import in_ranges
from tasks.geometry.relax import relax
from tasks.model.arrays import Floats, Ints
from tasks.remesh.compatible_mesh import CompatibleMesh
from tasks.remesh.detours import halfway
from tasks.remesh.fine_surface import FineSurface

ROUNDS = 6
FIRST_SWEEPS, SWEEPS = 2, 8  # after the first round, only the surroundings of faults are awake
OPPOSED = 0.0
LEAST_FACING = 0.2
SHORTEST = 2  # tolerances; no shorter edge is split
THIN_TIGHTENING = 0.98  # on an ear, a triangle that sags comes out on the other side


def refine(
    mesh: CompatibleMesh, source: FineSurface, target: FineSurface, held: Ints, most: int
) -> CompatibleMesh:
    """The `held` vertices stay where they are, and the mesh grows to at `most` so many."""
    substrate, changed = target.fine, np.arange(len(mesh.source))
    for rounds_left in range(ROUNDS, -1, -1):
        pull, awake = np.zeros(len(mesh.source)), np.zeros(len(mesh.source), bool)
        pull[held], awake[changed] = np.inf, True
        sweeps = FIRST_SWEEPS if rounds_left == ROUNDS else SWEEPS
        lying = source.lying(mesh)
        moved = relax(mesh.source, mesh.faces[lying], substrate, mesh.on_target, sweeps, pull, awake=awake)
        before, mesh = mesh.target, mesh._replace(target=substrate.surface.at(moved), on_target=moved)
        if not rounds_left:
            break
        stirred = np.flatnonzero(awake | (before != mesh.target).any(axis=1))
        room = (most - len(mesh.source)) // min(rounds_left, 2)
        rows, errors = mesh.touching(stirred), np.zeros(len(mesh.faces))
        rows = rows[lying[rows]]
        in_ranges(_judge, len(rows), mesh, rows, target, errors)
        splits = mesh.choose_splits(errors, mesh.target, room, SHORTEST * substrate.tolerance)
        placed, found = substrate.midpoints(mesh.on_target, splits.ends)
        # An edge across a crease would leave a web, and one through an ear would lose its rim.
        one, other = (mesh.on_target[end] for end in splits.ends.T)
        opposed = (substrate.facing(one) * substrate.facing(other)).sum(axis=1) < OPPOSED
        lost = np.flatnonzero(~found | opposed)
        middles, reached = halfway(substrate.surface, one[lost], other[lost])
        lost = lost[reached]
        placed.face[lost], placed.bary[lost], found[lost] = middles.face, middles.bary, True
        changed = np.r_[mesh.faces[errors > 1].ravel(), len(mesh.source) + np.arange(found.sum())]
        mesh = mesh.split(
            splits._replace(chosen=splits.chosen[found]), substrate.surface.at(placed[found]), placed[found]
        )
    return mesh


def _judge(
    first: int, last: int, mesh: CompatibleMesh, rows: Ints, target: FineSurface, errors: Floats
) -> None:
    """Above 1 for triangles that cut a corner of the target or face against it."""
    faces = mesh.faces[rows[first:last]]
    surface, centres = target.fine.surface, face_centres(mesh.target, faces)
    below = surface.walk(mesh.on_target.face[faces[:, 0]], centres)
    allowed = target.fine.tolerance * (
        1 - THIN_TIGHTENING * below.interpolate(surface.faces, target.thinness)
    )
    askew = (unit(area_normals(mesh.target, faces)) * surface.normals[below.face]).sum(axis=1) < LEAST_FACING
    misses = np.maximum(
        lengths(surface.at(below) - centres) / allowed,
        target.fine.fit_of(mesh.on_target, faces).shortcut / 2,
    )
    errors[rows[first:last]] = np.maximum(misses, 1.5 * askew)
