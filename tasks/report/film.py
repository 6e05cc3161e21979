"""The morph before the camera: frames for a video, the preview GIF, the film strip and a thumbnail."""

import functools
import io
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from PIL import Image

from tasks.model.arrays import Ints
from tasks.model.morph import Morph
from tasks.model.report import Pictures, Wedges
from tasks.model.rig import Rig
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap
from tasks.report.camera import aim
from tasks.report.canvas import Canvas, as_png
from tasks.report.display import morph_display
from tasks.report.display_colors import Colorings, morph_colorings
from tasks.report.framing import View, frame_clip, view_of
from tasks.report.palette import FAINT_INK
from tasks.report.render import FLOOR_COLORS, SHADOW_LEVELS, Renderer, Shot
from tasks.report.sampling import even_frames, excerpts
from tasks.report.textures import Textures
from tasks.report.wedges import Origins

T = TypeVar("T")

PREVIEW_SIZE, PREVIEW_VERTICES, PREVIEW_FRAMES = (680, 420), 12_000, 120
GIF_TICK = 10  # ms. Browsers slow down frames of under two ticks.
STRIP_FRAMES, STRIP_HEIGHT, THUMBNAIL_HEIGHT = 6, 300, 170
FRAMING_POINTS = 100_000
VIDEO_SIZE, VIDEO_VERTICES = (1280, 720), 60_000
PREVIEW_TEXTURE, VIDEO_TEXTURE = 512, 1024  # finer ones would shimmer


