"""A whole FBX file as a glTF in memory. Call it through `read_isolated`: the library may crash."""

import gc
from pathlib import Path

import ufbx

from tasks.load.fbx.clips import add_clip
from tasks.load.fbx.library import Held, load_scene
from tasks.load.fbx.materials import Materials
from tasks.load.fbx.meshes import add_mesh
from tasks.load.gltf.document import VISIBILITY, Document, Item


def restated(path: Path) -> Document:
    gc.disable()  # it would visit wrappers that the library has freed
    scene = load_scene(path)
    document = Document(path, {"asset": {"version": "2.0"}, "scene": 0})
    document.add("scenes", {"nodes": [scene.root_node.typed_id]})
    # In Blender alone, the children of a hidden object still show.
    hides_children = scene.metadata.exporter not in (
        ufbx.Exporter.BLENDER_BINARY,
        ufbx.Exporter.BLENDER_ASCII,
    )
    for node in scene.nodes:
        made = _node(node)
        if not node.visible and (node.mesh or hides_children):
            made["extensions"] = {document.using(VISIBILITY): {"visible": False}}
        document.add("nodes", made)
    materials = Materials(document)
    for node in scene.nodes:
        if node.mesh and node.mesh.num_triangles:
            add_mesh(document, node, materials)
    if scene.nurbs_surfaces:
        document.notes.append("Its NURBS surfaces are left out. Convert them to polygons to keep them.")
    for stack in scene.anim_stacks:
        add_clip(document, scene, stack)
    return document


def _node(node: Held) -> Item:
    made: Item = {path: list(values) for path, values in node.local_transform._asdict().items()}
    made |= {"name": node.name} if node.name else {}
    return made | ({"children": [child.typed_id for child in node.children]} if node.children else {})
