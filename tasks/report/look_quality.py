"""What a camera would see wrong: ends that differ from the real inputs, cracks, and crossing surfaces."""

from collections.abc import Iterator

import numpy as np

from tasks.geometry.full_size import first_pose
from tasks.geometry.mesh import diagonal, face_areas, interpolated, vertex_areas
from tasks.geometry.parallel import side_by_side
from tasks.geometry.topology import compact
from tasks.model.arrays import Floats, Ints
from tasks.model.morph import Morph
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap, SurfacePoints
from tasks.model.timing import Playback
from tasks.report.intersections import intersecting
from tasks.report.map_quality import spread
from tasks.report.morph_quality import aligned
from tasks.report.sampling import at_time
from tasks.report.views import Views

DEPTH, TILT = 0.005, np.cos(np.radians(45))  # a pixel differs by this share of the diagonal, or this slope
CRACK_WEIGHTS, CROSSING_WEIGHTS = (0.1, 0.3, 0.5, 0.7, 0.9, 1), (0.3, 0.5, 0.7)
CROSSING_SAMPLES = 1000


def look_figures(
    sequences: tuple[MeshSequence, MeshSequence],
    playbacks: tuple[Playback, Playback],
    surface_map: SurfaceMap,
    morph: Morph,
) -> dict[str, float]:
    timeline, frames, faces = morph.timeline, morph.sequence.vertices, morph.sequence.faces

    def nearest_frames(weights: tuple[float, ...]) -> list[int]:
        return sorted({int(abs(timeline.shape_weight - weight).argmin()) for weight in weights})

    def of_input(clip: MeshSequence) -> Floats:
        own, used = compact(clip.faces)
        return _flaws(first_pose(clip)[used], own, np.arange(len(own)), [np.arange(len(own))])

    def of_frame(frame: int) -> Floats:
        layers = list(_layers(surface_map, morph, frame)) if frame in nearest_frames(CROSSING_WEIGHTS) else []
        return _flaws(frames[frame][used], own, parents, layers)

    def of_end(side: int, frame: int) -> float:
        clip, time = sequences[side], (timeline.source_time, timeline.target_time)[side][frame]
        truth = at_time(lambda number: clip.vertices[number].astype(float), playbacks[side], time)
        placed = (surface_map.on_source, surface_map.on_target)[side]
        return end_pixels(frames[frame], faces, placed, truth, clip.faces)

    own, used = compact(faces)
    parents = np.where(
        surface_map.source_parent >= 0,
        surface_map.source_parent,
        surface_map.target_parent + len(sequences[0].faces),
    )
    inputs = np.max(side_by_side(of_input, sequences), axis=0)
    worst = np.max(side_by_side(of_frame, nearest_frames(CRACK_WEIGHTS)), axis=0)
    return {
        **{
            f"{name}_end_pixels": of_end(side, frame)
            for side, (name, frame) in enumerate((("source", 0), ("target", -1)))
            if timeline.shape_weight[frame] == timeline.motion_weight[frame] == side
        },
        "cracks": max(worst[0] - inputs[0], 0.0),
        "self_intersection": worst[1],
        "input_self_intersection": inputs[1],
        "self_intersection_pixels": worst[2],
        "input_self_intersection_pixels": inputs[2],
    }


def end_pixels(points: Floats, faces: Ints, placed: SurfacePoints, truth: Floats, true_faces: Ints) -> float:
    """The % of the covered pixels that differ from the true surface, once aligned to its `placed` points."""
    seats, (own, used) = interpolated(truth, true_faces, placed), compact(true_faces)
    true = Views.of(truth[used], own)
    seen = Views.of(aligned(points, seats, vertex_areas(seats, faces)), faces, true.window)
    near = seen.covered & true.covered & (abs(seen.depth - true.depth) < DEPTH * diagonal(truth[used]))
    slopes = np.einsum("pk,pk->p", *(views.normals.take(views.face[near], 0) for views in (seen, true)))
    covered = (seen.covered | true.covered).sum()
    return float(100 * (covered - (abs(slopes) > TILT).sum()) / max(covered, 1))


def _layers(surface_map: SurfaceMap, morph: Morph, frame: int) -> Iterator[Ints]:
    """The triangles of each layer that is drawn. Two layers cross each other by design."""
    if morph.shown is None:
        yield np.arange(len(surface_map.faces))
        return
    for parents, shown in zip(
        (surface_map.source_parent, surface_map.target_parent), morph.shown[frame], strict=True
    ):
        if shown:
            yield np.flatnonzero(parents >= 0)


def _flaws(points: Floats, faces: Ints, parents: Ints, layers: list[Ints]) -> Floats:
    """In %: pixels that show an inside, crossing area in the worst of the `layers`, and pixels that show any.

    A triangle crosses if any with its parent does. Otherwise subdividing alone would lower the figure.
    """
    views = Views.of(points, faces)
    if not views.covered.any():
        return np.zeros(3)
    behind, seen = views.from_behind().mean(), parents[views.face[views.covered]]
    inside = min(behind, 1 - behind)  # the whole mesh may be wound inward
    if not layers:
        return 100 * np.array([inside, 0, 0])
    areas, pixels = face_areas(points, faces), np.sort(seen)[:: len(seen) // CROSSING_SAMPLES + 1]
    crossing, shares = np.zeros(parents.max() + 1, bool), []
    for rows in layers:
        own, tested = parents[rows], np.zeros(len(crossing), bool)
        drawn = own[spread(areas[rows], CROSSING_SAMPLES)]
        tested[drawn] = tested[pixels] = True
        crossing[own[intersecting(points, faces[rows], tested[own])]] = True
        shares.append(crossing[drawn].mean())
    return 100 * np.array([inside, max(shares), crossing[pixels].mean()])
