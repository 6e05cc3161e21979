"""What a run says about itself."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tasks.model.arrays import Floats, Ints
from tasks.model.correspondence import PairingConfidence
from tasks.model.proxy import Binding
from tasks.model.segmentation import SegmentResult


@dataclass(frozen=True)
class Invocation:
    """How the run was asked for."""

    names: tuple[str, str]  # what to call the source and the target
    overrides: tuple[str, ...]  # the `key=value` words that reproduce it, unquoted
    program: str = "python -m flows.morph"


@dataclass(frozen=True)
class Advice:
    text: str
    remedy: str = ""  # empty where there is nothing to do


@dataclass(frozen=True)
class Measured:
    figures: dict[str, float]
    missing: Advice | None = None  # which could not be measured, and why


@dataclass(frozen=True)
class CageFacts:
    vertices: int
    errors: tuple[float, ...]  # as in `Rig`
    outside: int


@dataclass(frozen=True)
class PartFacts:
    name: str
    binding: Binding
    triangles: int


@dataclass(frozen=True)
class Findings:
    """All of report.json that follows from the inputs and the settings."""

    quality: dict[str, float]
    waived: tuple[str, ...]  # figures whose limits say nothing about this run
    pairing: PairingConfidence
    limbs: tuple[str, ...]
    segments: tuple[SegmentResult, ...]
    cages: tuple[CageFacts, ...]
    parts: tuple[tuple[PartFacts, ...], ...]  # the source's and the target's
    sizes: dict[str, dict[str, float]]  # frames, vertices, faces and fps of the source, target and morph
    warnings: tuple[Advice, ...]


@dataclass(frozen=True, eq=False)
class DisplayMesh:
    """A mesh as it is drawn: all its triangles, or fewer on a subset of its vertices."""

    kept: Ints  # [k] the full mesh's number for each vertex
    faces: Ints  # [f, 3]
    coarser: bool  # false if only unused and repeated vertices were left out


@dataclass(frozen=True, eq=False)
class Wedges:
    """The corners at one vertex that look alike (Hoppe 1996)."""

    faces: Ints  # [f, 3]
    vertex: Ints  # [w]
    # [looks, w, 6] a linear colour, and the u, v and number (or -1) of a texture that multiplies it.
    # Of two looks, the first fades into the second.
    paint: Floats
    groups: Ints  # [w, g] the smoothing groups whose normals it mixes
    shares: Floats  # [w, g]


@dataclass(frozen=True, eq=False)
class Display:
    mesh: DisplayMesh
    wedges: Wedges  # of its triangles and kept vertices
    layer: Ints  # [k] 1 in the target's layer, else 0
    original: Ints  # [k] the first vertex at each one's place on its input. They part only out of sight.
    blurred: bool = False  # it had too many seams to keep, so it is smooth and coloured at the vertices


@dataclass(frozen=True, eq=False)
class Excerpt:
    """The part of the morph that the page holds."""

    frames: Ints
    display: Display

    @property
    def originals(self) -> Ints:
        """The vertices that the page reshapes. Their copies follow them, so that no cut opens."""
        return self.display.mesh.kept[np.unique(self.display.original)]


@dataclass(frozen=True)
class Pictures:
    preview: bytes  # GIF
    strip: bytes  # PNG
    frames: int  # how many the preview shows


@dataclass(frozen=True)
class Scene:
    """What the page's script reads."""

    layout: str  # JSON, which says where each array lies in `arrays`
    arrays: bytes  # deflated
    limits: tuple[str, ...]  # what was left out to keep the page small


@dataclass(frozen=True)
class Report:
    paths: tuple[Path, ...]
    summary: dict[str, Any]  # report.json
