"""Wavefront materials, with the statements that Blender adds for physically based ones."""

from collections.abc import Iterable
from pathlib import Path

from tasks.export.ownership import SIGNATURE
from tasks.export.textures import write_texture
from tasks.geometry.colors import pixels_of, with_pixels
from tasks.model.appearance import AlphaMode, Material, Texture, Wrap
from tasks.runtime.files import write_text


def write_mtl(path: Path, materials: Iterable[tuple[str, Material]]) -> list[str]:
    """Returns notes for the user."""
    lines, notes = [f"# {SIGNATURE}"], []
    for name, material in materials:
        base, maps = material.texture, _maps(material)
        # OBJ's only UV set is the base colour's, after its transform.
        place = (base.uv_set, base.transform) if base else (0, None)
        lost = [keyword for keyword, own in maps.items() if (own.uv_set, own.transform) != place]
        lines += [f"newmtl {name}", *_factors(material)]
        lines += [
            _map_line(keyword, own, path.parent) for keyword, own in maps.items() if keyword not in lost
        ]
        notes += [f"OBJ has one UV set, so material {name} is without its {', '.join(lost)}."] * bool(lost)
    write_text(path, "\n".join(lines) + "\n")
    return notes


def _factors(material: Material) -> list[str]:
    return [
        "Kd {:.6g} {:.6g} {:.6g}".format(*material.color),
        "Ks 0.5 0.5 0.5",
        "Ke {:.6g} {:.6g} {:.6g}".format(*material.emissive),
        f"Ns {1000 * (1 - material.roughness) ** 2:.6g}",
        f"Pr {material.roughness:.6g}",
        f"Pm {0 if material.implicit else material.metallic:.6g}",
        f"d {1 if material.alpha_mode is AlphaMode.opaque else material.alpha:.6g}",
    ]


def _maps(material: Material) -> dict[str, Texture]:
    base, packed = material.texture, material.metallic_roughness_map
    maps = {
        "map_Kd": base,
        "map_d": None if material.alpha_mode is AlphaMode.opaque else _channel(base, 3, material.alpha),
        "map_Pr": _channel(packed, 1, material.roughness),
        "map_Pm": _channel(packed, 2, material.metallic),
        "map_Ke": material.emissive_map,
        "map_Bump": material.normal_map,
    }
    return {keyword: texture for keyword, texture in maps.items() if texture}


def _map_line(keyword: str, texture: Texture, folder: Path) -> str:
    options = "-clamp on " * (texture.wrap_u is texture.wrap_v is Wrap.clamp)
    options += f"-bm {texture.strength:.6g} " * (keyword == "map_Bump")
    return f"{keyword} {options}{write_texture(folder, texture)}"


def _channel(texture: Texture | None, number: int, factor: float) -> Texture | None:
    """As a grey image, since importers neither pick a channel nor multiply a map by its factor."""
    return texture and with_pixels(
        texture, (float(factor) * pixels_of(texture)[..., number]).round().astype("u1")
    )
