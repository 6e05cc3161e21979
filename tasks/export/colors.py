"""Looks baked into vertex colours: for a fade on one layer, and for formats with no materials."""

from dataclasses import replace

import numpy as np

from tasks.export.clip import Clip, Fade, Layer
from tasks.export.corners import vertex_means
from tasks.geometry.colors import colors_at
from tasks.model.appearance import Appearance
from tasks.model.arrays import Floats
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfacePoints

SAME_COLOR = 0.01


def with_fade(
    layer: Layer, weight: Floats, on_target: SurfacePoints, source: MeshSequence, target: MeshSequence
) -> Layer:
    """No format can fade between two textures. Where there is nothing to fade to, the source's stay."""
    if not (target.appearance and target.appearance.has_color and weight.any()) or _look_alike(
        source, target
    ):
        return layer
    start, end = corner_colors(layer), colors_at(target.appearance, on_target)
    fade = Fade(end, weight) if np.ptp(weight) > 0 else None
    if fade is None:
        start = start + np.float32(weight[0]) * (end[layer.faces] - start)
    return replace(
        layer, look=Appearance(uvs=layer.look.uvs, colors=start, shading=layer.look.shading), fade=fade
    )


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


def corner_colors(layer: Layer) -> Floats:
    count = len(layer.faces)
    corners = SurfacePoints(np.repeat(np.arange(count), 3), np.tile(np.eye(3, dtype="f4"), (count, 1)))
    return colors_at(layer.look, corners).reshape(count, 3, 3)


def baked_colors(clip: Clip) -> Floats:
    """[N, 3]"""
    corners = np.concatenate([corner_colors(layer) for layer in clip.layers])
    return vertex_means(corners, clip.faces, clip.sequence.vertices.shape[1])
