"""How the result moves, for the report and the extra exports."""

from dataclasses import dataclass

from tasks.model.arrays import Floats, Mask
from tasks.model.timing import TimeWarp


@dataclass(frozen=True, eq=False)
class Footwork:
    """One clip's feet on the ground. Figures are in % of the body's height."""

    contacts: Mask  # [frames, feet]
    sliding: float  # the farthest that a foot drifts in one contact, against the clip's own ground velocity
    penetration: float  # the deepest that the mesh goes under the ground


@dataclass(frozen=True, eq=False)
class Motion:
    """Positions are in the result's units and axes."""

    warp: TimeWarp
    cyclic: bool  # the result is a loop
    joints: Floats  # [T, J, 3] the blended skeleton
    cages: tuple[Floats, Floats]  # [T, C, 3] the source's and the target's, recovered on that skeleton
    up: Floats  # [3]
    ground: float  # its height along `up`
    target_placement: Floats  # [4, 4] makes the target stand and face like the source, on the same ground
    feet: tuple[str, ...]
    planted: bool  # feet were held to the ground
    source: Footwork
    target: Footwork
    result: Footwork
    added_sliding: float  # the result's, in the steps that are no input's own; 0 if it plays only stills
    notes: tuple[str, ...]

    def figures(self) -> dict[str, float]:
        """For report.json."""
        return {
            "foot_sliding": self.result.sliding,
            "input_foot_sliding": max(self.source.sliding, self.target.sliding),
            "ground_penetration": self.result.penetration,
            "input_ground_penetration": max(self.source.penetration, self.target.penetration),
        }
