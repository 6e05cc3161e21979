"""Write the bundled horse and camel: python -m data.generate"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from data import camel, horse
from data.figure import Chain, Skin, strokes_of
from data.gait import Gait, animate
from data.remesh import mesh_solid
from data.sculpt import sculpt
from tasks.model.arrays import Floats, Ints
from tasks.model.sequence import DEFAULT_FPS, MeshSequence


def model(chains: Sequence[Chain], count: int) -> tuple[Floats, Ints]:
    solid = sculpt(strokes_of(chains), cell=0.007)
    vertices, faces = mesh_solid(solid, count, contrast=6, polish=25, seed=count)
    if len(vertices) - len(faces) // 2 != 2:
        raise ValueError("The strokes leave a tunnel, a cavity or a loose piece.")
    vertices[vertices[:, 1] < 1e-3, 1] = 0
    return vertices, faces


def perform(chains: Sequence[Chain], gait: Gait, vertices: Floats, faces: Ints) -> MeshSequence:
    frames = animate(Skin(chains, vertices, faces, softness=12), gait)
    frames[abs(frames[..., 1]) < 1e-5, 1] = 0  # the solver leaves soles within microns of the ground
    return MeshSequence(frames.astype(np.float32), faces, DEFAULT_FPS)


def main() -> None:
    for name, animal, count in [("horse", horse, 8000), ("camel", camel, 8800)]:
        clip = perform(animal.CHAINS, animal.GAIT, *model(animal.CHAINS, count))
        path = Path(__file__).with_name(f"{name}.npz")
        np.savez_compressed(path, vertices=clip.vertices, faces=clip.faces.astype(np.int32), fps=clip.fps)
        print(f"{path}: {len(clip.vertices)} frames of {clip.vertices.shape[1]:,} vertices")


if __name__ == "__main__":
    main()
