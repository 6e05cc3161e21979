"""Texture images as files beside a mesh."""

import hashlib
from pathlib import Path

from tasks.model.appearance import Texture
from tasks.runtime.files import write_bytes


def write_texture(folder: Path, texture: Texture) -> str:
    """Returns its name. That comes from its content, so no other image is ever replaced."""
    content = texture.image.tobytes()
    name = f"meshmorph-texture-{hashlib.sha256(content).hexdigest()[:12]}.{texture.kind}"
    if not (folder / name).exists():
        write_bytes(folder / name, content)
    return name
