"""Both sides, ready to be posed."""

from dataclasses import dataclass, replace

import numpy as np

from tasks.blend.cage import HungCage, hang_cage
from tasks.blend.rebuild import Binding, bind
from tasks.blend.track import Track, make_track
from tasks.model.arrays import Floats, Ints
from tasks.model.rig import Pose, Rig, Skeleton
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfacePoints
from tasks.model.timing import Playback


@dataclass(frozen=True, eq=False)
class Body:
    """One side. The input's frames are passed beside it, so that no result holds a copy of them."""

    skeleton: Skeleton
    up: Floats  # [3] the source's
    rest_frame: int
    rest_joints: Floats  # [J, 3] in the input's own coordinates
    track: Track
    cage: HungCage
    binding: Binding

    def at_vertices(self, vertices: Ints) -> "Body":
        """The same, for only these vertices of the compatible mesh."""
        return replace(self, binding=self.binding[vertices])

    def rest_points(self, sequence: MeshSequence) -> Floats:
        """The compatible mesh at rest, in the source's units and axes."""
        return self.binding.of(sequence.vertices[self.rest_frame]) @ self.track.placement.T

    def chains(self) -> list[Ints]:
        """Each limb's joints, from its base to its tip."""
        limb = self.skeleton.limb
        return [np.flatnonzero(limb == number) for number in range(limb.max() + 1)]


def make_body(
    faces: Ints,
    points: SurfacePoints,
    rig: Rig,
    source: Rig,
    poses: tuple[Pose, ...],
    playback: Playback,
    references: Ints,
) -> Body:
    anchored = [poses[frame] for frame in references]
    poses, up = poses[playback.first : playback.first + playback.count], source.embedding.up
    track = make_track(rig, source, poses, playback, anchored)
    cage, binding = hang_cage(rig, track, poses, up), bind(faces, points, rig.coordinates)
    return Body(rig.embedding.skeleton, up, rig.embedding.frame, rig.rest.joints, track, cage, binding)
