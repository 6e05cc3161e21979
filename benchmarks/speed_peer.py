"""The yardstick, as a whole process: trimesh's `nricp_sumner` on frame 0 of two NPZ files."""

import sys
from typing import Any

import numpy as np
import trimesh


def unit_mesh(points: Any, faces: Any) -> trimesh.Trimesh:
    """Centred and scaled to unit area."""
    mesh = trimesh.Trimesh(points, faces, process=False)
    mesh.vertices = (mesh.vertices - mesh.centroid) / np.sqrt(mesh.area)
    return mesh


if __name__ == "__main__":
    clips = map(np.load, sys.argv[1:])
    trimesh.registration.nricp_sumner(*(unit_mesh(clip["vertices"][0], clip["faces"]) for clip in clips))
