"""An FBX file's `Document`, made once and in a process of its own."""

from copy import deepcopy
from functools import lru_cache
from pathlib import Path

from tasks.load.gltf.document import Document
from tasks.load.isolated import read_isolated
from tasks.load.textures import find_beside
from tasks.runtime.digest import file_digest


def fbx_document(path: Path) -> Document:
    document = deepcopy(_restated(path, file_digest([path])))
    for name in (image["uri"] for image in document.all("images") if "uri" in image):
        document.files[name] = find_beside(path, name)
    return document


@lru_cache(maxsize=4)  # a run asks several times for each of two characters and their animations
def _restated(path: Path, digest: str) -> Document:
    return read_isolated("FBX", "tasks.load.fbx.scene:restated", path)
