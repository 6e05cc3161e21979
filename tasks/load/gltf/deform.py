"""A primitive's vertices in every frame: morph targets first, then its skin or its node."""

from itertools import count, takewhile

import numpy as np
import scipy.sparse as sp

from tasks.geometry.nearest import nearest_rows
from tasks.load.checks import bad_file, check_size
from tasks.load.gltf.document import Document, Item
from tasks.load.gltf.nodes import Nodes
from tasks.model.arrays import Floats


def deform(nodes: Nodes, index: int, primitive: Item, out: Floats) -> bool:
    """Fills `out` [T, n, 3]. Returns whether the node mirrors the mesh, which reverses its winding."""
    document, node = nodes.document, nodes.document.item("nodes", index)
    out[:] = document.array(primitive["attributes"]["POSITION"])
    if primitive.get("targets"):
        _add_morph_targets(nodes, index, primitive["targets"], out)
    if is_skinned(document, index, primitive):
        return _apply_skin(nodes, document.item("skins", node["skin"]), primitive["attributes"], out)
    world = np.broadcast_to(nodes.world(index), (len(out), 4, 4))
    if (world != np.eye(4)).any():
        for points, matrix in zip(out, world, strict=True):
            points[:] = points @ matrix[:3, :3].T + matrix[:3, 3]
    return bool(np.linalg.det(world[0]) < 0)


def rest_transform(nodes: Nodes, index: int, primitive: Item) -> Floats:
    """[3, 3] how the node, or the first joint of its skin, turns, scales and mirrors the stored mesh."""
    document, world = nodes.document, nodes.world(index)
    if is_skinned(document, index, primitive):
        skin = document.item("skins", document.item("nodes", index)["skin"])
        world = nodes.world(skin["joints"][0]) @ inverse_binds(document, skin)[0]
    volumes = np.abs(np.linalg.det(world[:, :3, :3]))
    return world[np.argmax(volumes > volumes.max() / 2), :3, :3]  # it may pop in from nothing


def is_skinned(document: Document, index: int, primitive: Item) -> bool:
    return "skin" in document.item("nodes", index) and "JOINTS_0" in primitive["attributes"]


def inverse_binds(document: Document, skin: Item) -> Floats:
    """[joints, 4, 4]."""
    if "inverseBindMatrices" not in skin:
        return np.tile(np.eye(4), (len(skin["joints"]), 1, 1))
    matrices = document.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4)
    return matrices[: len(skin["joints"])].transpose(0, 2, 1).astype(float)


def _add_morph_targets(nodes: Nodes, index: int, targets: list[Item], out: Floats) -> None:
    document, node = nodes.document, nodes.document.item("nodes", index)
    rest = node.get("weights") or document.item("meshes", node["mesh"]).get("weights") or [0.0] * len(targets)
    weights = nodes.animation.values(index, "weights", rest).astype(np.float32)
    used = [k for k, target in enumerate(targets) if "POSITION" in target and weights[:, k].any()]
    check_size(document.path, len(used), out.shape[1])
    weights = np.broadcast_to(weights[:, used], (len(out), len(used)))
    offsets = (document.array(targets[k]["POSITION"]).reshape(out.shape[1:]) for k in used)
    if np.count_nonzero(weights) <= 4 * len(out):  # as with one target a frame
        for weight, offset in zip(weights.T, offsets, strict=True):
            for frame in np.flatnonzero(weight):
                out[frame] += weight[frame] * offset
        return
    table = np.stack([offset.ravel() for offset in offsets], dtype=np.float32)
    for start in range(0, len(out), 32):
        block = out[start : start + 32]
        block += (weights[start : start + 32] @ table).reshape(block.shape)


def _apply_skin(nodes: Nodes, skin: Item, attributes: Item, out: Floats) -> bool:
    """As the specification says, the transform of the skinned node itself is ignored."""
    joints = skin["joints"]
    matrices = np.stack([np.broadcast_to(nodes.world(joint), (len(out), 4, 4)) for joint in joints], axis=1)
    matrices = matrices @ inverse_binds(nodes.document, skin)
    weights = influence(nodes.document, attributes, len(joints))
    for points, pose in zip(out, matrices, strict=True):
        blended = (weights @ pose[:, :3].reshape(-1, 12)).reshape(len(points), 3, 4)
        points[:] = np.einsum("nij,nj->ni", blended[:, :, :3], points.astype(float)) + blended[:, :, 3]
    return bool((weights @ np.linalg.det(matrices[0])).mean() < 0)


def influence(document: Document, attributes: Item, joint_count: int) -> sp.csr_matrix:
    """[n, joints], each row summing to 1."""
    sets = list(takewhile(lambda k: f"JOINTS_{k}" in attributes, count()))
    joints = np.hstack([document.array(attributes[f"JOINTS_{k}"]) for k in sets]).astype(np.int64)
    weights = np.hstack([document.array(attributes[f"WEIGHTS_{k}"]) for k in sets]).astype(float)
    broken = ~np.isfinite(weights).all(axis=1)
    if broken.any() and not broken.all():  # an exporter divided by the sum of no weights
        points = document.array(attributes["POSITION"]).astype(float)
        nearest = np.flatnonzero(~broken)[nearest_rows(points[~broken], points[broken])]
        joints[broken], weights[broken] = joints[nearest], weights[nearest]
    weights[~weights.any(axis=1), 0] = 1  # as Blender and three.js do, instead of a spike to the origin
    vertex, slot = np.nonzero(weights)
    joint = joints[vertex, slot]
    if joint.min() < 0 or joint.max() >= joint_count:
        raise bad_file(
            document.path, f"joint index {joint.max()} is out of range for a skin of {joint_count}"
        )
    weights /= weights.sum(axis=1, keepdims=True)
    return sp.csr_matrix((weights[vertex, slot], (vertex, joint)), (len(weights), joint_count))
