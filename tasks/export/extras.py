"""The stages on the way to the morph, as meshes: the compatible pair and skeletons."""

from dataclasses import dataclass, replace

import numpy as np

from tasks.export.clip import Clip, Layer
from tasks.export.layers import dress
from tasks.export.settings import Colors
from tasks.geometry.colors import colors_at
from tasks.model.appearance import Appearance
from tasks.model.arrays import Floats, Ints
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap, SurfacePoints

# A bone is an octahedron: its head, a ring of four corners, and its tail.
BONE_FACES = np.array(
    [face for k in range(4) for face in ([0, 1 + (k + 1) % 4, 1 + k], [5, 1 + k, 1 + (k + 1) % 4])]
)
BONE_WIDTH = 0.1  # of its length


@dataclass(frozen=True, eq=False)
class SkeletonTrack:
    joints: Floats  # [T, J, 3]
    parents: Ints  # [J], -1 for a root
    fps: float


def compatible(surface_map: SurfaceMap, inputs: tuple[MeshSequence, MeshSequence], side: int) -> Clip:
    """The frames and look of the source (0) or the target (1), on the whole of the compatible mesh."""
    own, where = inputs[side], (surface_map.on_source, surface_map.on_target)[side]
    mesh = _resampled(own, where, surface_map.faces)
    weight = np.full(len(mesh.vertices), float(side))
    if surface_map.layered or side == 0:
        return dress(mesh, weight, None, surface_map, inputs, (Colors.source, Colors.target)[side])
    # Like the morph, it has the source's UVs.
    layer, look = dress(mesh, weight, None, surface_map, inputs, Colors.source).layers[0], own.appearance
    colors = colors_at(look, where)[layer.faces] if look and look.has_color else None
    return Clip(mesh, (Layer(layer.faces, Appearance(uvs=layer.look.uvs, colors=colors), layer.shown),))


def _resampled(sequence: MeshSequence, points: SurfacePoints, faces: Ints) -> MeshSequence:
    from tasks.geometry.topology import weighted_rows

    frames, count, _ = sequence.vertices.shape
    mix = weighted_rows(sequence.faces[points.face], points.bary, count)
    vertices = np.empty((frames, len(points), 3), np.float32)
    for frame in range(frames):
        vertices[frame] = mix @ sequence.vertices[frame]
    return replace(sequence, vertices=vertices, faces=faces, appearance=None)


def bone_mesh(skeleton: SkeletonTrack) -> MeshSequence:
    from tasks.geometry.mesh import lengths, unit
    from tasks.geometry.rotations import perpendicular

    children = np.flatnonzero(skeleton.parents >= 0)
    heads, tails = skeleton.joints[:, skeleton.parents[children]], skeleton.joints[:, children]
    vertices = np.empty((len(heads), len(children), 6, 3), np.float32)
    side = perpendicular(unit(tails[0] - heads[0]))
    for frame, (head, tail) in enumerate(zip(heads, tails, strict=True)):
        # The side is carried from the frame before, so that bones do not spin about themselves.
        along = unit(tail - head)
        across = unit(np.cross(along, side))
        side = np.cross(across, along)
        centre, radius = head + BONE_WIDTH * (tail - head), BONE_WIDTH * lengths(tail - head)[:, None]
        ring = [centre + radius * direction for direction in (side, across, -side, -across)]
        vertices[frame] = np.stack([head, *ring, tail], axis=1)
    faces = BONE_FACES + 6 * np.arange(len(children))[:, None, None]
    return MeshSequence(vertices.reshape(len(heads), -1, 3), faces.reshape(-1, 3), skeleton.fps)
