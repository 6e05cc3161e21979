"""The segment of each of an input's vertices."""

import numpy as np
import scipy.sparse as sp

from tasks.model.arrays import Ints
from tasks.model.proxy import Proxy
from tasks.model.rig import Sections


def segment_of(proxy: Proxy, sections: Sections, vertices: Ints) -> Ints:
    """The nearest proxy vertex would give ragged borders, so each is tested against the section."""
    anchors = proxy.anchors[vertices]
    corners = proxy.faces[anchors.face]
    labels = sections.labels[corners]
    ends = np.r_[sections.edges, sections.edges[:, ::-1]]
    shares = np.r_[sections.shares, 1 - sections.shares]
    reach = sp.csr_array((shares, ends.T), shape=(len(sections.labels),) * 2)
    claims = np.array(anchors.bary, float)
    for k in range(3):
        others = [(k + 1) % 3, (k + 2) % 3]
        lone = np.flatnonzero((labels[:, others] != labels[:, [k]]).all(axis=1))
        if len(lone):
            depth = sum(
                anchors.bary[lone, j] / (reach[corners[lone, k], corners[lone, j]] + 1e-9) for j in others
            )
            claims[lone, k] += np.where(depth < 1, 1, -1)
    return labels[np.arange(len(labels)), claims.argmax(axis=1)]
