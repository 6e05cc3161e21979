"""The colours in which an input is drawn: its own, or a plain one that tells the two sides apart."""

from collections.abc import Callable

import numpy as np

from tasks.geometry.colors import colors_at
from tasks.model.arrays import Floats, Ints
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap, SurfacePoints
from tasks.report.palette import SIDES, linear

Colorings = Callable[[Ints], list[Floats]]  # the colours [k, 3] of each look at some of a mesh's vertices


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


def morph_colorings(sequences: tuple[MeshSequence, ...], surface_map: SurfaceMap) -> Colorings:
    """The source's and the target's or, for two layers, each vertex's own."""
    placed, handover = (surface_map.on_source, surface_map.on_target), surface_map.handover

    def colorings(kept: Ints) -> list[Floats]:
        both = [display_colors(sequences[side], side, placed[side][kept]) for side in (0, 1)]
        return [np.where(handover.layer[kept, None], both[1], both[0])] if handover else both

    return colorings
