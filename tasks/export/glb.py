"""An animated GLB that requires no extension: a node for each layer, moved by morph targets."""

from pathlib import Path

import numpy as np

from tasks.export.clip import Clip, Layer
from tasks.export.glb_container import Glb
from tasks.export.glb_materials import GlbMaterials
from tasks.export.glb_mesh import add_mesh
from tasks.export.morph_targets import POSITION_TOLERANCE, MorphTargets
from tasks.model.arrays import Floats
from tasks.model.sequence import MeshSequence

Z_UP_TO_Y_UP = [-(0.5**0.5), 0, 0, 0.5**0.5]


def write_glb(path: Path, clip: Clip) -> list[str]:
    """Returns notes for the user."""
    sequence, glb, notes = clip.sequence, Glb(), list[str]()
    materials, nodes = GlbMaterials(glb, notes), []
    tracks = []

    def animate(node: int, what: str, frames: Floats, values: Floats, mode: str) -> None:
        tracks.append((node, what, frames / sequence.fps, values, mode))

    for layer in (layer for layer in clip.layers if layer.shown.any()):
        name = layer.name or path.stem
        mesh, motion = add_mesh(glb, materials, name, layer, sequence.vertices)
        hidden = {} if layer.shown[0] else {"scale": [0, 0, 0]}
        nodes.append(glb.add("nodes", {"name": name, "mesh": mesh} | hidden))
        if motion.weights.size:
            animate(nodes[-1], "weights", np.arange(len(motion.weights)), motion.weights.ravel(), "LINEAR")
        if len(layer.switches):
            animate(nodes[-1], "scale", *_scale_keys(layer), "STEP")
        notes += _notes(f"{path.name}'s {layer.name}" if layer.name else path.name, motion)
    root = glb.add("nodes", {"name": path.stem, "children": nodes}) if clip.layers[0].name else nodes[0]
    glb.document["nodes"][root] |= placement(sequence)
    if tracks:
        glb.add_animation(path.stem, tracks)
    glb.document["scene"] = glb.add("scenes", {"nodes": [root]})
    glb.write(path)
    return list(dict.fromkeys(notes))


def _scale_keys(layer: Layer) -> tuple[Floats, Floats]:
    """Halfway between frames, where neither rounding nor a camera's shutter reaches a step."""
    frames = np.append(0, layer.switches)
    return (frames - 0.5).clip(0), np.repeat(layer.shown[frames, None], 3, axis=1)


def placement(sequence: MeshSequence) -> dict[str, list[float]]:
    """glTF is Y up and in metres. The vertices stay as they are, and their node converts."""
    scale = sequence.meters_per_unit or 1
    rotation = {"rotation": Z_UP_TO_Y_UP} if sequence.up_axis == "z" else {}
    return rotation | ({"scale": [scale] * 3} if scale != 1 else {})


def _notes(name: str, motion: MorphTargets) -> list[str]:
    frames, targets = motion.weights.shape
    if motion.error is None:
        return []
    note = (
        f"To keep {name} small and playable, its {frames:,} frames share {targets} morph targets. "
        f"Positions are within {motion.error:.3%} of the diagonal."
    )
    return [note + " USD holds every frame exactly." * (motion.error > POSITION_TOLERANCE)]
