"""The remesh step's task. It ends the patent's step 2, and counts under `parameterize`."""

from tasks.model.anatomy import Anatomy
from tasks.model.correspondence import DigitPair
from tasks.model.markers import Landmarks
from tasks.model.sequence import MeshSequence
from tasks.model.surface import CoarseMap, SurfaceMap
from tasks.remesh.own_mesh import own_mesh
from tasks.remesh.pipeline import compatible_mesh
from tasks.remesh.simplify import simplified
from tasks.runtime.task import step_task

find_own_mesh = step_task("blend")(own_mesh)  # the schedule calls for it, and the map stays as it is
simplify_inputs = step_task("parameterize")(simplified)


@step_task("parameterize")
def refine_mesh(
    sequences: tuple[MeshSequence, ...],
    anatomies: tuple[Anatomy, ...],
    coarse: CoarseMap | None,
    landmarks: Landmarks | None,
    digits: tuple[DigitPair, ...],
    may_add: bool,
    tolerance: float,
    layers: int | None,
    budget: int | None,
) -> SurfaceMap:
    return compatible_mesh(
        sequences, anatomies, coarse, landmarks, digits, may_add, tolerance, layers, budget
    )
