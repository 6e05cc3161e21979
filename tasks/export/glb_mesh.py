"""A layer as a glTF mesh: a primitive for each material, and morph targets for its frames."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tasks.export.clip import Fade, Layer
from tasks.export.corners import split_at_seams
from tasks.export.glb_base import base_shape
from tasks.export.glb_container import INDEX_DATA, Glb
from tasks.export.glb_materials import GlbMaterials
from tasks.export.morph_targets import MorphTargets, morph_targets
from tasks.export.shading import Normals
from tasks.geometry.topology import compact
from tasks.model.appearance import Material
from tasks.model.arrays import Floats, Ints

FADE_TARGET = "target_color"


class Primitive(NamedTuple):
    material: Material
    faces: Ints  # in its own vertices
    origin: Ints  # the clip's vertex for each of these
    corner: Ints  # and one of the layer's corners there


def add_mesh(
    glb: Glb,
    materials: GlbMaterials,
    name: str,
    layer: Layer,
    vertices: Floats,
    influences: Mapping[str, Ints] | None = None,
    frame_names: Sequence[str] = (),
) -> tuple[int, MorphTargets]:
    """The mesh's index, and its targets with their weights in every frame of the clip.

    `influences` are a skin's attributes for the clip's vertices. Frames that have names get a target each.
    """
    normals, frames = Normals(layer, vertices), layer.frames
    parts = _primitives(layer, normals)
    origin = np.concatenate([part.origin for part in parts])
    group = normals.groups.ravel()[np.concatenate([part.corner for part in parts])]
    starts = np.cumsum([0, *(len(part.origin) for part in parts)]).tolist()

    def points_at(frame: int) -> Floats:
        return vertices[frame].take(origin, axis=0).astype(np.float32, copy=False)

    def normals_at(frame: int, likeness: float | None = None) -> Floats:
        if normals.is_flat:
            return np.zeros((len(group), 3), np.float32)
        return normals.at(frame, likeness).take(group, axis=0)

    def shape(positions: Callable[[], Floats], directions: Callable[[], Floats]) -> list[dict[str, int]]:
        """For each primitive. A viewer shades one that has no normals flat."""
        columns = {"POSITION": glb.accessors(points, positions, starts, bounds=True)}
        if not normals.is_flat:
            columns["NORMAL"] = glb.accessors(points, directions, starts)
        return [dict(zip(columns, own, strict=True)) for own in zip(*columns.values(), strict=True)]

    if layer.parents and len(frames) > 1:
        faces = np.vstack([part.faces + start for part, start in zip(parts, starts, strict=False)])
        likeness = layer.parents.likeness[frames]
        points, stored = base_shape(faces, frames, likeness, points_at, partial(normals_at, likeness=1))
    else:
        points, stored, frames = points_at(frames[0]), normals_at(frames[0]), frames[1:]
    motion = morph_targets(points, stored, frames, points_at, normals_at, may_share=not frame_names)
    # Where the layer is hidden, it waits in a frame of its own.
    own_frame = np.searchsorted(layer.frames, np.arange(len(vertices))).clip(max=len(layer.frames) - 1)
    weights = motion.weights[-len(layer.frames) :][own_frame]
    count = weights.shape[1]
    names = [f"shared_{k + 1:04d}" for k in range(count)]
    names = (
        names
        if motion.error is not None
        else [frame_names[frame] if frame_names else f"frame_{frame:04d}" for frame in frames]
    )
    targets = [shape(partial(motion.positions, k), partial(motion.normals, k)) for k in range(count)]
    primitives: list[dict[str, Any]] = []
    for k, (part, own) in enumerate(zip(parts, shape(lambda: points, lambda: stored), strict=True)):
        bound = {key: glb.accessor(values[part.origin]) for key, values in (influences or {}).items()}
        if bound:
            glb.document["accessors"][bound["WEIGHTS_0"]]["normalized"] = True
        primitives.append(
            {
                "attributes": own | _attributes(glb, layer, part) | bound,
                "indices": glb.accessor(part.faces.astype(np.uint32).ravel(), INDEX_DATA),
            }
            | materials.binding(part.material, len(layer.look.all_uvs))
            | ({"targets": [target[k] for target in targets]} if targets else {})
        )
    if layer.fade:
        _add_fade(glb, primitives[0], layer, layer.fade, parts[0])
        weights, names = np.column_stack([weights, layer.fade.weight]), [*names, FADE_TARGET]
    mesh: dict[str, Any] = {"name": name, "primitives": primitives}
    if names:
        mesh |= {"weights": weights[0].tolist(), "extras": {"targetNames": names}}
    return glb.add("meshes", mesh), replace(motion, weights=weights)


def vertex_count(layer: Layer, vertices: Floats) -> int:
    """In the file, where seams and hard edges split them."""
    return sum(len(part.origin) for part in _primitives(layer, Normals(layer, vertices)))


def _primitives(layer: Layer, normals: Normals) -> list[Primitive]:
    """Each has only the vertices that it uses, in their order, and then their copies along its seams."""
    look, parts = layer.look, []
    seams = [data for data in (*look.all_uvs, look.colors, look.alphas) if data is not None]
    seams += [] if normals.is_flat or normals.is_per_vertex else [normals.groups]
    for index in np.unique(layer.face_material):
        rows = np.flatnonzero(layer.face_material == index)
        faces, used = compact(normals.welded[rows])
        faces, origin, corner = split_at_seams(faces, len(used), [data[rows] for data in seams])
        parts.append(
            Primitive(layer.materials[index], faces, used[origin], 3 * rows[corner // 3] + corner % 3)
        )
    return parts


def _attributes(glb: Glb, layer: Layer, part: Primitive) -> dict[str, int]:
    attributes = {
        f"TEXCOORD_{k}": glb.accessor((uvs.reshape(-1, 2)[part.corner] * (1, -1) + (0, 1)).astype(np.float32))
        for k, uvs in enumerate(layer.look.all_uvs)
    }
    colors = _colors(layer, part)
    if layer.fade or (colors < 1 - 1e-6).any():
        attributes["COLOR_0"] = glb.accessor(colors)
    return attributes


def _colors(layer: Layer, part: Primitive) -> Floats:
    """With alpha, without which some releases of three.js cannot morph them."""
    rgba = np.ones((len(part.corner), 4), np.float32)
    for columns, values in ((rgba[:, :3], layer.look.colors), (rgba[:, 3:], layer.look.alphas)):
        if values is not None:
            columns[:] = values.reshape(layer.faces.size, -1)[part.corner]
    return rgba.clip(0, 1)


def _add_fade(glb: Glb, primitive: dict[str, Any], layer: Layer, fade: Fade, part: Primitive) -> None:
    """As one more morph target. A baked look is one primitive."""
    start = _colors(layer, part)
    end = np.column_stack([fade.colors[part.origin], start[:, 3]]).astype(np.float32)
    primitive["attributes"]["COLOR_1"] = glb.accessor(end)  # for importers that drop a target's colours
    zero, no_change = glb.accessor(np.zeros_like(end[:, :3]), bounds=True), glb.accessor(np.zeros_like(end))
    still = {name: zero for name in ("POSITION", "NORMAL") if name in primitive["attributes"]}
    primitive["targets"] = [target | {"COLOR_0": no_change} for target in primitive.get("targets", ())]
    primitive["targets"].append(still | {"COLOR_0": glb.accessor(end - start)})
