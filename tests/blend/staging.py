"""Rig and map a pair once, then play it under many schedules."""

from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np

import tests.inline  # noqa: F401
from flows import correspond
from flows.animate import animate
from flows.compose import defaults
from tasks.geometry.mesh import diagonal, face_areas, vertex_areas
from tasks.geometry.rotations import best_rotation
from tasks.load.settings import DatasetSettings
from tasks.model.rig_settings import RigSettings
from tasks.model.schedule import ScheduleSettings
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap
from tasks.parameterize.settings import ParameterizeSettings
from tasks.runtime.settings import RunnerSettings
from tasks.segment.settings import SegmentSettings
from tasks.timewarp.settings import TimewarpSettings

TRANSFER = {"shape": 1, "motion": 0, "frame_for_frame": True}
RINGS, SIDES = 81, 20


def read(path):
    with np.load(path) as arrays:
        return MeshSequence(arrays["vertices"].astype(np.float32), arrays["faces"].astype(np.int64))


def framed(sequence, vertices):
    return replace(sequence, vertices=np.ascontiguousarray(vertices, np.float32))


@dataclass(frozen=True)
class Pair:
    rigged: correspond.Rigged
    surface: SurfaceMap
    dataset: DatasetSettings

    @classmethod
    def of(cls, source, target, /, parameterize=None, **dataset):
        dataset = defaults(DatasetSettings, **dataset)
        rigged = correspond.rig(source, target, None, dataset, defaults(RigSettings))
        segments = correspond.segment(rigged, defaults(SegmentSettings))
        return cls(
            rigged,
            correspond.parameterize(
                rigged, segments, defaults(ParameterizeSettings, **parameterize or {})
            ).surface_map,
            dataset,
        )

    def with_frames(self, side, vertices):
        """Another clip of the same mesh. To transfer it, the rig's rest frame must stay where it is."""
        sequences = list(self.rigged.sequences)
        sequences[side] = framed(sequences[side], vertices)
        return replace(self, rigged=replace(self.rigged, sequences=tuple(sequences)))

    def compatible(self, side, vertices=None):
        """The compatible mesh on a side's frames."""
        sequence, surface = self.rigged.sequences[side], self.surface
        points = (surface.on_source, surface.on_target)[side]
        frames = sequence.vertices if vertices is None else vertices
        return np.array([points.interpolate(sequence.faces, frame) for frame in frames], float)

    def animate(self, timewarp=None, **schedule):
        settings = defaults(TimewarpSettings, **timewarp or {}), defaults(ScheduleSettings, **schedule)
        runner = defaults(RunnerSettings)
        carried = correspond.carry(self.rigged, runner)
        return animate(self.rigged, carried, self.surface, *settings, self.dataset, runner)

    def play(self, timewarp=None, **schedule):
        animated = self.animate(timewarp, **schedule)
        morph = animated.morph
        return SimpleNamespace(
            vertices=morph.sequence.vertices[:, : len(self.surface.on_source)].astype(float),
            faces=morph.sequence.faces,
            timeline=morph.timeline,
            motion=animated.motion,
            reshape=animated.reshape,
        )


def misfit(points, goal, weights=None):
    """Each vertex's distance from the goal after the best similarity, in % of the goal's diagonal."""
    weights = np.ones(len(goal)) if weights is None else weights
    moving, fixed = (x - np.average(x, axis=0, weights=weights) for x in (points, goal))
    moving = moving @ best_rotation(moving, fixed, weights).T
    scale = weights @ (moving * fixed).sum(axis=1) / (weights @ (moving**2).sum(axis=1))
    return 100 * np.linalg.norm(scale * moving - fixed, axis=1) / diagonal(goal)


def pose_error(frames, truth, faces):
    """The mean misfit, by area and over the frames, in % of the first true frame's diagonal."""
    areas = [vertex_areas(goal, faces) for goal in truth]
    errors = [
        np.average(misfit(x, y, a), weights=a) * diagonal(y)
        for x, y, a in zip(frames, truth, areas, strict=True)
    ]
    return np.mean(errors) / diagonal(truth[0])


def roughness(frames):
    """For each inner frame, the RMS acceleration of the shape in % of its RMS radius."""
    centred = frames - frames.mean(axis=1, keepdims=True)
    squares = [(x**2).sum(axis=2).mean(axis=1) for x in (np.diff(centred, 2, axis=0), centred[1:-1])]
    return 100 * np.sqrt(squares[0] / squares[1])


def between(frames, time):
    whole = int(time)
    return frames[whole] + (time - whole) * (frames[(whole + 1) % len(frames)] - frames[whole])


def collapsed(pair, run):
    """In the worst frame, the % of the area whose share shrank to under half of that on either input."""
    inputs, worst = [pair.compatible(side) for side in (0, 1)], 0
    for frame, *times in zip(
        run.vertices,
        run.timeline.source_time,
        run.timeline.target_time,
        strict=True,
    ):
        areas = [face_areas(points, run.faces) for points in (frame, *map(between, inputs, times))]
        own, one, other = (area / area.sum() for area in areas)
        worst = max(worst, 50 * (one + other)[own < 0.5 * np.minimum(one, other)].sum())
    return worst


def uneven_copy(sequence, count):
    """The clip at a pace that wavers by over half, and the original's time in each of its frames."""
    x = np.linspace(0, 1, count)
    times = (len(sequence.vertices) - 1) * (x + 0.06 * np.sin(2 * np.pi * x) + 0.025 * np.sin(6 * np.pi * x))
    return framed(sequence, [between(sequence.vertices, time) for time in times.clip(0)]), times


def rings(points):
    """Of the test bar."""
    return points[1 : 1 + RINGS * SIDES].reshape(RINGS, SIDES, 3)


def axis_length(points):
    return np.linalg.norm(
        np.diff(np.r_[points[:1], rings(points).mean(1), points[[1 + RINGS * SIDES]]], axis=0), axis=1
    ).sum()


def bend(points):
    axis = rings(points).mean(1)
    first, last = axis[1] - points[0], points[1 + RINGS * SIDES] - axis[-2]
    return np.degrees(np.arccos(first @ last / np.linalg.norm(first) / np.linalg.norm(last)))
