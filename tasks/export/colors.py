"""Carrying UVs, materials and colours from both inputs to the compatible mesh."""

from dataclasses import replace

import numpy as np

from tasks.export.clip import Clip, Fade
from tasks.export.settings import Colors
from tasks.geometry.colors import colors_at
from tasks.model.appearance import Appearance
from tasks.model.arrays import Floats, Ints
from tasks.model.morph import Morph
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap, SurfacePoints

SAME_COLOR = 0.01


def dress(
    morph: Morph, surface_map: SurfaceMap, source: MeshSequence, target: MeshSequence, colors: Colors
) -> Clip:
    """The morph with the source's UVs, axes and units, and with its colours.

    No format can fade between two textures, so a fade is baked into vertex colours. Where there is
    nothing to fade to, the source's materials and textures stay as they are.
    """
    look, fade = carry_source(surface_map, source), None
    weight = morph.timeline.shape_weight
    if colors is Colors.target:
        from tasks.export.target_look import carry_target  # it loads numba

        look = carry_target(surface_map, target)
    if colors is Colors.fade and target.appearance and target.appearance.has_color and weight.any():
        start = corner_colors(look, len(surface_map.faces))
        end = colors_at(target.appearance, surface_map.on_target)
        if not _look_alike(source, target):
            if np.ptp(weight) > 0:
                fade = Fade(end, weight)
            else:
                start = start + np.float32(weight[0]) * (end[surface_map.faces] - start)
            look = Appearance(uvs=look.uvs, colors=start)
    sequence = replace(
        morph.sequence,
        appearance=look,
        up_axis=morph.sequence.up_axis or source.up_axis,
        meters_per_unit=morph.sequence.meters_per_unit or source.meters_per_unit,
    )
    return Clip(sequence, fade)


def _look_alike(source: MeshSequence, target: MeshSequence) -> bool:
    """As two clips of one character do. Seams run through vertices, so triangles' centres are compared."""
    if (
        source.appearance is None
        or target.appearance is None
        or not np.array_equal(source.faces, target.faces)
    ):
        return False
    count = len(source.faces)
    centres = SurfacePoints(np.arange(count), np.full((count, 3), 1 / 3))
    difference = colors_at(source.appearance, centres) - colors_at(target.appearance, centres)
    return bool(np.abs(difference).max() < SAME_COLOR)


def carry_source(surface_map: SurfaceMap, source: MeshSequence) -> Appearance:
    """Each corner takes its values from the source triangle that holds it, so that seams stay sharp."""
    look = source.appearance
    if look is None:
        return Appearance()
    parent = surface_map.source_parent
    own = surface_map.on_source[surface_map.faces]
    parent = np.where(parent >= 0, parent, own.face[:, 0])
    same_vertex = source.faces[own.face][..., None] == source.faces[parent][:, None, None]
    bary = np.einsum("mck,mckj->mcj", own.bary.astype(np.float32), same_vertex) + np.float32(1e-12)
    bary /= bary.sum(axis=2, keepdims=True)
    return Appearance(
        look.materials,
        None if look.face_material is None else look.face_material[parent],
        None if look.uvs is None else bary @ look.uvs[parent],
        None if look.colors is None else bary @ look.colors[parent],
    )


def corner_colors(look: Appearance, triangles: int) -> Floats:
    corners = SurfacePoints(
        np.repeat(np.arange(triangles), 3), np.tile(np.eye(3, dtype="f4"), (triangles, 1))
    )
    return colors_at(look, corners).reshape(triangles, 3, 3)


def vertex_colors(corners: Floats, faces: Ints, count: int) -> Floats:
    """The mean over each vertex's corners, for formats that keep one colour a vertex."""
    vertex = faces.ravel()
    sums = np.stack([np.bincount(vertex, channel, count) for channel in corners.reshape(-1, 3).T], axis=1)
    return (sums / np.bincount(vertex, minlength=count).clip(1)[:, None]).astype(np.float32)
