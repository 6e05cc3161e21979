"""USD preview surfaces and their textures."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from pxr import Ar, UsdShade

from tasks.load.channels import Channel, factors, packed, with_alpha
from tasks.load.textures import UDIM, decode_texture, decode_tiles, placed
from tasks.model.appearance import BLACK, NEUTRAL_GREY, WHITE, AlphaMode, Material, Texture, UvTransform, Wrap

DEFAULT_IOR = 1.5


class Surface(NamedTuple):
    material: Material
    color_primvar: str | None  # which holds its colour, if any does


class Socket(NamedTuple):
    """An input of a preview surface: a factor, times a map if it has one."""

    factor: Any
    texture: Texture | None = None
    number: int = 0  # the map's channel, for a single value

    @property
    def channel(self) -> Channel | None:
        return Channel(self.texture, self.number) if self.texture else None


class UsdMaterials:
    def __init__(self, notes: list[str]) -> None:
        self.notes = notes
        self.time = 0.0  # the time code at which values are read
        self._known: dict[Any, Surface] = {}
        self._images: dict[tuple[str, bool], Texture | None] = {}

    def bound(self, prim: Any, uv_names: tuple[str, ...], double_sided: bool) -> Surface | None:
        """On a mesh with these UV sets. None if there is no material, or it has no preview surface."""
        binding = UsdShade.MaterialBindingAPI(prim)
        # Either purpose falls back on the binding for all purposes.
        material = binding.ComputeBoundMaterial("preview")[0] or binding.ComputeBoundMaterial("full")[0]
        shader = material.ComputeSurfaceSource()[0] if material else None
        if not shader or shader.GetShaderId() != "UsdPreviewSurface":
            if material:
                self.notes.append(
                    f"Material {material.GetPath().name} has no preview surface, and is left out."
                )
            return None
        key = material.GetPath(), uv_names, double_sided
        if key not in self._known:
            own = replace(self._material(shader, uv_names), name=key[0].name, double_sided=double_sided)
            reader, _ = self._upstream(shader, "diffuseColor", "UsdPrimvarReader_float3")
            primvar = reader and self._value(reader, "varname")
            self._known[key] = Surface(replace(own, color=WHITE) if primvar else own, primvar)
        return self._known[key]

    def _material(self, shader: Any, uv_names: tuple[str, ...]) -> Material:
        def socket(name: str, default: Any, most: float = 1) -> Socket:
            width = np.size(default)
            sampler, output = self._upstream(shader, name, "UsdUVTexture")
            if sampler and (texture := self._texture(sampler, uv_names)):
                number = max("rgba".find(output), 0)
                scale = np.resize(self._value(sampler, "scale", 1), 4)[number : number + width]
                return Socket(factors(scale, width, most), texture, number)
            return Socket(factors(np.resize(self._value(shader, name, default), width), width, most))

        color, opacity = socket("diffuseColor", NEUTRAL_GREY), socket("opacity", 1)
        metallic, roughness = socket("metallic", 0), socket("roughness", 0.5)
        emissive, normal = socket("emissiveColor", BLACK, 1e6), socket("normal", WHITE, 1e6)
        cutoff, ior = socket("opacityThreshold", 0).factor, socket("ior", DEFAULT_IOR, 1e6).factor
        blends = AlphaMode.blend if opacity.texture or opacity.factor < 1 else AlphaMode.opaque
        glow, coat = max(1, *emissive.factor), socket("clearcoat", 0).factor
        extensions: dict[str, Any] = {}
        if glow > 1:
            extensions["KHR_materials_emissive_strength"] = {"emissiveStrength": glow}
        if ior != DEFAULT_IOR:
            extensions["KHR_materials_ior"] = {"ior": max(ior, 1)}
        if coat:
            extensions["KHR_materials_clearcoat"] = {
                "clearcoatFactor": coat,
                "clearcoatRoughnessFactor": socket("clearcoatRoughness", 0.01).factor,
            }
        # A normal map is scaled by 2 to undo its encoding, unless its file leaves that to the reader.
        strength = 1 if normal.factor == WHITE else normal.factor[0] / 2
        return Material(
            color.factor,
            with_alpha(color.texture, opacity.channel, self.notes),
            alpha=opacity.factor,
            alpha_mode=AlphaMode.mask if cutoff else blends,
            alpha_cutoff=cutoff or 0.5,
            metallic=metallic.factor,
            roughness=roughness.factor,
            emissive=tuple(value / glow for value in emissive.factor),
            metallic_roughness_map=packed({1: roughness.channel, 2: metallic.channel}, self.notes),
            normal_map=normal.texture and replace(normal.texture, strength=strength),
            occlusion_map=self._occlusion(socket("occlusion", 1)),
            emissive_map=emissive.texture,
            extensions=extensions,
        )

    def _occlusion(self, socket: Socket) -> Texture | None:
        texture = packed({0: socket.channel}, self.notes)
        return texture and replace(texture, strength=socket.factor)

    def _sources(self, shader: Any, name: str) -> list[Any]:
        return socket.GetValueProducingAttributes() if (socket := shader.GetInput(name)) else []

    def _value(self, shader: Any, name: str, default: Any = None) -> Any:
        values = (source.Get(self.time) for source in self._sources(shader, name))
        return next((value for value in values if value is not None), default)

    def _upstream(self, shader: Any, name: str, kind: str) -> tuple[Any, str]:
        """The shader of this kind that feeds an input, or None; and the name of its output."""
        for source in self._sources(shader, name):
            if (feeder := UsdShade.Shader(source.GetPrim())) and feeder.GetShaderId() == kind:
                return feeder, source.GetBaseName()
        return None, ""

    def _texture(self, sampler: Any, uv_names: tuple[str, ...]) -> Texture | None:
        transform, feed = UvTransform(), (sampler, "st")
        if placer := self._upstream(sampler, "st", "UsdTransform2d")[0]:
            feed = placer, "in"
            transform = UvTransform(
                tuple(np.resize(self._value(placer, "translation", 0), 2).astype(float).tolist()),
                float(np.radians(self._value(placer, "rotation", 0))),
                tuple(np.resize(self._value(placer, "scale", 1), 2).astype(float).tolist()),
            )
        reader, _ = self._upstream(*feed, "UsdPrimvarReader_float2")
        uv_name = reader and self._value(reader, "varname")
        image = self._image(sampler, is_turned=bool(transform.rotation))
        return image and replace(
            placed(image, transform),
            wrap_u=Wrap.__members__.get(self._value(sampler, "wrapS"), Wrap.repeat),
            wrap_v=Wrap.__members__.get(self._value(sampler, "wrapT"), Wrap.repeat),
            uv_set=uv_names.index(uv_name) if uv_name in uv_names else 0,
        )

    def _image(self, sampler: Any, is_turned: bool) -> Texture | None:
        file = self._value(sampler, "file")
        found, name = getattr(file, "resolvedPath", ""), getattr(file, "path", "of a material")
        if UDIM not in name:
            if (key := (found or name, False)) not in self._images:
                self._images[key] = decode_texture(_asset_bytes(found), name, self.notes)
            return self._images[key]
        layer = self._sources(sampler, "file")[0].GetPropertyStack(self.time)[0].layer
        if (key := (layer.ComputeAbsolutePath(name), is_turned)) not in self._images:
            tiles = UsdShade.UdimUtils.ResolveUdimTilePaths(name, layer)
            contents = {int(number): _asset_bytes(tile) for tile, number in tiles}
            self._images[key] = decode_tiles(contents, name, self.notes, square=is_turned)
        return self._images[key]


def _asset_bytes(resolved: str) -> bytes | None:
    asset = Ar.GetResolver().OpenAsset(Ar.ResolvedPath(resolved)) if resolved else None
    return bytes(asset.GetBuffer()) if asset else None
