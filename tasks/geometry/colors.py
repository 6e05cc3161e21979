"""The colour of a mesh at points on its surface."""

import io
from dataclasses import replace

import numpy as np

from tasks.model.appearance import NEUTRAL_GREY, Appearance, Texture, Wrap, to_linear
from tasks.model.arrays import Floats, Ints
from tasks.model.surface import SurfacePoints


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


def pixels_of(texture: Texture) -> Ints:
    """[height, width, 4] uint8, RGBA as the file holds it."""
    from PIL import Image

    image: Image.Image = Image.open(io.BytesIO(texture.image.tobytes()))
    if image.mode.startswith("I"):  # 16-bit grey, which a plain conversion would clip
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.asarray(image.convert("RGBA"))


def with_pixels(texture: Texture, pixels: Ints) -> Texture:
    """The texture with another image: grey [height, width], RGB or RGBA."""
    from PIL import Image

    Image.fromarray(np.ascontiguousarray(pixels)).save(file := io.BytesIO(), "PNG")
    return replace(texture, image=np.frombuffer(file.getvalue(), np.uint8), kind="png")


def _sample(texture: Texture, uvs: Floats) -> Floats:
    """Bilinear, in linear light."""
    pixels, linear = pixels_of(texture)[..., :3], to_linear(np.arange(256) / 255)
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
