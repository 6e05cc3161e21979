"""Materials as USD preview surfaces."""

from pathlib import Path
from typing import Any

import numpy as np
from pxr import Gf, Sdf, UsdShade

from tasks.export.textures import write_texture
from tasks.model.appearance import NEAREST, AlphaMode, Material, Texture

Types = Sdf.ValueTypeNames
Input = tuple[Any, Any]  # a type, and a value or another shader's output
KEPT = {  # of glTF's material extensions
    "unlit": (),
    "ior": ("ior",),
    "specular": ("specularFactor",),
    "emissive_strength": ("emissiveStrength",),
    "clearcoat": ("clearcoatFactor", "clearcoatRoughnessFactor"),
}


def uv_name(uv_set: int) -> str:
    return f"st{uv_set or ''}"


def beyond_preview_surface(material: Material) -> list[str]:
    """What the material has that a preview surface lacks."""
    lost = ["nearest filter"] * bool(material.texture and material.texture.mag_filter == NEAREST)
    for name, values in material.extensions.items():
        short = name.removeprefix("KHR_materials_")
        lost += [key for key in values if key not in KEPT[short]] if short in KEPT else [name]
    return lost


class PreviewSurface:
    def __init__(self, stage: Any, path: Any, folder: Path) -> None:
        self.stage, self.path, self.folder = stage, path, folder

    def define(self, material: Material, shows_display_color: bool) -> Any:
        result = UsdShade.Material.Define(self.stage, self.path)
        surface = self._shader("surface", "UsdPreviewSurface", **self._inputs(material, shows_display_color))
        result.CreateSurfaceOutput().ConnectToSource(surface.CreateOutput("surface", Types.Token))
        return result

    def _inputs(self, material: Material, shows_display_color: bool) -> dict[str, Input]:
        def extension(name: str, key: str, default: float) -> float:
            return float(material.extensions.get(f"KHR_materials_{name}", {}).get(key, default))

        color = self._mapped("color", material.texture, (*material.color, 1), "rgb")
        if shows_display_color:
            reader = self._shader("colors", "UsdPrimvarReader_float3", varname=(Types.String, "displayColor"))
            color = Types.Color3f, reader.CreateOutput("result", Types.Float3)
        inputs = {}
        # Blender misreads an opacity that shares the colour's sampler, or has both a scale and a threshold.
        if material.alpha_mode is AlphaMode.blend:
            inputs["opacity"] = self._mapped("opacity", material.texture, (material.alpha,) * 4, "a")
        elif material.alpha_mode is AlphaMode.mask and material.alpha_cutoff:
            inputs["opacity"] = self._mapped("opacity", material.texture, (1, 1, 1, 1), "a")
            inputs["opacityThreshold"] = Types.Float, material.alpha_cutoff / max(material.alpha, 1e-6)
        if "KHR_materials_unlit" in material.extensions:
            dark = {"diffuseColor": (Types.Color3f, Gf.Vec3f(0)), "ior": (Types.Float, 1.0)}
            return inputs | dark | {"emissiveColor": color}

        metallic = 0 if material.implicit else material.metallic
        packed = "metallic_roughness", material.metallic_roughness_map, (1, material.roughness, metallic, 1)
        inputs |= {
            "diffuseColor": color,
            "roughness": self._mapped(*packed, "g"),
            "metallic": self._mapped(*packed, "b"),
        }
        if any(material.emissive):
            glow = np.multiply(material.emissive, extension("emissive_strength", "emissiveStrength", 1))
            inputs["emissiveColor"] = self._mapped("emissive", material.emissive_map, (*glow, 1), "rgb")
        if texture := material.normal_map:
            s = texture.strength
            encoded = self._mapped("normal", texture, (2 * s, 2 * s, 2, 1), "rgb", (-s, -s, -1, 0))
            inputs["normal"] = Types.Normal3f, encoded[1]
        if texture := material.occlusion_map:
            s = texture.strength
            inputs["occlusion"] = self._mapped(
                "occlusion", texture, (s, s, s, 1), "r", (1 - s, 1 - s, 1 - s, 0)
            )
        if coat := extension("clearcoat", "clearcoatFactor", 0):
            inputs["clearcoat"] = Types.Float, coat
            inputs["clearcoatRoughness"] = Types.Float, extension("clearcoat", "clearcoatRoughnessFactor", 0)
        # There is no specular factor, so the index of refraction is that which reflects as much head-on.
        ior = extension("ior", "ior", 1.5)
        root = abs(ior - 1) / (ior + 1) * extension("specular", "specularFactor", 1) ** 0.5
        return inputs | {"ior": (Types.Float, (1 + root) / max(1 - root, 0.01))}

    def _mapped(
        self,
        name: str,
        texture: Texture | None,
        factors: tuple[float, ...],
        channels: str,
        bias: tuple[float, ...] = (0, 0, 0, 0),
    ) -> Input:
        """Some channels of the RGBA `factors`, times the texture if there is one."""
        is_color = channels == "rgb"
        kind = Types.Color3f if is_color else Types.Float
        if texture is None:
            return kind, Gf.Vec3f(*factors[:3]) if is_color else float(factors["rgba".index(channels)])
        sampler = self._shader(
            name,
            "UsdUVTexture",
            file=(Types.Asset, f"./{write_texture(self.folder, texture)}"),
            st=(Types.Float2, self._uvs(name, texture)),
            wrapS=(Types.Token, texture.wrap_u.name),
            wrapT=(Types.Token, texture.wrap_v.name),
            scale=(Types.Float4, Gf.Vec4f(*factors)),
            bias=(Types.Float4, Gf.Vec4f(*bias)),
            sourceColorSpace=(Types.Token, "sRGB" if name in ("color", "opacity", "emissive") else "raw"),
        )
        return kind, sampler.CreateOutput(channels, Types.Float3 if is_color else Types.Float)

    def _uvs(self, name: str, texture: Texture) -> Any:
        primvar = uv_name(texture.uv_set)
        node = self._shader(primvar, "UsdPrimvarReader_float2", varname=(Types.String, primvar))
        if transform := texture.transform:
            inputs = {
                "in": (Types.Float2, node.CreateOutput("result", Types.Float2)),
                "scale": (Types.Float2, Gf.Vec2f(*transform.scale)),
                "rotation": (Types.Float, float(np.degrees(transform.rotation))),
                "translation": (Types.Float2, Gf.Vec2f(*transform.offset)),
            }
            node = self._shader(f"{name}_transform", "UsdTransform2d", **inputs)
        return node.CreateOutput("result", Types.Float2)

    def _shader(self, name: str, kind: str, /, **inputs: Input) -> Any:
        node = UsdShade.Shader.Define(self.stage, self.path.AppendChild(name))
        node.CreateIdAttr(kind)
        for key, (value_type, value) in inputs.items():
            socket = node.CreateInput(key, value_type)
            socket.ConnectToSource(value) if isinstance(value, UsdShade.Output) else socket.Set(value)
        return node
