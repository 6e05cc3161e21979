"""The clean stand-in on which a character is analysed."""

from dataclasses import dataclass
from enum import Enum

import numpy as np
import scipy.sparse as sp

from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.surface import SurfacePoints


class Binding(Enum):
    """How a shell of the input takes part in the morph."""

    surface = 0  # the proxy stands for it, and it is mapped
    attachment = 1  # a prop: it hangs on one place of the body, and shrinks into that or grows from it
    unmatched = 2  # any other loose shell: it follows the surface next to it, and shrinks or grows there


@dataclass(frozen=True, eq=False)
class Proxy:
    """A coarse, closed, outward-facing surface without handles, which follows the input to any frame."""

    faces: Ints  # [p, 3]
    carrier: sp.csr_matrix  # [P, n] each vertex as a mix of the input's vertices
    pose: Floats  # [n, 3] the input as it was built: in the bind pose, or else in the most typical frame
    size: float  # sqrt(area) there: the unit of all lengths in the analysis
    anchors: SurfacePoints  # [n] where each of the input's vertices lies on it
    welded: Ints  # [n] the first input vertex that shares each one's place
    inward: Mask  # [m] input triangles that are wound against the outside
    body: Mask  # [m] input triangles that it stands for, which leaves out loose shells and duplicates
    binding: Ints  # [m] the value of the `Binding` of each input triangle's shell
    handles: Ints  # a vertex at each place where a handle was closed
    wrapped: bool  # the input is in pieces, and this is a skin round them

    @property
    def loose(self) -> Mask:
        """[m] input triangles that are not mapped, but shrink or grow."""
        return self.binding != Binding.surface.value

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
