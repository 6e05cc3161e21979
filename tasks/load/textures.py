"""Texture images. A mesh whose texture cannot be read is still a good mesh, so failures become notes."""

import io
from pathlib import Path, PureWindowsPath

import numpy as np

from tasks.model.appearance import Texture


def decode_texture(data: bytes | None, name: str, notes: list[str]) -> Texture | None:
    """`data` is None for a file that was not found."""
    from PIL import Image

    if data is None:
        notes.append(f"Texture {name} is missing, and is left out.")
        return None

    try:
        image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP", "TGA", "BMP", "TIFF"))
        image.load()
        if image.format not in ("PNG", "JPEG"):  # the two that every output format accepts
            image.convert("RGBA" if image.has_transparency_data else "RGB").save(
                converted := io.BytesIO(), "PNG"
            )
            data = converted.getvalue()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        notes.append(f"Texture {name} is damaged, too large or of an unknown type, and is left out.")
        return None
    kind = "jpeg" if image.format == "JPEG" else "png"
    return Texture(np.frombuffer(data, np.uint8), kind, name=PureWindowsPath(name).stem)


def find_beside(owner: Path, name: str) -> Path | None:
    """A file that `owner` names. Exporters often write a path from another machine, so try its end too."""
    relative = Path(name.strip().strip('"').replace("\\", "/").replace("\0", ""))
    for candidate in (owner.parent / relative, owner.parent / relative.name):
        try:
            if candidate.is_file():
                return candidate
        except OSError:
            continue
    return None


def read_texture(owner: Path, name: str, notes: list[str]) -> Texture | None:
    path = find_beside(owner, name)
    return decode_texture(path.read_bytes() if path else None, name, notes)
