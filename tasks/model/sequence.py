"""An animated mesh."""

from dataclasses import dataclass

from tasks.model.appearance import Appearance
from tasks.model.arrays import Floats, Ints

DEFAULT_FPS = 24.0


@dataclass(frozen=True, eq=False)
class MeshSequence:
    """Frames that share one connectivity. A still mesh is a sequence of one frame."""

    vertices: Floats  # [frames, n, 3] float32
    faces: Ints  # [m, 3] int64
    fps: float = DEFAULT_FPS
    appearance: Appearance | None = None
    up_axis: str | None = None  # "y" or "z", if the file says so
    meters_per_unit: float | None = None  # if the file says so
    notes: tuple[str, ...] = ()  # what the user should know about how it was read
