"""What the player shows side by side: the real inputs, and the morph between them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tasks.geometry.full_size import first_pose
from tasks.geometry.nearest import Surface
from tasks.model.arrays import Floats, Ints
from tasks.model.morph import Morph
from tasks.model.motion import Motion
from tasks.model.proxy import Proxy
from tasks.model.report import DisplayMesh, Excerpt
from tasks.model.rig import Pose, Rig
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap, SurfacePoints
from tasks.report.coarsen import coarsen
from tasks.report.display_colors import display_colors, vertex_colors
from tasks.report.labels import segment_of
from tasks.report.layers import map_layers
from tasks.report.sampling import at_time, excerpts

MOST_VERTICES = 30_000  # in a pane
MOST_FRAMES = 240
MOST_POSITIONS = 7_500_000  # over all panes and frames. One takes about 2 bytes of the page.


@dataclass(frozen=True, eq=False)
class Pane:
    """Positions are in the result's units and axes, for the frames that the page shows."""

    mesh: DisplayMesh
    points: Floats  # [K, k, 3]
    joints: Floats  # [K, J, 3]
    cages: list[tuple[Floats, Ints]]  # [K, C, 3], and the faces
    sections: SurfacePoints
    section_starts: Ints
    segments: Ints  # [k]
    colorings: list[Floats]  # [k, 3] linear. The morph has the source's and the target's.
    home: Floats  # [k, 3] the place on the source, at rest
    heat: Floats  # [k, 2] distortion and fit error


def choose_excerpt(sequences: tuple[MeshSequence, MeshSequence], morph: Morph) -> Excerpt:
    vertices = morph.sequence.vertices
    mesh = coarsen([vertices[0], vertices[-1]], morph.sequence.faces, MOST_VERTICES)
    each = 3 * len(mesh.kept) + sum(min(sequence.vertices.shape[1], MOST_VERTICES) for sequence in sequences)
    return Excerpt(excerpts(len(vertices), min(MOST_FRAMES, MOST_POSITIONS // each)), mesh)


@dataclass(frozen=True, eq=False)
class Show:
    """A finished run. Pairs hold the source's, then the target's."""

    sequences: tuple[MeshSequence, MeshSequence]
    proxies: tuple[Proxy, Proxy]
    rigs: tuple[Rig, Rig]
    poses: tuple[tuple[Pose, ...], ...]
    surface_map: SurfaceMap
    morph: Morph
    motion: Motion
    excerpt: Excerpt

    def rest(self, side: int) -> Floats:
        return self.sequences[side].vertices[self.rigs[side].embedding.frame]

    def segments(self, side: int, vertices: Ints) -> Ints:
        return segment_of(self.proxies[side], self.rigs[side].embedding.sections, vertices)

    def panes(self) -> dict[str, Pane]:
        source, target = (
            coarsen(
                [first_pose(clip), clip.vertices[len(clip.vertices) // 2]],
                proxy.outward(clip.faces),
                MOST_VERTICES,
            )
            for clip, proxy in zip(self.sequences, self.proxies, strict=True)
        )
        home = self.surface_map.on_source.interpolate(self.sequences[0].faces, self.rest(0))
        heat, target_heat, found = map_layers(self.sequences, self.surface_map, target.kept)
        return {
            "source": self._input(0, source, home[source.kept], heat[source.kept]),
            "morph": self._morph(home[self.excerpt.mesh.kept], heat[self.excerpt.mesh.kept]),
            "target": self._input(1, target, found.interpolate(self.surface_map.faces, home), target_heat),
        }

    def _input(self, side: int, mesh: DisplayMesh, home: Floats, heat: Floats) -> Pane:
        sequence, rig, poses, timeline = (
            self.sequences[side],
            self.rigs[side],
            self.poses[side],
            self.morph.timeline,
        )
        times = (timeline.source_time, timeline.target_time)[side][self.excerpt.frames]
        placement = (self.motion.target_placement if side else np.eye(4)).astype(np.float32)

        def played(frame: Any) -> Floats:
            points = np.array([at_time(frame, self.motion.warp.playbacks[side], time) for time in times])
            return points @ placement[:3, :3].T + placement[:3, 3]

        return Pane(
            mesh,
            played(lambda frame: sequence.vertices[frame].take(mesh.kept, 0)),
            played(lambda frame: poses[frame].joints),
            [(played(lambda frame: poses[frame].cage), rig.cage_faces)],
            Surface.of(self.rest(side)[mesh.kept], mesh.faces).nearest(rig.sections),
            rig.embedding.sections.starts,
            self.segments(side, mesh.kept),
            [vertex_colors(sequence, side, mesh.kept)],
            home,
            heat,
        )

    def _morph(self, home: Floats, heat: Floats) -> Pane:
        mesh, frames, rig = self.excerpt.mesh, self.excerpt.frames, self.rigs[0]
        placed = self.surface_map.on_source[mesh.kept], self.surface_map.on_target[mesh.kept]
        return Pane(
            mesh,
            np.array([self.morph.sequence.vertices[frame].take(mesh.kept, 0) for frame in frames]),
            self.motion.joints[frames],
            [(cage[frames], own.cage_faces) for cage, own in zip(self.motion.cages, self.rigs, strict=True)],
            Surface.of(home, mesh.faces).nearest(rig.sections),
            rig.embedding.sections.starts,
            self.segments(0, self.sequences[0].faces[placed[0].face, placed[0].bary.argmax(axis=1)]),
            [display_colors(self.sequences[side], side, placed[side]) for side in (0, 1)],
            home,
            heat,
        )
