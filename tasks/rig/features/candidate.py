"""Something on a surface that may be a feature."""

from enum import Enum
from typing import NamedTuple

import numpy as np

from tasks.geometry.mesh import lengths
from tasks.model.arrays import Floats, Ints
from tasks.model.surface import SurfacePoints


class Form(Enum):
    hole = "hole"
    shell = "shell"
    color = "color"
    protrusion = "protrusion"


class Candidate(NamedTuple):
    form: Form
    centre: Floats  # [3] in the proxy's own pose and units; a protrusion's tip
    extents: Floats  # [3] the half axes of an ellipsoid like it, longest first
    width: float  # half its extent from left to right
    contrast: float  # with what is round it, from 0 to 1
    darkness: float = 0.0  # how much darker it is than that, from -1 to 1
    seen: SurfacePoints | None = None  # [1] its middle on the input
    redness: float = 0.0  # how much redder it is than what is round it
    vertex: int = -1  # a protrusion's tip on the proxy
    flatness: float = 0.0  # of a protrusion: high for a flap, low for a spike
    rim: Ints = np.arange(0)  # a hole's

    @property
    def radius(self) -> float:
        return float(lengths(self.extents[:2]) / 2**0.5)


def spread_of(points: Floats, weights: Floats, left: Floats) -> tuple[Floats, Floats, float]:
    """The centre, `extents` and `width` of a patch with these samples."""
    centre = weights @ points / weights.sum()
    covariance = ((points - centre).T * weights) @ (points - centre) / weights.sum()
    extents = 2 * np.sqrt(np.linalg.eigvalsh(covariance)[::-1].clip(1e-12))
    return centre, extents, 2 * float(np.sqrt(abs(left @ covariance @ left)))
