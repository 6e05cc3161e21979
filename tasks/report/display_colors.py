"""The colours in which an input is drawn: its own, or a plain one that tells the two sides apart."""

import numpy as np

from tasks.geometry.colors import colors_at
from tasks.model.arrays import Floats, Ints
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfacePoints
from tasks.report.palette import SIDES, linear


def display_colors(sequence: MeshSequence, side: int, where: SurfacePoints) -> Floats:
    """[k, 3] linear."""
    if sequence.appearance and sequence.appearance.has_color:
        return colors_at(sequence.appearance, where)
    return np.tile(linear(SIDES[side]), (len(where), 1))


def vertex_colors(sequence: MeshSequence, side: int, vertices: Ints) -> Floats:
    corner = np.zeros(sequence.vertices.shape[1], np.int64)
    corner[sequence.faces.ravel()] = np.arange(sequence.faces.size)
    face, which = np.divmod(corner[vertices], 3)
    return display_colors(sequence, side, SurfacePoints(face, np.eye(3)[which]))
