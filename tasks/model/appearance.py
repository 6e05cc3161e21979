"""How a mesh is coloured. Colours are linear RGB, and UVs have their origin at the bottom left."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from tasks.model.arrays import Floats, Ints

NEUTRAL_GREY = (0.6, 0.6, 0.6)
WHITE = (1.0, 1.0, 1.0)
ROUGHNESS = 0.7  # of every exported material


class Wrap(Enum):
    """What a texture shows outside the unit square. The values are glTF's codes."""

    repeat = 10497
    clamp = 33071
    mirror = 33648


@dataclass(frozen=True, eq=False)
class Texture:
    image: Ints  # [bytes] uint8, a whole image file
    kind: str  # "png" or "jpeg"
    wrap_u: Wrap = Wrap.repeat
    wrap_v: Wrap = Wrap.repeat


@dataclass(frozen=True, eq=False)
class Material:
    color: tuple[float, ...] = NEUTRAL_GREY
    texture: Texture | None = None


@dataclass(frozen=True, eq=False)
class Appearance:
    """Data for each corner of each triangle, so that seams split no vertex.

    The colour at a point is its material's colour, times the material's texture, times `colors`.
    """

    materials: tuple[Material, ...] = ()
    face_material: Ints | None = None  # [m] index into materials, if there are any
    uvs: Floats | None = None  # [m, 3, 2] float32
    colors: Floats | None = None  # [m, 3, 3] float32

    @property
    def has_color(self) -> bool:
        return bool(self.materials) or self.colors is not None


def to_linear(srgb: Floats) -> Floats:
    srgb = np.clip(srgb, 0, 1)
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4).astype(np.float32)


def to_srgb(linear: Floats) -> Floats:
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
