"""Draco's decoder. It trusts its input, so call it through `read_isolated`."""

from pathlib import Path

import DracoPy
import numpy as np

from tasks.load.checks import check_size
from tasks.model.arrays import Floats, Ints


def decode(path: Path, packed: list[bytes]) -> list[tuple[Ints, dict[int, Floats]]]:
    """Each mesh's faces, and its attributes by their ids."""
    meshes = [DracoPy.decode(data) for data in packed]
    check_size(path, 0, 0, max(len(mesh.faces) for mesh in meshes))
    return [
        (np.asarray(mesh.faces, np.uint32), {own["unique_id"]: own["data"] for own in mesh.attributes})
        for mesh in meshes
    ]
