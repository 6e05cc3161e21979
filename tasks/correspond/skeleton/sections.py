"""Cut nested regions out of a proxy, each bounded by one closed level curve."""

import numpy as np

from tasks.geometry.geodesic import edge_graph, flood
from tasks.geometry.topology import half_edges, twins
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.rig import Sections

EDGE_MARGIN = 0.1  # a section keeps this share of an edge from its ends, which avoids slivers
FEWEST_VERTICES = 3


class Cutter:
    """Sections are added from the root outward. No triangle is crossed by two, so they never touch."""

    def __init__(self, points: Floats, faces: Ints, tips: Ints) -> None:
        self._graph, self._tips = edge_graph(points, faces), tips
        self._tail, self._head = half_edges(faces)
        self._twin = twins(faces)
        self._edges: list[Ints] = [np.empty((0, 2), np.int64)]
        self._shares: list[Floats] = [np.empty(0)]
        self.labels = np.zeros(len(points), np.int64)

    def region(self, height: Floats, group: list[int]) -> Mask | None:
        """The disc where `height` is positive, if it holds the tips of exactly these limbs."""
        inside, outside = self._tips[group], np.delete(self._tips, group)
        parent = self.labels == self.labels[inside[0]]
        clear = parent & (self._graph @ ~parent == 0)
        wanted = height > 0
        wanted[inside] = True
        core = flood(self._graph, clear & wanted, inside[0])
        region = ~flood(self._graph, ~core, outside[0])
        valid = region[inside].all() and not region[outside].any() and clear[region].all()
        return region if valid and region.sum() >= FEWEST_VERTICES else None

    def add(self, region: Mask, height: Floats) -> None:
        self.labels[region] = len(self._edges)
        leaving = np.flatnonzero(region[self._tail] & ~region[self._head])
        entering = np.flatnonzero(~region[self._tail] & region[self._head])
        following = dict(zip(leaving.tolist(), self._twin[entering].tolist(), strict=True))
        loop = [int(leaving[0])]
        while following[loop[-1]] != loop[0]:
            loop.append(following[loop[-1]])
        inner, outer = self._tail[loop], self._head[loop]
        shares = height[inner].clip(1e-12) / (height[inner].clip(1e-12) - height[outer].clip(max=-1e-12))
        self._edges.append(np.c_[inner, outer])
        self._shares.append(shares.clip(EDGE_MARGIN, 1 - EDGE_MARGIN))

    def sections(self) -> Sections:
        starts = np.r_[0, np.cumsum([len(shares) for shares in self._shares])]
        return Sections(self.labels, starts, np.concatenate(self._edges), np.concatenate(self._shares))
