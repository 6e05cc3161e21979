"""The diffuse colour and texture of Wavefront materials."""

import re
from pathlib import Path

import numpy as np

from tasks.load.textures import find_beside, read_texture
from tasks.model.appearance import WHITE, Material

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


def texture_name(statements: dict[str, str]) -> str:
    return MAP_OPTIONS.sub("", statements.get("map_kd", ""))


def make_material(library: Path, statements: dict[str, str], notes: list[str]) -> Material:
    name = texture_name(statements)
    # As in Blender and Maya, a texture replaces Kd. Maya even writes Kd 0 0 0 beside one.
    if name and (texture := read_texture(library, name, notes)):
        return Material(WHITE, texture)
    if "kd" not in statements:
        return Material()
    try:
        color = np.broadcast_to(np.array(statements["kd"].split()[:3], float), 3)
    except ValueError:
        notes.append(f"The colour 'Kd {statements['kd']}' is not RGB, so its material is grey.")
        return Material()
    return (
        Material() if name and not color.any() else Material(tuple(np.nan_to_num(color).clip(0, 1).tolist()))
    )
