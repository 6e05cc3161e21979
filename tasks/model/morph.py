"""The result: when each frame samples the inputs, and its vertices."""

from dataclasses import dataclass

from tasks.model.arrays import Floats, Mask
from tasks.model.sequence import MeshSequence


@dataclass(frozen=True, eq=False)
class Timeline:
    """For each output frame, the weights (0 is the source) and the fractional input frames."""

    shape_weight: Floats  # [T]
    motion_weight: Floats  # [T]
    source_time: Floats  # [T] already wrapped in a loop
    target_time: Floats  # [T]
    fps: float


@dataclass(frozen=True, eq=False)
class Morph:
    """The compatible mesh in every output frame, in the source's units and axes."""

    sequence: MeshSequence
    timeline: Timeline
    # [T, 2] for a layered mesh: whether the source's layer and the target's are to be drawn. One that is
    # not lies on the other's surface, where its colours would flicker through.
    shown: Mask | None = None
