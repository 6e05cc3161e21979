"""Carrying UVs, materials and colours from both inputs to the compatible mesh."""

import io
from dataclasses import replace

import numpy as np

from tasks.export.clip import Clip, Fade
from tasks.export.settings import Colors
from tasks.model.appearance import NEUTRAL_GREY, Appearance, Texture, Wrap, to_linear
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


def colors_at(look: Appearance, points: SurfacePoints) -> Floats:
    """Material, texture and vertex colours multiplied together: [N, 3]."""

    def at_points(corner_values: Floats) -> Floats:
        return np.einsum("nk,nkd->nd", points.bary, corner_values[points.face])

    colors = np.ones((len(points), 3), np.float32)
    if not look.has_color:
        colors[:] = NEUTRAL_GREY
    if look.colors is not None:
        colors *= at_points(look.colors)
    if look.face_material is not None:
        material_of = look.face_material[points.face]
        colors *= np.array([material.color for material in look.materials], np.float32)[material_of]
        uvs = None if look.uvs is None else at_points(look.uvs)
        for index, material in enumerate(look.materials):
            if material.texture and uvs is not None:
                chosen = material_of == index
                colors[chosen] *= _sample(material.texture, uvs[chosen])
    return colors.clip(0, 1)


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


def _sample(texture: Texture, uvs: Floats) -> Floats:
    """Bilinear, in linear light."""
    from PIL import Image

    image: Image.Image = Image.open(io.BytesIO(texture.image.tobytes()))
    if image.mode.startswith("I"):  # 16-bit grey, which a plain conversion would clip
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    pixels, linear = np.asarray(image.convert("RGB")), to_linear(np.arange(256) / 255)
    height, width, _ = pixels.shape
    columns = _neighbours(uvs[:, 0] * width, width, texture.wrap_u)
    rows = _neighbours((1 - uvs[:, 1]) * height, height, texture.wrap_v)
    return np.sum([linear[pixels[y, x]] * (a * b)[:, None] for x, a in columns for y, b in rows], axis=0)


def _neighbours(place: Floats, size: int, wrap: Wrap) -> list[tuple[Ints, Floats]]:
    """The two texels nearest to each place, with their weights."""
    low, fraction = np.divmod(place.clip(-1e9, 1e9) - 0.5, 1)
    texels = low.astype(np.int64) + np.array([[0], [1]])
    if wrap is Wrap.mirror:
        texels = np.minimum(texels % (2 * size), (-1 - texels) % (2 * size))
    texels = texels.clip(0, size - 1) if wrap is Wrap.clamp else texels % size
    return [(texels[0], 1 - fraction), (texels[1], fraction)]
