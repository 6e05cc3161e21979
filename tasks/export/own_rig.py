"""The target's own glTF with new clips in front of its own. All else in it stays as it was."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tasks.export.glb_container import Glb
from tasks.geometry import quaternions as quat
from tasks.geometry.rotations import nearest_rotation
from tasks.model.armature import BoneClip, RiggedFile
from tasks.model.arrays import Floats
from tasks.model.character import Skin

REST = {"translation": (0.0, 0.0, 0.0), "rotation": (0.0, 0.0, 0.0, 1.0), "scale": (1.0, 1.0, 1.0)}
STILL = 1e-5  # of a bone's length, or of its scale


def write_own_rig(path: Path, file: RiggedFile, skin: Skin, clips: Sequence[BoneClip]) -> list[str]:
    """Returns notes for the user."""
    glb = Glb(file)
    own = glb.document.pop("animations", [])
    taken = {clip.get("name") for clip in own}
    for clip in clips:
        name = f"{clip.name} (retargeted)" if clip.name in taken else clip.name
        glb.add("animations", _animation(glb, name, clip, skin))
    glb.document["animations"] += own
    glb.write(path)
    added = "the new clip" if len(clips) == 1 else f"{len(clips)} new clips"
    return [f"{path.name} is the target's own file, in its own units and axes, with {added} first."]


def _animation(glb: Glb, name: str, clip: BoneClip, skin: Skin) -> dict[str, Any]:
    nodes, count = [glb.document["nodes"][node] for node in skin.nodes], len(clip.moves)
    rests = [_placement(node) for node in nodes]
    worlds, moved = clip.moves @ skin.binds, np.abs(clip.moves - np.eye(4)).max(axis=(0, 2, 3)) > 1e-12
    for bone in _top_down(skin.parents):
        if not moved[bone]:
            above = worlds[:, skin.parents[bone]] if skin.parents[bone] >= 0 else np.eye(4)
            worlds[:, bone] = above @ _matrix(**rests[bone])
    above = np.where((skin.parents < 0)[:, None, None], np.eye(4), worlds[:, skin.parents])
    local = np.linalg.pinv(above) @ worlds
    times = glb.accessor((np.arange(count) / clip.fps).astype(np.float32), None, bounds=True)
    animation: dict[str, Any] = {"name": name, "samplers": [], "channels": []}
    for bone in np.flatnonzero(moved).tolist():
        node, rest = nodes[bone], rests[bone]
        for what, values in node_curves(local[:, bone], np.sign(rest["scale"] + 1e-30)).items():
            slack = STILL * (np.abs(rest[what]).max() + np.abs(values).max())
            if what == "rotation" or np.abs(values - rest[what]).max() > slack:
                if node.pop("matrix", None):  # an animated node may not have one
                    node |= {key: own.tolist() for key, own in rest.items()}
                target = {"node": int(skin.nodes[bone]), "path": what}
                animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
                output = glb.accessor(values.astype(np.float32), None)
                animation["samplers"].append({"input": times, "output": output, "interpolation": "LINEAR"})
    return animation


def _top_down(parents: Floats) -> list[int]:
    order = np.flatnonzero(parents < 0).tolist()
    for bone in order:
        order += np.flatnonzero(parents == bone).tolist()
    return order


def _placement(node: dict[str, Any]) -> dict[str, Floats]:
    if "matrix" not in node:
        return {what: np.array(node.get(what, default), float) for what, default in REST.items()}
    matrix = np.reshape(node["matrix"], (4, 4)).T
    signs = np.array([np.sign(np.linalg.det(matrix)) or 1, 1, 1])
    return {what: values[0] for what, values in node_curves(matrix[None].astype(float), signs).items()}


def _matrix(translation: Floats, rotation: Floats, scale: Floats) -> Floats:
    linear = quat.to_matrix(rotation / np.linalg.norm(rotation)) * scale
    return np.r_[np.c_[linear, translation], [[0, 0, 0, 1]]]


def node_curves(matrices: Floats, signs: Floats) -> dict[str, Floats]:
    """Of matrices [T, 4, 4] whose scales have these signs. Each rotation is on the side of the one before."""
    scales = signs * np.linalg.norm(matrices[:, :3, :3], axis=1)
    turns = quat.from_matrix(nearest_rotation(matrices[:, :3, :3] * signs))
    sides = np.where((turns[1:] * turns[:-1]).sum(axis=1) < 0, -1, 1).cumprod()
    return {"translation": matrices[:, :3, 3], "rotation": turns * np.r_[1, sides][:, None], "scale": scales}
