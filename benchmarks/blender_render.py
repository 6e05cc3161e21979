"""Run by a Python that has `bpy`: renders the shots of rendered_ends.py, read as JSON, under a white sky."""

import json
import sys
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix

from tests.export.blender_judge import open_file

Y_UP_TO_Z_UP = Matrix([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
SAMPLES = 64


def render(shot: dict[str, Any]) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, path = bpy.context.scene, Path(shot["file"])
    open_file(path, shot["clip"])
    actions = [item.animation_data.action for item in scene.objects if item.animation_data]
    start = min((action.frame_range[0] for action in actions if action), default=0)
    step = scene.render.fps / shot["fps"] if path.suffix == ".glb" else 1  # USD's time codes become frames
    whole, fraction = divmod(round(start + shot["frame"] * step, 4), 1)
    scene.frame_set(int(whole), subframe=fraction)

    holder = bpy.data.objects.new("holder", None)
    for item in scene.objects:
        item.parent = item.parent or holder
    holder.matrix_world = Y_UP_TO_Z_UP @ Matrix(shot["matrix"]) @ Y_UP_TO_Z_UP.inverted()
    scene.camera = camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    for item in (holder, camera):
        scene.collection.objects.link(item)
    scene.world = bpy.data.worlds.new("sky")
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (1, 1, 1, 1)
    scene.render.engine, scene.render.film_transparent = "CYCLES", True
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.use_adaptive_sampling = (
        SAMPLES,
        False,
        False,
    )
    scene.render.resolution_x = scene.render.resolution_y = shot["pixels"]
    scene.view_settings.view_transform = "Standard"
    for view in shot["cameras"]:
        camera.matrix_world, lens = Y_UP_TO_Z_UP @ Matrix(view["pose"]), camera.data
        lens.type, lens.ortho_scale = "ORTHO", view["width"]
        lens.clip_start, lens.clip_end = view["width"], 3 * view["width"]
        scene.render.filepath = view["out"]
        bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    for one in json.load(sys.stdin):
        render(one)
