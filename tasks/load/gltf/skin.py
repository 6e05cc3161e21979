"""The rig of a glTF scene: all of its skins and its rigidly moved meshes as one tree of bones."""

import numpy as np
import scipy.sparse as sp

from tasks.geometry.mesh import lengths
from tasks.load.bind_pose import upright
from tasks.load.gltf.animation import Animation
from tasks.load.gltf.deform import deform, influence, inverse_binds, is_skinned
from tasks.load.gltf.document import Document, Item
from tasks.load.gltf.nodes import Nodes
from tasks.model.arrays import Floats, Ints
from tasks.model.character import Skin

MOST_STRETCH = 1.5  # of the usual bone between the bind pose and the scene; beyond it they are no one body


def read_skin(
    document: Document, primitives: list[tuple[int, Item, int]], kept: Ints, faces: Ints, frames: Floats
) -> Skin | None:
    """For these primitives, each with its node and its vertex count, of whose vertices some were `kept`."""
    scene = Nodes(document, Animation(document, None, []))
    rigging = {joint for skin in document.all("skins") for joint in skin["joints"]} | {
        channel["target"].get("node")
        for clip in document.all("animations")
        for channel in clip["channels"]
        if channel["target"]["path"] != "weights"
    }
    weights = sp.vstack([_weights(scene, rigging, *primitive) for primitive in primitives], format="csr")[
        kept
    ]
    used = np.unique(weights.indices).tolist()
    if len(rigging.intersection(used)) < 2:
        return None
    held = {*used, *(joint for skin in document.all("skins") for joint in skin["joints"])}
    bones = sorted({above for node in held for above in scene.lineage(node)})
    number = {node: place for place, node in enumerate(bones)}
    bound = _bound(scene, primitives)

    def vertices(nodes: Nodes) -> Floats:
        points = [np.empty((1, count, 3)) for _, _, count in primitives]
        for (node, primitive, _), own in zip(primitives, points, strict=True):
            deform(nodes, node, primitive, own)
        return np.concatenate(points, axis=1)[0, kept]

    roles = _humanoid_roles(document)
    binds = np.array([bound.world(node)[0] for node in bones])
    skin = Skin(
        tuple(str(roles.get(node) or document.item("nodes", node).get("name") or "") for node in bones),
        np.array([number.get(scene.parent.get(node, -1), -1) for node in bones]),
        binds[:, :3, 3],
        weights[:, bones],
        np.array([node not in rigging and bool(document.all("skins")) for node in bones]),
        vertices(bound),
        np.array(bones),
        binds,
    )
    return upright(skin, faces, frames, vertices(scene))


def _humanoid_roles(document: Document) -> dict[int, str]:
    """VRM says which node is which bone, such as leftUpperArm, whatever the artist called it."""
    extensions = document.json.get("extensions", {})
    newer, older = (
        extensions.get(name, {}).get("humanoid", {}).get("humanBones") for name in ("VRMC_vrm", "VRM")
    )
    if newer:
        return {bone["node"]: role for role, bone in newer.items()}
    return {bone.get("node"): bone.get("bone") for bone in older or ()}


def _weights(scene: Nodes, rigging: set[int], node: int, primitive: Item, count: int) -> sp.csr_matrix:
    """[count, nodes]."""
    document = scene.document
    shape = count, len(document.all("nodes"))
    if is_skinned(document, node, primitive):
        joints = document.item("skins", document.item("nodes", node)["skin"])["joints"]
        own = influence(document, primitive["attributes"], len(joints)).tocoo()
        return sp.csr_matrix((own.data, (own.row, np.array(joints)[own.col])), shape)
    holder = next((above for above in scene.lineage(node) if above in rigging), node)
    return sp.csr_matrix((np.ones(count), np.full(count, holder), np.arange(count + 1)), shape)


def _bound(scene: Nodes, primitives: list[tuple[int, Item, int]]) -> Nodes:
    """The scene with its joints where the inverse bind matrices put them. The largest skin decides first."""
    document, pinned = scene.document, dict[int, Floats]()
    largest_first = sorted(primitives, key=lambda primitive: -primitive[2])
    for index in dict.fromkeys(document.item("nodes", node).get("skin") for node, _, _ in largest_first):
        if index is None:
            continue
        skin = document.item("skins", index)
        joints, inverses = skin["joints"], inverse_binds(document, skin)
        if not (np.abs(np.linalg.det(inverses)) > 0).all():
            continue
        top = min(range(len(joints)), key=lambda k: (joints[k] not in pinned, len(scene.lineage(joints[k]))))
        placement = Nodes(document, scene.animation, pinned).world(joints[top])[0] @ inverses[top]
        is_hidden = not abs(np.linalg.det(placement)) > 0
        binds = (np.eye(4) if is_hidden else placement) @ np.linalg.inv(inverses)
        if is_hidden or _is_one_body(scene, joints, binds):
            pinned = dict(zip(joints, binds[:, None], strict=True)) | pinned
    return Nodes(document, scene.animation, pinned)


def _is_one_body(scene: Nodes, joints: list[int], binds: Floats) -> bool:
    """Not so where each piece is stored in the axes of its own bone."""
    place = {joint: number for number, joint in enumerate(joints)}
    bones = np.array([(place[j], place[scene.parent[j]]) for j in joints if scene.parent.get(j) in place])
    if len(bones) == 0:
        return False
    shown = np.array([scene.world(joint)[0] for joint in joints])
    spans = [np.median(lengths(np.diff(pose[bones, :3, 3], axis=1))) for pose in (binds, shown)]
    return bool(max(spans) <= MOST_STRETCH * min(spans))
