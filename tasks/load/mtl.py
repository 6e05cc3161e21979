"""Wavefront materials, with the statements that Blender adds for physically based ones."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tasks.geometry.colors import pixels_of
from tasks.load.channels import Channel, factors, packed, with_alpha
from tasks.load.textures import find_beside, placed, read_texture
from tasks.model.appearance import (
    BLACK,
    NEUTRAL_GREY,
    ROUGHNESS,
    AlphaMode,
    Material,
    Texture,
    UvTransform,
    Wrap,
)

MAPS = ("map_kd", "map_d", "map_ke", "map_pr", "map_pm", "norm", "map_bump", "bump")
# Options such as "-s 1 1 1" or "-clamp on" come before the file's name, which may hold spaces.
MAP_OPTIONS = re.compile(r"^(?:-[a-z]+(?:\s+(?:[-+]?[\d.]+|on|off|[rgbmlz])(?=\s))+\s+)*", re.IGNORECASE)


def library_files(obj: Path, statement: str) -> list[Path]:
    """The files of one `mtllib` line, which is either a name with spaces or several names."""
    whole = find_beside(obj, statement)
    return [whole] if whole else [path for name in statement.split() if (path := find_beside(obj, name))]


def read_library(path: Path) -> dict[str, dict[str, str]]:
    """For each material, its statements by lower-case keyword."""
    library: dict[str, dict[str, str]] = {}
    current: dict[str, str] = {}
    text = path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    for keyword, rest in re.findall(r"^[ \t]*(\w+)[ \t]+(.*)", text, re.MULTILINE):
        if keyword.lower() == "newmtl":
            current = library[rest.strip()] = {}
        else:
            current[keyword.lower()] = rest.strip()
    return library


def texture_names(statements: dict[str, str]) -> list[str]:
    return [MAP_OPTIONS.sub("", statements[keyword]) for keyword in MAPS if keyword in statements]


def make_material(name: str, library: Path, statements: dict[str, str], notes: list[str]) -> Material:
    """As in Blender and Maya, a map replaces its factor. Maya even writes Kd 0 0 0 beside one."""
    maps = {key: _texture(library, statements[key], notes) for key in MAPS if key in statements}

    def numbers(keyword: str, default: Any, most: float = 1) -> Any:
        if maps.get(f"map_{keyword}"):
            return factors(1, np.size(default))
        if keyword not in statements:
            return default
        try:
            return factors(statements[keyword].split()[: np.size(default)], np.size(default), most)
        except ValueError:
            notes.append(f"'{keyword.title()} {statements[keyword]}' of material {name} is left out.")
            return default

    def channel(keyword: str) -> Channel | None:
        texture = maps.get(keyword)
        if texture is None:
            return None
        named = re.search(r"-imfchan\s+([rgbm])", statements[keyword])
        has_matte = keyword == "map_d" and pixels_of(texture)[..., 3].min() < 255
        return Channel(texture, "rgbm".index(named[1]) if named else 3 * int(has_matte))

    color, alpha = numbers("kd", NEUTRAL_GREY), numbers("d", 1 - numbers("tr", 0.0))
    gloss = numbers("ns", 1000 * (1 - ROUGHNESS) ** 2, 1000)  # Blender's rule
    bump = maps.get("map_bump") or maps.get("bump")
    if bump and not np.ptp(pixels_of(bump)[..., :3], axis=2).any():  # Blender writes normal maps there
        notes.append(f"Texture {bump.name} is a height map, and is left out. Bake it into a normal map.")
        bump = None
    return Material(
        NEUTRAL_GREY if "map_kd" in maps and not any(color) else color,
        with_alpha(maps.get("map_kd"), channel("map_d"), notes),
        name,
        alpha,
        AlphaMode.blend if alpha < 1 or maps.get("map_d") else AlphaMode.opaque,
        metallic=numbers("pm", 0.0),
        roughness=numbers("pr", 1 - (gloss / 1000) ** 0.5),
        emissive=numbers("ke", BLACK),
        metallic_roughness_map=packed({1: channel("map_pr"), 2: channel("map_pm")}, notes),
        normal_map=maps.get("norm") or bump,
        emissive_map=maps.get("map_ke"),
    )


def _texture(library: Path, statement: str, notes: list[str]) -> Texture | None:
    name = MAP_OPTIONS.sub("", statement)
    texture, options = read_texture(library, name, notes), statement.removesuffix(name)

    def option(flag: str, *defaults: float) -> tuple[float, ...]:
        found = re.search(rf"-{flag}((?:\s+[-+]?(?:\d+\.?\d*|\.\d+)(?=\s))+)", options)
        given = [float(word) for word in found[1].split()] if found else []
        return (*given, *defaults[len(given) :])[: len(defaults)]

    wrap = Wrap.clamp if re.search(r"-clamp\s+on", options) else Wrap.repeat
    transform = UvTransform(option("o", 0, 0), 0, option("s", 1, 1))
    return texture and replace(
        placed(texture, transform),
        wrap_u=wrap,
        wrap_v=wrap,
        strength=option("bm", 1)[0],
    )
