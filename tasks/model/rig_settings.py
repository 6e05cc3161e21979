"""The settings of the rig and correspond steps. Lengths are in units of sqrt(surface area)."""

from dataclasses import dataclass

from tasks.model.errors import require


@dataclass
class RigSettings:
    proxy_vertices: int
    limb_prominence: float
    pairings_fitted: int
    bone_length: float
    cage_vertices: int
    cage_tolerance: float
    cage_refinements: int

    def __post_init__(self) -> None:
        require(500 <= self.proxy_vertices <= 20_000, "rig.proxy_vertices must be from 500 to 20000.")
        require(0.02 <= self.limb_prominence <= 1, "rig.limb_prominence must be from 0.02 to 1.")
        require(2 <= self.pairings_fitted <= 100, "rig.pairings_fitted must be from 2 to 100.")
        require(0.04 <= self.bone_length <= 1, "rig.bone_length must be from 0.04 to 1.")
        require(
            50 <= self.cage_vertices <= self.proxy_vertices,
            "rig.cage_vertices must be from 50 to rig.proxy_vertices.",
        )
        require(self.cage_tolerance > 0, "rig.cage_tolerance must be above 0.")
        require(0 <= self.cage_refinements <= 8, "rig.cage_refinements must be from 0 to 8.")
