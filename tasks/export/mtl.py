"""Wavefront materials, with the statements that Blender adds for physically based ones."""

from collections.abc import Iterable
from pathlib import Path

from tasks.export.ownership import SIGNATURE
from tasks.export.textures import write_texture
from tasks.geometry.colors import pixels_of, with_pixels
from tasks.model.appearance import AlphaMode, Material, Texture, Wrap
from tasks.runtime.files import write_text


def write_mtl(path: Path, materials: Iterable[tuple[str, Material]]) -> None:
    lines = [f"# {SIGNATURE}"]
    for name, material in materials:
        lines += [f"newmtl {name}", *_statements(material, path.parent)]
    write_text(path, "\n".join(lines) + "\n")


def _statements(material: Material, folder: Path) -> list[str]:
    alpha = 1 if material.alpha_mode is AlphaMode.opaque else material.alpha
    metallic = 0 if material.implicit else material.metallic
    lines = [
        "Kd {:.6g} {:.6g} {:.6g}".format(*material.color),
        "Ks 0.5 0.5 0.5",
        "Ke {:.6g} {:.6g} {:.6g}".format(*material.emissive),
        f"Ns {1000 * (1 - material.roughness) ** 2:.6g}",
        f"Pr {material.roughness:.6g}",
        f"Pm {metallic:.6g}",
        f"d {alpha:.6g}",
    ]
    base, packed = material.texture, material.metallic_roughness_map
    maps = {
        "map_Kd": base,
        "map_d": None if material.alpha_mode is AlphaMode.opaque else _channel(base, 3, alpha),
        "map_Pr": _channel(packed, 1, material.roughness),
        "map_Pm": _channel(packed, 2, metallic),
        "map_Ke": material.emissive_map,
        "map_Bump": material.normal_map,
    }
    for keyword, texture in maps.items():
        # OBJ has one UV set, which is the base colour's after its transform.
        if texture and (texture.uv_set, texture.transform) == (
            (base.uv_set, base.transform) if base else (0, None)
        ):
            options = "-clamp on " * (texture.wrap_u is texture.wrap_v is Wrap.clamp)
            options += f"-bm {texture.strength:.6g} " * (keyword == "map_Bump")
            lines.append(f"{keyword} {options}{write_texture(folder, texture)}")
    return lines


def _channel(texture: Texture | None, number: int, factor: float) -> Texture | None:
    """As a grey image, since importers neither pick a channel nor multiply a map by its factor."""
    return texture and with_pixels(
        texture, (float(factor) * pixels_of(texture)[..., number]).round().astype("u1")
    )
