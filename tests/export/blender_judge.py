"""Run by a Python that has `bpy`: opens a file as docs/formats.md says, and saves what Blender evaluates.

blender_judge.py FILE FRAMES FPS OUT.npz [CLIP]
"""

import json
import struct
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np


def with_one_clip(glb, clip):
    """Blender would leave the bones that the clip does not key in the pose of the file's first clip."""
    end = 20 + int.from_bytes(glb[12:16], "little")
    document = json.loads(glb[20:end])
    document["animations"] = [own for own in document["animations"] if own["name"].rpartition("|")[2] == clip]
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    return (
        struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(glb) - end, len(text), b"JSON")
        + text
        + glb[end:]
    )


def open_file(path, clip):
    if path.suffix == ".glb":
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder) / path.name
            copy.write_bytes(with_one_clip(path.read_bytes(), clip) if clip else path.read_bytes())
            bpy.ops.import_scene.gltf(filepath=str(copy), disable_bone_shape=True)
    elif path.suffix.startswith(".usd"):
        bpy.ops.wm.usd_import(filepath=str(path))
    elif path.suffix == ".ply":
        bpy.ops.wm.ply_import(filepath=str(path), forward_axis="NEGATIVE_Z", up_axis="Y")
    else:
        bpy.ops.wm.obj_import(filepath=str(path.with_suffix(".obj")))
        if path.suffix != ".obj":
            cache = bpy.context.selected_objects[0].modifiers.new("cache", "MESH_CACHE")
            cache.cache_format, cache.filepath = path.suffix[1:].upper(), str(path)


def column(collection, name, width):
    values = np.empty(len(collection) * width, np.float32)
    collection.foreach_get(name, values)
    return values.reshape(-1, width)


def evaluated():
    """Positions and corner normals in Y-up world space, with colours and UVs where there are any."""
    graph, found = bpy.context.evaluated_depsgraph_get(), {}
    for item in (item.evaluated_get(graph) for item in bpy.context.scene.objects if item.type == "MESH"):
        mesh, matrix = item.data, np.array(item.matrix_world)[[0, 2, 1]] * [[1], [1], [-1]]
        normals = column(mesh.corner_normals, "vector", 3) @ np.linalg.inv(matrix[:, :3])
        part = {
            "points": column(mesh.vertices, "co", 3) @ matrix[:, :3].T + matrix[:, 3],
            "corner_vertex": column(mesh.loops, "vertex_index", 1)[:, 0].astype(int),
            "normals": normals / np.linalg.norm(normals, axis=1, keepdims=True),
        }
        part |= {
            f"color_{k}": column(layer.data, "color", 4) for k, layer in enumerate(mesh.color_attributes)
        }
        if mesh.uv_layers:
            part["uvs"] = column(mesh.uv_layers[0].uv, "vector", 2)
        for name, values in part.items():
            found.setdefault(name, []).append(values)
    return {name: np.concatenate(parts) for name, parts in found.items()}


def main(file, frames, fps, out, clip=None):
    path, states = Path(file), []
    for frame in range(int(frames)):
        if frame == 0 or path.is_dir():
            bpy.ops.wm.read_factory_settings(use_empty=True)
            bpy.context.scene.render.fps = round(float(fps))
            open_file(sorted(path.glob(f"*.{path.name[-3:]}"))[frame] if path.is_dir() else path, clip)
        scene = bpy.context.scene
        start = scene.frame_start if path.suffix.startswith(".usd") else 0
        whole, fraction = divmod(start + frame * scene.render.fps / float(fps), 1)
        scene.frame_set(int(whole), subframe=fraction)
        states.append(evaluated())
    images = sum(image.size[0] > 0 for image in bpy.data.images)
    np.savez(out, images=images, **{name: np.stack([state[name] for state in states]) for name in states[0]})


if __name__ == "__main__":
    main(*sys.argv[1:])
