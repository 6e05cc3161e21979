"""Correspondences that the map must keep: the user's markers, and features that were paired."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tasks.model.arrays import Floats, Ints
from tasks.model.surface import SurfacePoints

NOWHERE = SurfacePoints(np.zeros(0, np.int64), np.zeros((0, 3)))


@dataclass(frozen=True, eq=False)
class Markers:
    """Matching points in frame 0 of both inputs. Vertex numbers are resolved to points when read."""

    source: Floats  # [k, 3]
    target: Floats  # [k, 3]
    rows: Ints  # [k] the line of the file that gave each pair, counted from 1


class PointPairs(NamedTuple):
    source: SurfacePoints = NOWHERE
    target: SurfacePoints = NOWHERE

    @staticmethod
    def joined(*parts: "PointPairs") -> "PointPairs":
        return PointPairs(*(SurfacePoints.joined(*side) for side in zip(PointPairs(), *parts, strict=True)))

    @property
    def size(self) -> int:
        return len(self.source)


NO_PAIRS = PointPairs()


class RimPair(NamedTuple):
    """Two borders that become each other. A place on one is a share of its length, from its first vertex."""

    source: Ints  # welded vertices of the input, with the surface on their left
    target: Ints
    knots: Floats  # [k, 2] matching places, rising through less than one lap; between them it is even
    lids: tuple[Ints, Ints]  # see `Site.lid`

    def swapped(self) -> "RimPair":
        return RimPair(self.target, self.source, self.knots[:, ::-1].copy(), self.lids[::-1])

    def image(self, places: Floats) -> Floats:
        """Places on the source's rim, on the target's."""
        own, other = np.r_[self.knots, self.knots[:1] + 1].T
        return np.interp(own[0] + (places - own[0]) % 1, own, other) % 1


@dataclass(frozen=True, eq=False)
class Landmarks:
    """What the map must join: markers and features, or a sample of two clips of one mesh."""

    source: SurfacePoints  # [k] on the input's triangles
    target: SurfacePoints  # [k]
    proxy_vertices: Ints  # [k, 2] the nearest vertex of each proxy
    same_mesh: bool
    on_proxies: PointPairs = NO_PAIRS  # those, and then points of rims and ears
    rims: tuple[RimPair, ...] = ()

    def swapped(self) -> "Landmarks":
        """For the map from the target to the source."""
        return Landmarks(
            self.target,
            self.source,
            self.proxy_vertices[:, ::-1].copy(),
            self.same_mesh,
            PointPairs(*self.on_proxies[::-1]),
            tuple(rim.swapped() for rim in self.rims),
        )


def proxy_pins(landmarks: Landmarks | None) -> PointPairs:
    return NO_PAIRS if landmarks is None else landmarks.on_proxies
