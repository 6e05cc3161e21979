"""An animated GLB that needs no extension: morph targets for positions, normals and colours."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tasks.export.clip import Clip, split_at_seams
from tasks.export.glb_container import INDEX_DATA, Glb
from tasks.export.morph_targets import MOST_PLAIN_TARGETS, POSITION_TOLERANCE, MorphTargets, morph_targets
from tasks.export.shading import smooth_normals
from tasks.model.appearance import NEUTRAL_GREY, ROUGHNESS, WHITE, Appearance, Material
from tasks.model.arrays import Floats, Ints
from tasks.model.sequence import MeshSequence

Z_UP_TO_Y_UP = [-(0.5**0.5), 0, 0, 0.5**0.5]
FADE_TARGET = "target_color"


def write_glb(path: Path, clip: Clip) -> list[str]:
    """Returns notes for the user."""
    sequence, look, glb = clip.sequence, clip.look, Glb()
    vertices = sequence.vertices.astype(np.float32, copy=False)
    count = vertices.shape[1]
    seams = [data for data in (look.uvs, look.colors) if data is not None]
    faces, origin, corner = split_at_seams(sequence.faces, count, seams)
    normals_of = partial(smooth_normals, faces=sequence.faces)

    base = vertices[0][origin]
    attributes = {
        "POSITION": glb.accessor(base, bounds=True),
        "NORMAL": glb.accessor(normals_of(vertices[0])[origin]),
    }
    if look.uvs is not None:
        uvs = look.uvs.reshape(-1, 2)[corner] * (1, -1) + (0, 1)
        attributes["TEXCOORD_0"] = glb.accessor(uvs.astype(np.float32))
    colors = None if look.colors is None else look.colors.reshape(-1, 3)[corner].clip(0, 1).astype(np.float32)
    if colors is not None:
        attributes["COLOR_0"] = glb.accessor(_rgba(colors, 1))

    motion = morph_targets(vertices, normals_of)
    weights, targets = motion.weights, _motion_targets(glb, motion, base, origin)
    names = [f"{'shared' if motion.shared else 'frame'}_{k + 1:04d}" for k in range(len(targets))]
    if clip.fade and colors is not None:
        end, zero = clip.fade.colors[origin], glb.accessor(np.zeros_like(base), bounds=True)
        attributes["COLOR_1"] = glb.accessor(
            _rgba(end, 1)
        )  # for importers that drop the colours of morph targets
        no_change = glb.accessor(np.zeros((len(base), 4), np.float32))
        targets = [target | {"COLOR_0": no_change} for target in targets]
        targets.append({"POSITION": zero, "NORMAL": zero, "COLOR_0": glb.accessor(_rgba(end - colors, 0))})
        weights = np.column_stack([weights, clip.fade.weight.astype(np.float32)])
        names.append(FADE_TARGET)

    common = {"attributes": attributes} | ({"targets": targets} if targets else {})
    mesh: dict[str, Any] = {
        "name": path.stem,
        "primitives": [common | part for part in _parts(glb, look, faces)],
    }
    if targets:
        mesh |= {"weights": weights[0].tolist(), "extras": {"targetNames": names}}
        _animate(glb, path.stem, weights, sequence.fps)
    node = glb.add("nodes", {"name": path.stem, "mesh": glb.add("meshes", mesh)} | _placement(sequence))
    glb.document["scene"] = glb.add("scenes", {"nodes": [node]})
    glb.write(path)
    return _notes(path, motion)


def _rgba(colors: Floats, alpha: float) -> Floats:
    """Some releases of three.js cannot morph colours that have no alpha."""
    return np.pad(colors, [(0, 0), (0, 1)], constant_values=alpha)


def _motion_targets(glb: Glb, motion: MorphTargets, base: Floats, origin: Ints) -> list[dict[str, int]]:
    def offsets(kind: str, target: int) -> Floats:
        values = getattr(motion, kind)(target)
        return values if len(values) == len(origin) else values.take(origin, axis=0)

    return [
        {
            "POSITION": glb.lazy_accessor(base, partial(offsets, "positions", k), bounds=True),
            "NORMAL": glb.lazy_accessor(base, partial(offsets, "normals", k)),
        }
        for k in range(motion.weights.shape[1])
    ]


def _parts(glb: Glb, look: Appearance, faces: Ints) -> list[dict[str, int]]:
    """The triangles and material of each primitive."""
    if look.face_material is None:
        groups = [(Material(NEUTRAL_GREY if look.colors is None else WHITE), faces)]
    else:
        groups = [(look.materials[k], faces[look.face_material == k]) for k in np.unique(look.face_material)]
    images: dict[bytes, int] = {}
    return [
        {
            "indices": glb.accessor(part.astype(np.uint32).ravel(), INDEX_DATA),
            "material": _material(glb, material, look.uvs is not None, images),
        }
        for material, part in groups
    ]


def _material(glb: Glb, material: Material, has_uvs: bool, images: dict[bytes, int]) -> int:
    surface: dict[str, Any] = {
        "baseColorFactor": [*material.color, 1],
        "metallicFactor": 0,
        "roughnessFactor": ROUGHNESS,
    }
    if has_uvs and (texture := material.texture):
        content = texture.image.tobytes()
        if content not in images:
            view = glb.view(len(content), lambda: texture.image)
            images[content] = glb.add("images", {"bufferView": view, "mimeType": f"image/{texture.kind}"})
        sampler = glb.add("samplers", {"wrapS": texture.wrap_u.value, "wrapT": texture.wrap_v.value})
        surface["baseColorTexture"] = {
            "index": glb.add("textures", {"source": images[content], "sampler": sampler})
        }
    return glb.add("materials", {"pbrMetallicRoughness": surface, "doubleSided": True})


def _animate(glb: Glb, name: str, weights: Floats, fps: float) -> None:
    times = (np.arange(len(weights)) / fps).astype(np.float32)
    sampler = {
        "input": glb.accessor(times, None, bounds=True),
        "output": glb.accessor(weights.ravel(), None),
        "interpolation": "LINEAR",
    }
    channel = {"sampler": 0, "target": {"node": 0, "path": "weights"}}
    glb.add("animations", {"name": name, "samplers": [sampler], "channels": [channel]})


def _placement(sequence: MeshSequence) -> dict[str, list[float]]:
    """glTF is Y up and in metres. The vertices stay as they are, and their node converts."""
    scale = sequence.meters_per_unit or 1
    rotation = {"rotation": Z_UP_TO_Y_UP} if sequence.up_axis == "z" else {}
    return rotation | ({"scale": [scale] * 3} if scale != 1 else {})


def _notes(path: Path, motion: MorphTargets) -> list[str]:
    frames, targets = motion.weights.shape
    notes = []
    if motion.shared:
        notes.append(
            f"To keep {path.name} small, its {frames:,} frames share {targets} morph targets. "
            f"Positions are within {POSITION_TOLERANCE:.3%} of the diagonal."
        )
    if targets > MOST_PLAIN_TARGETS:
        notes.append(
            f"{path.name} has {targets:,} morph targets, more than some viewers play. USD has no such limit."
        )
    return notes