@dataclass(frozen=True, eq=False)
class Footage:
    morph: Morph
    view: View
    colorings: Colorings
    origins: Origins | None = None  # by default the sequence has its own look, if any

    @staticmethod
    def of(sequences: tuple[MeshSequence, ...], rig: Rig, surface_map: SurfaceMap, morph: Morph) -> "Footage":
        colorings, origins = morph_colorings(sequences, surface_map), Origins.of_morph(sequences, surface_map)
        return Footage(morph, view_of(rig), colorings, origins)

    def pictures(self) -> Pictures:
        step = int(np.ceil(self.morph.timeline.fps * 2 * GIF_TICK / 1000))
        frames = step * excerpts((len(self.morph.sequence.vertices) - 1) // step + 1, PREVIEW_FRAMES)
        film = Film(self, frames, PREVIEW_VERTICES, PREVIEW_TEXTURE)
        return Pictures(film.gif(), film.strip(STRIP_FRAMES, STRIP_HEIGHT), len(frames))

    def thumbnail(self) -> bytes:
        frames = even_frames(len(self.morph.sequence.vertices), 3)
        return Film(self, frames, PREVIEW_VERTICES, PREVIEW_TEXTURE).strip(3, THUMBNAIL_HEIGHT)

    def video(self) -> Iterator[Ints]:
        frames = np.arange(len(self.morph.sequence.vertices))
        return Film(self, frames, VIDEO_VERTICES, VIDEO_TEXTURE).shots(
            VIDEO_SIZE, Shot.rgb, range(len(frames))
        )


class Film:
    """Some frames of a morph, all seen by one camera."""

    def __init__(self, footage: Footage, frames: Ints, most_vertices: int, texture_side: int) -> None:
        morph, view = footage.morph, footage.view
        self.frames, self._morph, self._view = frames, morph, view
        sequence, vertices, origins = morph.sequence, morph.sequence.vertices, footage.origins
        if origins is None and sequence.appearance:
            origins = Origins.of_input((sequence,), 0, sequence.faces)
        textures = Textures(origins.sequences if origins else ())
        self._display = morph_display(morph, most_vertices, footage.colorings, origins)
        self._textures = textures.images(texture_side), textures.wraps()
        kept = self._display.mesh.kept
        few = vertices[np.ix_(frames, kept[:: len(kept) // max(FRAMING_POINTS // len(frames), 300) + 1])]
        self._stage = frame_clip(few, frames / morph.timeline.fps, view.axes)
        self._extent = self._stage.place_all(few).reshape(-1, 3)

    def shots(self, size: tuple[int, int], develop: Callable[[Shot], T], which: Iterable[int]) -> Iterator[T]:
        """In order. Open3D holds the GIL, but a second thread can shade and develop meanwhile."""
        camera = aim(self._extent, self._view.yaw, size)
        morph, display = self._morph, self._display
        mesh, wedges = display.mesh, display.wedges

        @functools.cache
        def of_layers(*shown: bool) -> tuple[Renderer, Wedges]:
            drawn = np.array(shown)[display.layer[mesh.faces[:, 0]]]
            renderer = Renderer(mesh.faces[drawn], len(mesh.kept), camera, display.original)
            return renderer, replace(wedges, faces=wedges.faces[drawn])

        def shoot(index: int) -> T:
            frame = self.frames[index]
            renderer, look = of_layers(
                *([True, True] if morph.shown is None else morph.shown[frame].tolist())
            )
            points = self._stage.place(morph.sequence.vertices[frame].take(mesh.kept, 0), index)
            shape = morph.timeline.shape_weight[frame]
            weights = np.array([1 - shape, shape] if len(look.paint) == 2 else [1.0])
            return develop(renderer.shoot_look(points, look, weights, self._textures))

        with ThreadPoolExecutor(2, "render") as threads:
            ahead: deque[Future[T]] = deque()
            for index in which:
                ahead.append(threads.submit(shoot, index))
                if len(ahead) > 4:
                    yield ahead.popleft().result()
            yield from (shot.result() for shot in ahead)

    def gif(self) -> bytes:
        pictures = self.shots(PREVIEW_SIZE, _with_palette, range(len(self.frames)))
        steps = np.diff(self.frames, append=self.frames[-1] + 1)
        seconds = np.where(steps > 2 * np.median(steps), np.median(steps), steps) / self._morph.timeline.fps
        ticks = np.diff(np.round(np.cumsum(seconds) * 1000 / GIF_TICK), prepend=0).clip(2, 6000)
        file = io.BytesIO()
        durations = (GIF_TICK * ticks).astype(int).tolist()
        next(pictures).save(file, "GIF", append_images=pictures, duration=durations, loop=0, optimize=False)
        return file.getvalue()

    def _milestones(self, count: int) -> Ints:
        """Even steps of the weights' change, or of time where they are fixed."""
        timeline, places = self._morph.timeline, np.arange(len(self.frames))
        weights = np.c_[timeline.shape_weight, timeline.motion_weight][self.frames]
        done = np.r_[0, np.cumsum(abs(np.diff(weights, axis=0)).sum(axis=1) + 1e-6)]
        return np.unique(np.interp(np.linspace(0, done[-1], count), done, places).round().astype(int))

    def strip(self, count: int, height: int) -> bytes:
        """A PNG of a few frames in a row, each with its weights."""
        which, timeline = self._milestones(count), self._morph.timeline
        seen = aim(self._extent, self._view.yaw, (1, 1)).project(self._extent)
        across, down = np.ptp(seen, axis=0) + 1e-9
        width = int(height * np.clip(across / down, 1.1, 1.8))
        canvas = Canvas(width * len(which), height + height // 7)
        for place, picture in enumerate(self.shots((width, height), Shot.rgb, which)):
            frame = self.frames[which[place]]
            canvas.paste(picture, (place * width, 0))
            weights = f"shape {timeline.shape_weight[frame]:.0%}, motion {timeline.motion_weight[frame]:.0%}"
            canvas.text(((place + 0.5) * width, 1.04 * height), weights, height // 13, FAINT_INK)
        return as_png(canvas.finish())


def _with_palette(shot: Shot) -> Image.Image:
    """The body gets a palette of its own in each frame, as its colour changes."""
    indices, palette = shot.floor.copy(), FLOOR_COLORS.tobytes()
    if len(shot.body):
        # Median cut favours common colours, which would starve the rare ones that smooth the outlines.
        cells = (shot.colors >> 2).astype(np.int32) @ np.array([1 << 12, 1 << 6, 1], np.int32)
        counts = np.bincount(cells)
        seen = np.flatnonzero(counts > 0)
        votes = np.cbrt(counts[seen]).astype(int)
        colors = 4 * (seen[:, None] >> np.array([12, 6, 0]) & 63).astype(np.uint8) + 2
        chosen = Image.fromarray(np.repeat(colors, votes, axis=0)[None]).quantize(256 - SHADOW_LEVELS)
        entry = np.empty(len(counts), np.uint8)
        entry[seen] = np.asarray(chosen)[0, np.cumsum(votes) - 1] + SHADOW_LEVELS
        indices.ravel()[shot.body] = entry[cells]
        palette += bytes(chosen.getpalette() or ())
    picture = Image.fromarray(indices)
    picture.putpalette(palette[: 3 * 256])
    return picture
