"""A GLB with one skeleton, bone curves, and the change of shape as morph targets.

Each joint's node has a child that deforms the mesh. That child moves the pivot as the proportions change,
which inverse bind matrices cannot. So a clip that only turns the joints suits every shape.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tasks.export.clip import Clip
from tasks.export.glb import placement
from tasks.export.glb_container import Glb
from tasks.export.glb_materials import GlbMaterials
from tasks.export.glb_mesh import add_mesh, vertex_count
from tasks.export.layers import dress
from tasks.export.own_rig import node_curves
from tasks.export.settings import Colors
from tasks.geometry.skinning import rigid_moves
from tasks.model.arrays import Floats, Ints
from tasks.model.sequence import MeshSequence
from tasks.model.skinned import BoneCurves, FittedSkin, key_shares
from tasks.model.surface import SurfaceMap
from tasks.runtime.task import step_task

CHANGE = "change"  # the clip whose time in seconds is the shape weight
WHOLE = 2**16 - 1  # a weight of 1
FEWEST_KEYS, MOST_KEYS = 7, 15
ALLOWANCE = 240 * 12 / 5  # bytes for each of the result's vertices: a fifth of 240 baked frames
VERTEX_BYTES, KEY_BYTES, FACE_BYTES, CURVE_BYTES = 52, 24, 12, 1e6


@step_task("export")
def count_keys(
    ends: Floats, surface: SurfaceMap, inputs: tuple[MeshSequence, MeshSequence], colors: Colors
) -> int:
    """As many as the allowance holds. `ends` [2, N, 3] are the result's first and last frames."""
    clip = dress(MeshSequence(ends, surface.faces), np.arange(2.0), None, surface, inputs, colors)
    count = sum(vertex_count(layer, ends) for layer in clip.layers)
    room = ALLOWANCE * ends.shape[1] - FACE_BYTES * len(surface.faces) - CURVE_BYTES
    return int(np.clip((room / count - VERTEX_BYTES) // KEY_BYTES, FEWEST_KEYS, MOST_KEYS))


def write_skinned(
    path: Path,
    skin: FittedSkin,
    clips: Sequence[BoneCurves],
    surface: SurfaceMap,
    inputs: tuple[MeshSequence, MeshSequence],
    colors: Colors,
) -> list[str]:
    """Returns notes for the user."""
    glb, notes, changes = Glb(), list[str](), len(skin.levels) > 1
    keys = replace(inputs[0], vertices=skin.keys, faces=surface.faces, appearance=None)
    shown = np.c_[skin.levels < 1, skin.levels > 0] | changes | (not surface.layered)
    skeleton = _Skeleton(glb, skin, placement(keys))
    meshes = _add_meshes(glb, dress(keys, skin.levels, shown, surface, inputs, colors), skin, notes)

    def add_clip(name: str, tracks: list[tuple[int, str, Floats]], times: Floats) -> None:
        while any(clip["name"] == name for clip in glb.document.get("animations", ())):
            name += "_"
        glb.add_animation(name, [(node, what, times, values, "LINEAR") for node, what, values in tracks])

    def shape_tracks(shape: Floats) -> list[tuple[int, str, Floats]]:
        shares = key_shares(skin.levels, shape)
        weights = [(node, "weights", (shares @ of_keys).ravel()) for node, of_keys in meshes.items()]
        return weights + skeleton.pivots(shares) if changes else []

    for clip in clips:
        tracks = skeleton.motion(clip) + ([] if clip.any_shape else shape_tracks(clip.shape))
        add_clip(clip.name, tracks, np.arange(len(clip.moves)) / clip.fps)
        if changes and clip is clips[0]:
            add_clip(CHANGE, skeleton.proportions() + shape_tracks(skin.levels), skin.levels)
    glb.document["scene"] = glb.add("scenes", {"nodes": [skeleton.armature, *meshes]})
    glb.write(path)
    return notes


def _add_meshes(glb: Glb, keys: Clip, skin: FittedSkin, notes: list[str]) -> dict[int, Floats]:
    """For each layer's node, the weights of its morph targets at each key."""
    materials, meshes, (bones, weights) = GlbMaterials(glb, notes), {}, _influences(skin)
    names = [f"shape_{level:.3f}" for level in skin.levels]
    for layer in (layer for layer in keys.layers if layer.shown.any()):
        name, bound = layer.name or "body", {"JOINTS_0": bones, "WEIGHTS_0": weights}
        mesh, targets = add_mesh(glb, materials, name, layer, skin.keys, bound, names)
        meshes[glb.add("nodes", {"name": name, "mesh": mesh, "skin": 0})] = targets.weights
    return meshes


def _influences(skin: FittedSkin) -> tuple[Ints, Ints]:
    """[N, 4] each: the deforming bones, and weights that add up exactly."""
    matrix = skin.weights.tocoo()
    slot = np.arange(matrix.nnz) - skin.weights.indptr[matrix.row]
    bones, weights = np.zeros((2, matrix.shape[0], 4))
    bones[matrix.row, slot] = len(skin.names) + np.searchsorted(np.unique(matrix.col), matrix.col)
    weights[matrix.row, slot] = matrix.data
    whole = np.diff(np.rint(WHOLE * weights.cumsum(axis=1) / weights.sum(axis=1)[:, None]), prepend=0)
    return (bones * (whole > 0)).astype(np.uint8 if bones.max() < 256 else np.uint16), whole.astype(np.uint16)


class _Skeleton:
    """Its nodes: the joints, their deforming children, one that travels, and one for units and axes."""

    def __init__(self, glb: Glb, skin: FittedSkin, placed: dict[str, Any]) -> None:
        self._skin, self._fleshed, count = skin, np.unique(skin.weights.indices), len(skin.names)
        self._offsets = skin.joints - skin.joints[:, skin.parents] * (skin.parents >= 0)[:, None]
        nodes: list[dict[str, Any]] = [
            {"name": name, "translation": offset.tolist()}
            for name, offset in zip(skin.names, self._offsets[0], strict=True)
        ]
        nodes += [{"name": f"{skin.names[bone]}-skin"} for bone in self._fleshed]
        for child, parent in enumerate(np.r_[skin.parents[1:], self._fleshed], start=1):
            nodes[parent].setdefault("children", []).append(child)
        self._travel, self.armature = len(nodes), len(nodes) + 1
        nodes += [
            {"name": "travel", "children": [0]},
            {"name": "armature", "children": [len(nodes)]} | placed,
        ]
        glb.document["nodes"] = nodes
        joints = np.r_[skin.joints[0, np.r_[:count, self._fleshed]], np.zeros((1, 3))]
        binds = rigid_moves(np.tile(np.eye(3), (len(joints), 1, 1)), joints, np.zeros(3))
        matrices = glb.accessor(binds.swapaxes(1, 2).reshape(-1, 16).astype(np.float32), None)
        glb.add("skins", {"joints": list(range(len(joints))), "inverseBindMatrices": matrices})

    def proportions(self) -> list[tuple[int, str, Floats]]:
        return [(bone, "translation", offsets) for bone, offsets in enumerate(self._offsets.swapaxes(0, 1))]

    def pivots(self, shares: Floats) -> list[tuple[int, str, Floats]]:
        joints, first = self._skin.joints[:, self._fleshed], len(self._skin.names)
        shifts = (joints[0] - np.tensordot(shares, joints, 1)).swapaxes(0, 1)
        return [(node, "translation", shift) for node, shift in enumerate(shifts, start=first)]

    def motion(self, clip: BoneCurves) -> list[tuple[int, str, Floats]]:
        skin, worlds = self._skin, clip.moves.copy()
        joints = np.tensordot(key_shares(skin.levels, clip.shape), skin.joints, 1)
        worlds[..., :3, 3] += np.einsum("tbij,tbj->tbi", worlds[..., :3, :3], joints)
        local = np.linalg.inv(worlds[:, skin.parents]) @ worlds
        local[:, 0], local[:, 0, :3, 3] = worlds[:, 0], joints[:, 0]
        tracks = [(self._travel, "translation", worlds[:, 0, :3, 3] - joints[:, 0])]
        for bone in range(len(skin.names)):
            curves = node_curves(local[:, bone], np.ones(3))
            tracks += [
                (bone, what, curves[what]) for what in ("rotation", "translation")[: 2 - clip.any_shape]
            ]
        return tracks
