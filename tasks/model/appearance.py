"""How a mesh is coloured and shaded. Colours are linear RGB, and UVs have their origin at the bottom left."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from tasks.model.arrays import Floats, Ints, Mask

NEUTRAL_GREY = (0.6, 0.6, 0.6)
WHITE = (1.0, 1.0, 1.0)
BLACK = (0.0, 0.0, 0.0)
ROUGHNESS = 0.7  # of a material whose file states none
NEAREST = 9728  # glTF's code for the filter of pixel art
FLAT = -1  # the smoothing group of a corner that shares its normal with no other


class Wrap(Enum):
    """What a texture shows outside the unit square. The values are glTF's codes."""

    repeat = 10497
    clamp = 33071
    mirror = 33648


class AlphaMode(Enum):
    """The values are glTF's."""

    opaque = "OPAQUE"
    mask = "MASK"
    blend = "BLEND"


class UvTransform(NamedTuple):
    """UVs are scaled, turned anticlockwise and then moved."""

    offset: tuple[float, ...] = (0.0, 0.0)
    rotation: float = 0.0  # radians
    scale: tuple[float, ...] = (1.0, 1.0)

    def apply(self, uvs: Floats) -> Floats:
        cos, sin = np.cos(self.rotation), np.sin(self.rotation)
        return ((uvs * self.scale) @ np.array([[cos, sin], [-sin, cos]]) + self.offset).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Texture:
    image: Ints  # [bytes] uint8, a whole image file
    kind: str  # "png" or "jpeg"
    wrap_u: Wrap = Wrap.repeat
    wrap_v: Wrap = Wrap.repeat
    mag_filter: int | None = None  # glTF's codes
    min_filter: int | None = None
    uv_set: int = 0  # index into `Appearance.all_uvs`
    transform: UvTransform | None = None
    strength: float = 1.0  # of a normal or occlusion map
    name: str = ""  # of the image


@dataclass(frozen=True, eq=False)
class Material:
    """glTF's metallic-roughness model, in which each map multiplies its factor."""

    color: tuple[float, ...] = NEUTRAL_GREY
    texture: Texture | None = None  # colour and alpha
    name: str = ""
    alpha: float = 1.0
    alpha_mode: AlphaMode = AlphaMode.opaque
    alpha_cutoff: float = 0.5
    double_sided: bool = True
    metallic: float = 0.0
    roughness: float = ROUGHNESS
    emissive: tuple[float, ...] = BLACK
    metallic_roughness_map: Texture | None = None  # in blue and green
    normal_map: Texture | None = None
    occlusion_map: Texture | None = None  # in red
    emissive_map: Texture | None = None
    extensions: dict[str, Any] = field(default_factory=dict)  # glTF's JSON, with a Texture for each reference
    implicit: bool = False  # it stands for no material, which each viewer draws in its own way


@dataclass(frozen=True, eq=False)
class Shading:
    """Hard edges and authored normals, in a form that holds in any pose."""

    groups: Ints  # [m, 3] the corners at one vertex share a normal if they are in one smoothing group
    normals: Floats | None = None  # [m, 3, 3] float32, unit, or zero where none is authored
    rest: Floats | None = None  # [m, 3, 3] float32, the corners in the pose that the normals were made for

    def with_corners(self, change: Callable[[Floats], Floats]) -> "Shading":
        return Shading(change(self.groups), _changed(self.normals, change), _changed(self.rest, change))


@dataclass(frozen=True, eq=False)
class Appearance:
    """Data for each corner of each triangle, so that seams split no vertex.

    The colour at a point is its material's colour, times the material's texture, times `colors`.
    """

    materials: tuple[Material, ...] = ()
    face_material: Ints | None = None  # [m] index into materials, if there are any
    uvs: Floats | None = None  # [m, 3, 2] float32: the base colour's UV set, after its transform
    colors: Floats | None = None  # [m, 3, 3] float32
    alphas: Floats | None = None  # [m, 3, 1] float32, only with colors
    uv_sets: tuple[Floats, ...] = ()  # the file's own, unless `uvs` is all of them
    shading: Shading | None = None  # without it, the mesh is smooth

    @property
    def has_color(self) -> bool:
        return self.colors is not None or not all(material.implicit for material in self.materials)

    @property
    def keeps_winding(self) -> bool:
        """Whether the look depends on which way the file wound its triangles."""
        has_normals = self.shading is not None and self.shading.normals is not None
        return has_normals or not all(material.double_sided for material in self.materials)

    @property
    def all_uvs(self) -> tuple[Floats, ...]:
        return self.uv_sets or (() if self.uvs is None else (self.uvs,))

    def with_corners(self, change: Callable[[Floats], Floats]) -> "Appearance":
        """With `change` applied to every array [m, 3, ...]."""
        return replace(
            self,
            uvs=_changed(self.uvs, change),
            colors=_changed(self.colors, change),
            alphas=_changed(self.alphas, change),
            uv_sets=tuple(map(change, self.uv_sets)),
            shading=self.shading and self.shading.with_corners(change),
        )

    def of_faces(self, chosen: Ints | Mask) -> "Appearance":
        face_material = None if self.face_material is None else self.face_material[chosen]
        return replace(self.with_corners(lambda values: values[chosen]), face_material=face_material)


def _changed(values: Floats | None, change: Callable[[Floats], Floats]) -> Floats | None:
    return None if values is None else change(values)


def to_linear(srgb: Floats) -> Floats:
    srgb = np.clip(srgb, 0, 1)
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4).astype(np.float32)


def to_srgb(linear: Floats) -> Floats:
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
