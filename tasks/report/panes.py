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
from tasks.model.report import Display, Excerpt
from tasks.model.rig import Pose, Rig
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap, SurfacePoints
from tasks.report.display import MOST_WITH_LOOK, input_display, morph_display
from tasks.report.display_colors import morph_colorings
from tasks.report.labels import segment_of
from tasks.report.layers import carrier_on, map_layers
from tasks.report.sampling import at_time, excerpts
from tasks.report.wedges import Origins

MOST_VERTICES = 30_000  # in a pane without a look of its own
MOST_FRAMES = 240
MOST_POSITIONS = 7_500_000  # over all panes and frames. One takes about 2 bytes of the page.


@dataclass(frozen=True, eq=False)
class Pane:
    """Positions are in the result's units and axes, for the frames that the page shows."""

    display: Display
    points: Floats  # [K, k, 3]
    joints: Floats  # [K, J, 3]
    cages: list[tuple[Floats, Ints]]  # [K, C, 3], and the faces
    sections: SurfacePoints  # on each layer in turn
    section_starts: Ints
    segments: Ints  # [k]
    home: Floats  # [k, 3] the place on the source, at rest
    heat: Floats  # [k, 2] distortion and fit error


def choose_excerpt(
    sequences: tuple[MeshSequence, MeshSequence], surface_map: SurfaceMap, morph: Morph
) -> Excerpt:
    vertices = morph.sequence.vertices
    look = morph_colorings(sequences, surface_map), Origins.of_morph(sequences, surface_map)
    display = morph_display(morph, MOST_VERTICES, *look)
    each = len(display.mesh.kept) + 2 * len(np.unique(display.original))
    each += sum(
        min(clip.vertices.shape[1], MOST_WITH_LOOK if clip.appearance else MOST_VERTICES)
        for clip in sequences
    )
    return Excerpt(excerpts(len(vertices), min(MOST_FRAMES, MOST_POSITIONS // each)), display)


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
            input_display(
                self.sequences,
                side,
                [first_pose(clip), clip.vertices[len(clip.vertices) // 2]],
                proxy.outward(clip.faces),
                MOST_VERTICES,
            )
            for side, (clip, proxy) in enumerate(zip(self.sequences, self.proxies, strict=True))
        )
        home = self._home()
        heat, target_heat, found = map_layers(self.sequences, self.surface_map, target.mesh.kept)
        return {
            "source": self._input(0, source, home[source.mesh.kept], heat[source.mesh.kept]),
            "morph": self._morph(home, heat),
            "target": self._input(1, target, found.interpolate(self.surface_map.faces, home), target_heat),
        }

    def _home(self) -> Floats:
        """[N, 3] on the source at rest. The target's layer ends in shreds, so it takes the carrier's."""
        home = self.surface_map.on_source.interpolate(self.sequences[0].faces, self.rest(0))
        if handover := self.surface_map.handover:
            own = handover.layer == 1
            home[own] = handover.on_carrier[own].interpolate(
                handover.faces, carrier_on(self.surface_map, 0, self.rest(0))
            )
        return home

    def _input(self, side: int, display: Display, home: Floats, heat: Floats) -> Pane:
        sequence, rig, poses, timeline = (
            self.sequences[side],
            self.rigs[side],
            self.poses[side],
            self.morph.timeline,
        )
        times = (timeline.source_time, timeline.target_time)[side][self.excerpt.frames]
        mesh = display.mesh
        placement = (self.motion.target_placement if side else np.eye(4)).astype(np.float32)

        def played(frame: Any) -> Floats:
            points = np.array([at_time(frame, self.motion.warp.playbacks[side], time) for time in times])
            return points @ placement[:3, :3].T + placement[:3, 3]

        return Pane(
            display,
            played(lambda frame: sequence.vertices[frame].take(mesh.kept, 0)),
            played(lambda frame: poses[frame].joints),
            [(played(lambda frame: poses[frame].cage), rig.cage_faces)],
            Surface.of(self.rest(side)[mesh.kept], mesh.faces).nearest(rig.sections),
            rig.embedding.sections.starts,
            self.segments(side, mesh.kept),
            home,
            heat,
        )

    def _morph(self, home: Floats, heat: Floats) -> Pane:
        display, frames, rig = self.excerpt.display, self.excerpt.frames, self.rigs[0]
        kept, faces, starts = display.mesh.kept, display.mesh.faces, rig.embedding.sections.starts
        placed = self.surface_map.on_source[kept], self.surface_map.on_target[kept]
        segments, sections = np.zeros(len(kept), np.int64), []
        for side in np.unique(display.layer):
            own, rows = display.layer == side, np.flatnonzero(display.layer[faces[:, 0]] == side)
            clip = self.sequences[side]
            segments[own] = self.segments(side, placed[side][own].nearest_vertex(clip.faces))
            rest = Surface.of(placed[side].interpolate(clip.faces, self.rest(side)), faces[rows])
            found = rest.nearest(self.rigs[side].sections)
            sections.append(SurfacePoints(rows[found.face], found.bary))
        if len(sections) == 2:
            starts = np.r_[starts, starts[-1] + self.rigs[1].embedding.sections.starts[1:]]
        return Pane(
            display,
            np.array([self.morph.sequence.vertices[frame].take(kept, 0) for frame in frames]),
            self.motion.joints[frames],
            [(cage[frames], own.cage_faces) for cage, own in zip(self.motion.cages, self.rigs, strict=True)],
            SurfacePoints.joined(*sections),
            starts,
            segments,
            home[kept],
            heat[kept],
        )
