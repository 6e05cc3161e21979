"""Run by a Python that has `bpy`, to write FBX files and to judge how we read them.

blender_fbx.py write FOLDER
blender_fbx.py judge FILE FRAMES FPS OUT.npz [CLIP]
"""

import runpy
import sys
from pathlib import Path

import bpy
import numpy as np

JUDGE = runpy.run_path(str(Path(__file__).parents[1] / "export" / "blender_judge.py"))


def write(folder):
    """A tube with three bones, a shape key and a packed image, with its skin and without."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = 30, 0, 20
    bpy.ops.object.armature_add(enter_editmode=True)
    rig, bones = bpy.context.object, bpy.context.object.data.edit_bones
    bones[0].name = "mixamorig:Hips"
    for height, name in enumerate(["Spine", "Head"], 1):
        bone = bones.new(f"mixamorig:{name}")
        bone.head, bone.tail = (0, 0, height), (0.2, 0, height + 1)
        bone.roll, bone.parent = height, bones[height - 1]
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.mesh.primitive_uv_sphere_add(location=(0, 0, 1.5), scale=(0.4, 0.3, 1.5))
    body = bpy.context.object
    body.parent = body.modifiers.new("skin", "ARMATURE").object = rig
    for height, bone in enumerate(rig.pose.bones):
        group = body.vertex_groups.new(name=bone.name)
        for vertex in body.data.vertices:
            group.add([vertex.index], float(np.exp(-((vertex.co.z + 1 - height) ** 2))), "REPLACE")
        for frame, amount in ((0, 0), (8, 0.5), (20, -0.3)):
            bone.rotation_mode, bone.rotation_euler = "XYZ", (amount, amount / 2, 0)
            bone.location.x = amount * (height == 0)
            for path in ("rotation_euler", "location"):
                bone.keyframe_insert(path, frame=frame)
    body.shape_key_add()
    swell = body.shape_key_add(name="Swell")
    for point in swell.data:
        point.co.x *= 2
    for frame in (0, 20):
        swell.value = frame / 20
        swell.keyframe_insert("value", frame=frame)
    image = bpy.data.images.new("blue", 2, 2)
    image.pixels = [0, 0, 1, 1] * 4
    image.filepath_raw = f"{folder}/blue.png"
    image.save()
    body.data.materials.append(material := bpy.data.materials.new("coat"))
    tree = material.node_tree
    (texture := tree.nodes.new("ShaderNodeTexImage")).image = image
    tree.links.new(texture.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
    scene.frame_set(0)
    whole = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False}
    whole |= {"path_mode": "COPY", "embed_textures": True, "bake_anim_simplify_factor": 0}
    bpy.ops.export_scene.fbx(filepath=f"{folder}/y_up.fbx", **whole)
    bpy.ops.export_scene.fbx(filepath=f"{folder}/z_up.fbx", axis_up="Z", axis_forward="Y", **whole)
    bpy.ops.export_scene.fbx(filepath=f"{folder}/clip.fbx", object_types={"ARMATURE"}, **whole)
    bpy.ops.export_scene.fbx(filepath=f"{folder}/still.fbx", bake_anim=False)
    bpy.ops.export_scene.gltf(filepath=f"{folder}/still.glb", export_animations=False)
    Path(image.filepath_raw).unlink()


def judge(file, frames, fps, out, clip=None):
    """From the first key. Blender's older FBX importer shares no code with ufbx, but reads no text."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if file.endswith(".glb"):
        bpy.context.scene.render.fps = round(float(fps))
        JUDGE["open_file"](Path(file), clip)
    elif Path(file).read_bytes().startswith(b"Kaydara"):
        from io_scene_fbx import import_fbx

        import_fbx.blen_read_light = lambda *_: None  # it fails on any light in Blender 5.0.1
        bpy.ops.import_scene.fbx(filepath=file, anim_offset=0)
    else:
        bpy.ops.wm.fbx_import(filepath=file, anim_offset=0)
    scene, states = bpy.context.scene, []
    start = min(action.curve_frame_range[0] for action in bpy.data.actions)
    for frame in range(int(frames)):
        whole, fraction = divmod(start + frame * scene.render.fps / float(fps), 1)
        scene.frame_set(int(whole), subframe=fraction)
        states.append(JUDGE["evaluated"]()["points"])
    np.savez(out, points=states)


if __name__ == "__main__":
    {"write": write, "judge": judge}[sys.argv[1]](*sys.argv[2:])
