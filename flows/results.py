"""What the morph flow returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tasks.model.arrays import Floats, Ints
from tasks.model.morph import Morph
from tasks.model.motion import Motion
from tasks.model.rig import Rig
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap


@dataclass(frozen=True, eq=False)
class MorphResult:
    folder: Path
    files: tuple[Path, ...]
    morph: Morph = field(repr=False)  # the frames, and each one's weights and input times
    surface_map: SurfaceMap = field(repr=False)  # where each of its vertices lies on both inputs
    motion: Motion = field(repr=False)  # the time warp, the blended skeleton and the foot contacts
    source: MeshSequence = field(repr=False)
    target: MeshSequence = field(repr=False)
    rigs: tuple[Rig, ...] = field(repr=False)  # the source's and the target's
    report: dict[str, Any] = field(repr=False)  # report.json
    warp_plot: bytes | None = field(repr=False)  # PNG, unless output.report is off

    @property
    def vertices(self) -> Floats:
        """[T, N, 3] float32, in the source's units and axes."""
        return self.morph.sequence.vertices

    @property
    def faces(self) -> Ints:
        return self.morph.sequence.faces

    @property
    def quality(self) -> dict[str, float]:
        return self.report["quality"]

    @property
    def score(self) -> float:
        """The quality figures in one number, for a sweep to minimise."""
        return self.report["score"]
