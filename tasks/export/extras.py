"""The stages on the way to the morph, as meshes: the compatible pair and skeletons."""

from dataclasses import dataclass, replace

import numpy as np

from tasks.export.colors import carry_source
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


def compatible_source(surface_map: SurfaceMap, source: MeshSequence) -> MeshSequence:
    mesh = _resampled(source, surface_map.on_source, surface_map.faces)
    return replace(mesh, appearance=carry_source(surface_map, source))


def compatible_target(surface_map: SurfaceMap, source: MeshSequence, target: MeshSequence) -> MeshSequence:
    """The target's own frames and colours, with the source's connectivity and UVs."""
    look, faces = target.appearance, surface_map.faces
    colors = colors_at(look, surface_map.on_target)[faces] if look and look.has_color else None
    appearance = Appearance(uvs=carry_source(surface_map, source).uvs, colors=colors)
    return replace(_resampled(target, surface_map.on_target, faces), appearance=appearance)


def _resampled(sequence: MeshSequence, points: SurfacePoints, faces: Ints) -> MeshSequence:
    from tasks.geometry.topology import weighted_rows

    frames, count, _ = sequence.vertices.shape
    mix = weighted_rows(sequence.faces[points.face], points.bary, count)
    vertices = np.empty((frames, len(points), 3), np.float32)
    for frame in range(frames):
        vertices[frame] = mix @ sequence.vertices[frame]
    return replace(sequence, vertices=vertices, faces=faces)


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
