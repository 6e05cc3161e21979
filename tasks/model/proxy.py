"""The clean stand-in on which a character is analysed."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.surface import SurfacePoints


@dataclass(frozen=True, eq=False)
class Proxy:
    """A coarse, closed, outward-facing surface without handles, which follows the input to any frame."""

    faces: Ints  # [p, 3]
    carrier: sp.csr_matrix  # [P, n] each vertex as a mix of the input's vertices
    frame: int  # the most typical frame, on which it was built
    size: float  # sqrt(area) there: the unit of all lengths in the analysis
    anchors: SurfacePoints  # [n] where each of the input's vertices lies on it
    welded: Ints  # [n] the first input vertex that shares each one's place
    inward: Mask  # [m] input triangles that are wound against the outside
    body: Mask  # [m] input triangles that it stands for, which leaves out loose shells and duplicates
    shell: Ints  # [n] the connected piece of each input vertex
    handles: Ints  # a vertex at each place where a handle was closed
    wrapped: bool  # the input is in pieces, and this is a skin round them

    def points(self, vertices: Floats) -> Floats:
        """Its vertices in one frame [n, 3] of the input, in units of `size`."""
        return self.carrier @ vertices / self.size

    def vertex_near(self, vertices: Ints) -> Ints:
        """The proxy vertex nearest to each of these input vertices."""
        return self.anchors[vertices].nearest_vertex(self.faces)

    def input_near(self, vertices: Ints) -> Ints:
        """The input vertex that has the most say in each of these proxy vertices."""
        rows = self.carrier[vertices]
        order = np.lexsort((rows.data, np.repeat(np.arange(len(vertices)), np.diff(rows.indptr))))
        return rows.indices[order[rows.indptr[1:] - 1]].astype(np.int64)

    def outward(self, faces: Ints) -> Ints:
        """The input's triangles, all wound outward."""
        return np.where(self.inward[:, None], faces[:, [0, 2, 1]], faces)
