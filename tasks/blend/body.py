"""Both sides, ready to be posed."""

from dataclasses import dataclass, replace

import numpy as np

from tasks.blend.cage import HungCage, hang_cage
from tasks.blend.handover import at_vertices
from tasks.blend.rebuild import Binding, bind
from tasks.blend.track import Track, make_track
from tasks.model.arrays import Floats, Ints
from tasks.model.rig import Pose, Rig, Skeleton
from tasks.model.sequence import MeshSequence
from tasks.model.surface import Handover, SurfaceMap
from tasks.model.timing import Playback


@dataclass(frozen=True, eq=False)
class Body:
    """One side. The input's frames are passed beside it, so that no result holds a copy of them."""

    skeleton: Skeleton
    up: Floats  # [3] the source's
    upright: bool | None  # it stands as a person does; None if the user has vouched for its rest frame
    rest_frame: int
    rest_joints: Floats  # [J, 3] in the input's own coordinates
    track: Track
    cage: HungCage
    binding: Binding
    layers: Binding | None  # for two layers: both `Stations` of each vertex, and then the carrier's vertices
    handover: Handover | None

    def at_vertices(self, vertices: Ints) -> "Body":
        """The same, for only these vertices of the compatible mesh."""
        count, layers = len(self.binding.bary), self.layers
        layers = layers and layers[np.r_[vertices, count + vertices]]
        return replace(
            self,
            binding=self.binding[vertices],
            layers=layers,
            handover=self.handover and at_vertices(self.handover, vertices),
        )

    def rest_points(self, sequence: MeshSequence) -> Floats:
        """The compatible mesh at rest, in the source's units and axes."""
        return self.binding.of(sequence.vertices[self.rest_frame]) @ self.track.placement.T

    def chains(self) -> list[Ints]:
        """Each limb's joints, from its base to its tip."""
        limb = self.skeleton.limb
        return [np.flatnonzero(limb == number) for number in range(limb.max() + 1)]


def make_body(
    faces: Ints,
    surface: SurfaceMap,
    side: int,
    rig: Rig,
    source: Rig,
    poses: tuple[Pose, ...],
    playback: Playback,
    references: Ints,
    upright: bool | None = None,
) -> Body:
    anchored = [poses[frame] for frame in references]
    poses, up = poses[playback.first : playback.first + playback.count], source.embedding.up
    track = make_track(rig, source, poses, playback, anchored)
    points, layers = (surface.on_source, surface.on_target)[side], None
    binding = bind(faces[points.face], points.bary, rig.coordinates)
    if surface.stations:
        corners, bary, carrier = surface.stations[side]
        own = carrier.shape[1] + np.arange(carrier.shape[0])[:, None] + np.zeros(3, np.int64)
        layers = bind(np.r_[*corners, own], np.r_[*bary, np.full(own.shape, 1 / 3)], rig.coordinates, carrier)
    cage, embedding = hang_cage(rig, track, poses, up), rig.embedding
    return Body(
        embedding.skeleton,
        up,
        upright,
        embedding.frame,
        rig.rest.joints,
        track,
        cage,
        binding,
        layers,
        surface.handover,
    )
