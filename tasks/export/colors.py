"""Looks baked into vertex colours: for a fade on one layer, and for formats with no materials."""

from dataclasses import replace

import numpy as np

from tasks.export.clip import Clip, Fade, Layer
from tasks.export.corners import vertex_means
from tasks.geometry.colors import colors_at
from tasks.geometry.likeness import look_alike
from tasks.model.appearance import Appearance
from tasks.model.arrays import Floats
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfacePoints


def with_fade(
    layer: Layer, weight: Floats, on_target: SurfacePoints, source: MeshSequence, target: MeshSequence
) -> Layer:
    """No format can fade between two textures. Where there is nothing to fade to, the source's stay."""
    if not (target.appearance and target.appearance.has_color and weight.any()) or look_alike(source, target):
        return layer
    start, end = corner_colors(layer), colors_at(target.appearance, on_target)
    fade = Fade(end, weight) if np.ptp(weight) > 0 else None
    if fade is None:
        start = start + np.float32(weight[0]) * (end[layer.faces] - start)
    return replace(
        layer, look=Appearance(uvs=layer.look.uvs, colors=start, shading=layer.look.shading), fade=fade
    )


def corner_colors(layer: Layer) -> Floats:
    count = len(layer.faces)
    corners = SurfacePoints(np.repeat(np.arange(count), 3), np.tile(np.eye(3, dtype="f4"), (count, 1)))
    return colors_at(layer.look, corners).reshape(count, 3, 3)


def baked_colors(clip: Clip) -> Floats:
    """[N, 3]"""
    corners = np.concatenate([corner_colors(layer) for layer in clip.layers])
    return vertex_means(corners, clip.faces, clip.sequence.vertices.shape[1])
