"""Run by a Python that has `bpy`: saves what Blender evaluates of an Alembic file.

blender_alembic.py FILE FRAMES FPS OUT.npz [CHARACTER.glb CLIP]

Given a character, Blender first writes FILE from it.
"""

import sys
from pathlib import Path

import bpy
import numpy as np
from blender_judge import evaluated, open_file


def new_scene(fps):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = round(float(fps))


def main(file, frames, fps, out, character=None, clip=None):
    if character:
        new_scene(fps)
        open_file(Path(character), clip)
        bpy.ops.wm.alembic_export(filepath=file, start=0, end=int(frames) - 1)
    new_scene(fps)
    bpy.ops.wm.alembic_import(filepath=file)
    states = []
    for frame in range(int(frames)):
        bpy.context.scene.frame_set(frame)
        states.append(evaluated())
    np.savez(out, **{name: np.stack([state[name] for state in states]) for name in states[0]})


if __name__ == "__main__":
    np.linalg.inv = np.linalg.pinv  # a hidden layer is scaled to nothing
    main(*sys.argv[1:])
