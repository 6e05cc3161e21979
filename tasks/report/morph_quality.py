"""How sound the animation is, estimated from a sample of its triangles and frames."""

import numpy as np

from tasks.geometry.full_size import first_pose, full_size_frames
from tasks.geometry.mesh import diagonal, face_areas, lengths
from tasks.geometry.rotations import best_rotation
from tasks.geometry.topology import compact
from tasks.model.arrays import Floats
from tasks.model.morph import Morph
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap
from tasks.model.timing import Playback
from tasks.report.map_quality import NO_AREA, spread
from tasks.report.sampling import carried_at, carrier, even_frames

TRIANGLES = 3000
FRAMES = 13
TRACKED_VERTICES = 300


def roughness(frames: Floats) -> float:
    """The largest acceleration of the shape [T, k, 3] from frame to frame, in % of its size."""
    if len(frames) < 3:
        return 0.0
    centred = frames - frames.mean(axis=1, keepdims=True)
    size, jolt = (np.einsum("tkx,tkx->t", x, x) for x in (centred[1:-1], np.diff(centred, 2, axis=0)))
    return float(100 * np.sqrt((jolt / size).max()))


def aligned(points: Floats, goal: Floats, weights: Floats) -> Floats:
    """The points after the similarity that takes them nearest to the goal, by weighted least squares."""
    shares = weights / weights.sum()
    moving, fixed = points - shares @ points, goal - shares @ goal
    moving = moving @ best_rotation(moving, fixed, weights).T
    weighted = shares[:, None] * moving
    return np.vdot(weighted, fixed) / (np.vdot(weighted, moving) + 1e-300) * moving + shares @ goal


def _misfit(points: Floats, truth: Floats) -> float:
    """The worst distance after the best similarity, in % of the diagonal."""
    return 100 * float(lengths(aligned(points, truth, np.ones(len(points))) - truth).max()) / diagonal(truth)


def morph_figures(
    sequences: tuple[MeshSequence, MeshSequence],
    playbacks: tuple[Playback, Playback],
    surface_map: SurfaceMap,
    morph: Morph,
) -> dict[str, float]:
    frames, timeline = morph.sequence.vertices, morph.timeline
    placed, times = (
        (surface_map.on_source, surface_map.on_target),
        (timeline.source_time, timeline.target_time),
    )
    shares = [
        face_areas(carrier(sequence, where) @ first_pose(sequence), surface_map.faces)
        for sequence, where in zip(sequences, placed, strict=True)
    ]
    weights = shares[0] / shares[0].sum() + shares[1] / shares[1].sum()
    drawn = spread(weights, TRIANGLES)
    faces, vertices = compact(surface_map.faces[drawn])
    carriers = [carrier(sequence, where[vertices]) for sequence, where in zip(sequences, placed, strict=True)]

    def share_of_area(points: Floats) -> Floats:
        areas = face_areas(points, faces) / weights[drawn]
        return areas / areas.sum()

    collapsed = 0.0
    figures: dict[str, float] = {}
    for frame in even_frames(len(frames), FRAMES):
        points = frames[frame].take(vertices, 0)
        inputs = [carried_at(sequences[k], carriers[k], playbacks[k], times[k][frame]) for k in (0, 1)]
        one, other = map(share_of_area, inputs)
        lost = share_of_area(points) + NO_AREA < np.minimum(one, other) / 2
        collapsed = max(collapsed, 50 * float((one + other)[lost].sum()))
        for end, side in enumerate(("source", "target")):
            whole = abs(times[end][frame] - round(times[end][frame])) < 1e-4
            if whole and timeline.shape_weight[frame] == timeline.motion_weight[frame] == end:
                name = f"{side}_end_error"
                figures[name] = max(figures.get(name, 0.0), _misfit(points, inputs[end]))

    tracked = vertices[:: len(vertices) // TRACKED_VERTICES + 1]
    corners = (
        sequence.faces[where.face[tracked], 0] for sequence, where in zip(sequences, placed, strict=True)
    )
    return {
        "collapsed": collapsed,
        **figures,
        "roughness": roughness(frames[:, tracked]),
        "input_roughness": max(
            roughness(sequence.vertices[:, near][full_size_frames(sequence)])
            for sequence, near in zip(sequences, corners, strict=True)
        ),
    }
