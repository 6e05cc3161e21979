"""Correspondences given by the user."""

from dataclasses import dataclass

import numpy as np

from tasks.model.arrays import Floats, Ints
from tasks.model.surface import SurfacePoints


@dataclass(frozen=True, eq=False)
class Markers:
    """Matching points in frame 0 of both inputs. Vertex numbers are resolved to points when read."""

    source: Floats  # [k, 3]
    target: Floats  # [k, 3]
    rows: Ints  # [k] the line of the file that gave each pair, counted from 1


@dataclass(frozen=True, eq=False)
class Landmarks:
    """Points that the map must join: the user's markers, or a sample of two clips of one mesh."""

    source: SurfacePoints  # [k] on the input's triangles
    target: SurfacePoints  # [k]
    proxy_vertices: Ints  # [k, 2] the nearest vertex of each proxy
    same_mesh: bool

    def swapped(self) -> "Landmarks":
        """For the map from the target to the source."""
        return Landmarks(self.target, self.source, self.proxy_vertices[:, ::-1].copy(), self.same_mesh)


def marked_vertices(landmarks: Landmarks | None) -> Ints:
    """[k, 2] the proxy vertices of the user's markers."""
    return np.zeros((0, 2), np.int64) if landmarks is None else landmarks.proxy_vertices
