"""A mesh and its look, as light as a picture or the page needs them."""

from dataclasses import replace

import numpy as np

from tasks.geometry.topology import compact
from tasks.model.arrays import Floats, Ints
from tasks.model.morph import Morph
from tasks.model.report import Display, DisplayMesh, Wedges
from tasks.model.sequence import MeshSequence
from tasks.report.coarsen import clustered, coarsen, first_alike, welded
from tasks.report.display_colors import Colorings, vertex_colors
from tasks.report.wedges import Origins, smooth_wedges, split_wedges

# With fewer vertices textures would warp, and one layer would cut through the other.
MOST_WITH_LOOK, MOST_LAYERED = 60_000, 120_000


def input_display(
    sequences: tuple[MeshSequence, ...], side: int, shapes: list[Floats], faces: Ints, most: int
) -> Display:
    """`faces` are that input's own, however they are wound."""
    origins = Origins.of_input(sequences, side, faces) if sequences[side].appearance else None
    return _display(shapes, faces, most, lambda kept: [vertex_colors(sequences[side], side, kept)], origins)


def morph_display(morph: Morph, most: int, colorings: Colorings, origins: Origins | None) -> Display:
    vertices, faces = morph.sequence.vertices, morph.sequence.faces
    if morph.shown is None or origins is None or origins.layer is None or origins.home is None:
        return _display([vertices[0], vertices[-1]], faces, most, colorings, origins)
    # A layer falls apart where it is not shown, so it is judged where it is, at the most unlike its input.
    far = origins.home.copy()
    for side, away in enumerate((morph.timeline.shape_weight, 1 - morph.timeline.shape_weight)):
        if (shown := morph.shown[:, side]).any():
            own = origins.layer == side
            far[own] = vertices[np.where(shown, away, -1).argmax(), own]
    return _display([origins.home, far], faces, most, colorings, origins)


def _display(
    shapes: list[Floats], faces: Ints, most: int, colorings: Colorings, origins: Origins | None
) -> Display:
    """With `origins` it may have more than `most` vertices, and its seams are not coarsened."""
    if origins is None:
        return _smooth(coarsen(shapes, faces, most), colorings, np.zeros(len(shapes[0]), np.int64))
    layer = np.zeros(len(shapes[0]), np.int64) if origins.layer is None else origins.layer
    most, apart = MOST_LAYERED if layer.any() else MOST_WITH_LOOK, layer.astype(np.float32)
    faces = welded(np.c_[np.hstack(shapes), apart], faces)
    wedges = split_wedges(faces, origins, colorings)
    place = np.arange(len(layer)) if origins.home is None else first_alike(np.c_[origins.home, apart])
    some, seams = np.arange(len(wedges.vertex)), np.bincount(place[wedges.vertex])[place[wedges.vertex]] > 1
    coarser = len(compact(wedges.vertex)[1]) > most
    if coarser and seams.sum() > most // 2:
        return replace(_smooth(clustered(shapes, place[faces], most), colorings, layer), blurred=True)
    faces = wedges.faces
    if coarser:
        lighter = clustered([shape[wedges.vertex] for shape in shapes], faces, most, seams)
        some, faces = lighter.kept, lighter.faces
    vertex, kept = compact(wedges.vertex[some])
    wedges = Wedges(
        faces, vertex, wedges.paint[:, some], compact(wedges.groups[some])[0], wedges.shares[some]
    )
    return Display(
        DisplayMesh(kept, vertex[faces], coarser), wedges, layer[kept], first_alike(place[kept, None])
    )


def _smooth(mesh: DisplayMesh, colorings: Colorings, layer: Ints) -> Display:
    wedges = smooth_wedges(mesh.faces, colorings(mesh.kept))
    return Display(mesh, wedges, layer[mesh.kept], wedges.vertex)
