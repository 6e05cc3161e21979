"""Joint positions in a form that two clips can be compared in."""

from dataclasses import dataclass

import numpy as np

from tasks.geometry.level import headings, to_level
from tasks.geometry.mesh import lengths
from tasks.geometry.sampling import taps_at
from tasks.model.arrays import Floats
from tasks.model.errors import require
from tasks.model.rig import Rig, Skeleton
from tasks.model.timing import Playback


@dataclass(frozen=True, eq=False)
class Postures:
    """Centred, and scaled by the roots of the joints' weights."""

    playback: Playback
    level: Floats  # [F, J] complex
    height: Floats  # [F, J]

    def at(self, clock: Floats) -> "Postures":
        taps = taps_at(self.playback, clock)
        return Postures(self.playback, taps.of(self.level), taps.of(self.height))

    def __getitem__(self, frames: slice) -> "Postures":
        return Postures(self.playback, self.level[frames], self.height[frames])

    def distances(self, other: "Postures") -> Floats:
        """[F, G] mean squared distance between joints, after the best turn (Kovar and Gleicher 2003)."""
        shared = np.abs(self.level @ other.level.conjugate().T) + self.height @ other.height.T
        return (self._squares()[:, None] + other._squares() - 2 * shared).clip(0)

    def _squares(self) -> Floats:
        return (np.abs(self.level) ** 2 + self.height**2).sum(axis=1)


def joint_shares(skeleton: Skeleton, named: dict[str, float]) -> Floats:
    weights = np.ones(len(skeleton.names))
    for part, weight in named.items():
        chosen = np.array([part in name for name in skeleton.names])
        parts = dict.fromkeys(name.rpartition("-")[0] or name for name in skeleton.names)
        require(
            weight == 1 or bool(chosen.any()),
            f"timewarp.joint_weights: no joint has {part!r} in its name. There are {', '.join(parts)}.",
        )
        weights[chosen] *= weight
    require(
        int(np.count_nonzero(weights)) > 1, "timewarp.joint_weights must leave at least two joints above 0."
    )
    return weights / weights.sum()


def comparable(
    joints: tuple[Floats, ...], rigs: tuple[Rig, ...], playbacks: tuple[Playback, ...], shares: Floats
) -> list[Postures]:
    """Both clips' joints [F, J, 3] on bones of the same lengths, so that proportions do not count."""
    parents, up = rigs[0].embedding.skeleton.parents, rigs[0].embedding.up
    spans = [lengths(rig.rest.joints - rig.rest.joints[parents.clip(0)]) / rig.size + 1e-9 for rig in rigs]
    levels, heights = [], []
    for frames, rig, own in zip(joints, rigs, spans, strict=True):
        frames = np.r_[rig.rest.joints[None], frames] @ rig.embedding.heading.T / rig.size
        points = (frames - frames[:, parents.clip(0)]) * (np.minimum(*spans) / own)[:, None]
        for joint, parent in enumerate(parents[1:], start=1):
            points[:, joint] += points[:, parent]
        points = (points - (shares @ points)[:, None]) * np.sqrt(shares)[:, None]
        level = to_level(points, up)
        levels.append((level * np.exp(-1j * headings(level, level[0]))[:, None])[1:])
        heights.append(points[1:] @ up)
    if all(playback.period for playback in playbacks):
        # Over a whole loop the mean is the animal's posture, which says nothing about phase.
        for values in (levels, heights):
            means = [side[: play.period].mean(axis=0) for side, play in zip(values, playbacks, strict=True)]
            values[0] += (means[1] - means[0]) / 2
            values[1] += (means[0] - means[1]) / 2
    return [Postures(*side) for side in zip(playbacks, levels, heights, strict=True)]
