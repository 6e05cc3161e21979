"""One clip from the meshes of a USD or Alembic scene, each of which has its own keys and visibility."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from tasks.load.checks import bad_file, check_faces, check_size
from tasks.load.keyframes import SAME_TIME, sample_times
from tasks.load.merge import merge_appearances
from tasks.load.polygons import triangle_corners
from tasks.load.primvars import Corners
from tasks.load.visibility import Switch, collapse_hidden, hiding_notes, take_turns
from tasks.model.appearance import Appearance
from tasks.model.arrays import Floats, Ints
from tasks.model.character import Character


class Track(NamedTuple):
    keys: Floats  # seconds
    changes: bool


class SceneMesh(ABC):
    """Times are in seconds."""

    place: str  # its path in the scene
    name: str
    visibility: Switch
    is_clockwise: bool
    polygons_vary: bool

    @abstractmethod
    def tracks(self) -> list[Track]:
        """Of all that can move it."""

    @abstractmethod
    def points(self, time: float) -> Floats:
        """[n, 3] before its transform."""

    @abstractmethod
    def matrix(self, time: float) -> Floats:
        """[4, 4] that takes row vectors to the world."""

    @abstractmethod
    def polygons(self, time: float) -> tuple[Ints, Ints]:
        """Each one's size, and the vertex at every corner."""

    @abstractmethod
    def holes(self, time: float) -> Ints:
        """The polygons that are not drawn."""

    @abstractmethod
    def appearance(self, corners: Corners, time: float) -> Appearance: ...


Mesh = TypeVar("Mesh", bound=SceneMesh)


class SceneClip(Generic[Mesh]):
    """Settles the frames and the parts. `others` are the kinds of shape that the scene holds besides."""

    def __init__(
        self,
        path: Path,
        meshes: Sequence[Mesh],
        others: Iterable[str],
        notes: list[str],
        span: tuple[float, float] = (-np.inf, np.inf),
    ) -> None:
        self.path, self.notes, kinds = path, notes, ", ".join(sorted(others))
        meshes = [mesh for mesh in meshes if mesh.visibility.shows_within(*span)]
        self.times, self.fps = sample_times(path, _keys(meshes, span), notes)
        self.meshes = [mesh for mesh in meshes if mesh.visibility.at(self.times).any()]
        if not self.meshes:
            cause = "it holds no visible mesh with faces" + f", only: {kinds}" * bool(kinds)
            raise bad_file(path, cause, "Export a surface, not a point cloud.")
        notes += [f"Only meshes are read. Left out: {kinds}."] * bool(kinds)
        shown = np.array([mesh.visibility.at(self.times) for mesh in self.meshes])
        firsts = list(zip(self.meshes, self.times[shown.argmax(axis=1)].tolist(), strict=True))
        counts = np.array([len(mesh.points(time)) for mesh, time in firsts])
        layouts = [(count, _layout(*first)) for count, first in zip(counts, firsts, strict=True)]
        self.turns = take_turns(path, shown, layouts, counts)
        leaders = [turn[turn >= 0][0] for turn in self.turns]
        self.parts = [firsts[leader] for leader in leaders]  # each one's first mesh, and when that appears
        self.counts = counts[leaders]
        check_size(path, len(self.times), int(self.counts.sum()))

    def character(self) -> Character:
        vertices = np.empty((len(self.times), self.counts.sum(), 3), np.float32)
        ends, shown = np.cumsum(self.counts), self.turns >= 0
        blocks, faces, looks = np.split(vertices, ends[:-1], axis=1), [], []
        for (mesh, time), turn, block, end in zip(self.parts, self.turns, blocks, ends, strict=True):
            self._fill(block, turn, _layout(mesh, time))
            triangles, look = self._surface(mesh, time, block[np.argmax(turn >= 0)])
            faces.append(triangles + end - block.shape[1])
            looks.append(look)
        collapse_hidden(blocks, shown)
        self.notes += hiding_notes([mesh.place for mesh, _ in self.parts], shown)
        sizes = [len(part) for part in faces]
        return Character(
            vertices,
            np.concatenate(faces),
            self.fps,
            merge_appearances(looks, sizes),
            notes=tuple(self.notes),
            parts=tuple(mesh.name for mesh, _ in self.parts),
            face_part=np.repeat(np.arange(len(faces)), sizes),
        )

    def _fill(self, out: Floats, turn: Ints, layout: bytes) -> None:
        for frame in np.flatnonzero(turn >= 0):
            mesh, time = self.meshes[turn[frame]], float(self.times[frame])
            points, matrix = mesh.points(time), mesh.matrix(time)
            if points.shape != out.shape[1:] or (mesh.polygons_vary and _layout(mesh, time) != layout):
                raise bad_file(
                    self.path,
                    f"the connectivity of {mesh.place} differs from frame {frame} on (at {time:g} s)",
                    "Every frame needs the same vertices and faces. Export without remeshing.",
                )
            out[frame] = points if (matrix == np.eye(4)).all() else points @ matrix[:3, :3] + matrix[3, :3]

    def _surface(self, mesh: Mesh, time: float, points: Floats) -> tuple[Ints, Appearance]:
        sizes, indices = mesh.polygons(time)
        if sizes.sum() != len(indices):
            raise bad_file(
                self.path, f"{mesh.place} claims {sizes.sum():,} corners but holds {len(indices):,}"
            )
        corners = triangle_corners(self.path, sizes, indices, points)
        check_faces(self.path, indices[corners], len(points))
        if (np.linalg.det(mesh.matrix(time)) < 0) != mesh.is_clockwise:
            corners = corners[:, [0, 2, 1]]
        look = mesh.appearance(Corners(sizes, indices, corners), time)
        drawn = np.repeat(~np.isin(np.arange(len(sizes)), mesh.holes(time)), sizes - 2)
        return indices[corners[drawn]], look if drawn.all() else look.of_faces(drawn)


def _layout(mesh: SceneMesh, time: float) -> bytes:
    return np.concatenate(mesh.polygons(time)).tobytes()


def _keys(meshes: Sequence[SceneMesh], span: tuple[float, float]) -> Floats:
    """The times within the span at which something that shows is keyed to move, or else appears."""

    def joined(arrays: Iterable[Floats]) -> Floats:
        return np.unique(np.concatenate([np.empty(0), *arrays]).clip(*span))

    tracks = [(_without_pops(t.keys, mesh.visibility), t.changes) for mesh in meshes for t in mesh.tracks()]
    moving = joined(keys for keys, changes in tracks if changes)
    appearing = joined(mesh.visibility.appearances for mesh in meshes)
    if len(appearing) > max(len(moving), 1):  # a mesh for each frame
        return joined([moving, appearing])
    choices = moving, joined(keys for keys, _ in tracks), appearing
    return next((keys for keys in choices if len(keys)), joined([np.zeros(1)]))


def _without_pops(keys: Floats, visibility: Switch) -> Floats:
    """A step as a mesh comes or goes hides it from programs that ignore visibility, and is no motion."""
    steps = np.flatnonzero((np.diff(keys) < SAME_TIME) & np.isin(keys[1:], visibility.keys))
    return np.delete(keys, np.r_[steps, steps + 1])
