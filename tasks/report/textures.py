"""The inputs' colour textures, as square images of one size."""

import io
from collections.abc import Iterable

import numpy as np
from PIL import Image

from tasks.geometry.colors import pixels_of
from tasks.model.appearance import Material
from tasks.model.arrays import Ints
from tasks.model.sequence import MeshSequence

MOST_TEXELS = 6 * 1024**2  # in all images together
LEAST_SIDE = 256  # tiny images are enlarged, so that those drawn as blocks keep their edges
MOST_LOSSLESS = 200_000  # bytes of one image in the page
NEAREST = 9728  # glTF's code


class Textures:
    """Each once, however many materials use it."""

    def __init__(self, sequences: Iterable[MeshSequence]) -> None:
        looks = [sequence.appearance for sequence in sequences if sequence.appearance]
        materials = [material for look in looks if look.uvs is not None for material in look.materials]
        self._used = {_key(one): one.texture for one in materials if one.texture}

    def number(self, material: Material) -> int:
        """-1 without a texture."""
        return list(self._used).index(_key(material)) if _key(material) in self._used else -1

    def wraps(self) -> Ints:
        """[n, 2] glTF's codes for u and v."""
        codes = [(texture.wrap_u.value, texture.wrap_v.value) for texture in self._used.values()]
        return np.array(codes, np.int64).reshape(-1, 2)

    def images(self, most_side: int) -> Ints:
        """[n, side, side, 3] sRGB."""
        images = [Image.fromarray(pixels_of(texture)).convert("RGB") for texture in self._used.values()]
        side = min(max([LEAST_SIDE, *(max(image.size) for image in images)]), most_side)
        while len(images) * side**2 > MOST_TEXELS:
            side //= 2
        stack = np.empty((len(images), side, side, 3), np.uint8)
        for number, (image, texture) in enumerate(zip(images, self._used.values(), strict=True)):
            blocks = texture.mag_filter == NEAREST and max(image.size) < side
            method = Image.Resampling.NEAREST if blocks else Image.Resampling.BILINEAR
            stack[number] = np.asarray(image.resize((side, side), method))
        return stack


def _key(material: Material) -> tuple | None:
    if (texture := material.texture) is None:
        return None
    return texture.image.tobytes(), texture.wrap_u, texture.wrap_v, texture.mag_filter


def compressed(image: Ints) -> bytes:
    """A PNG where that is small, as for flat colours. Otherwise a JPEG."""
    Image.fromarray(image).save(file := io.BytesIO(), "PNG", compress_level=2)
    if file.tell() > MOST_LOSSLESS:
        Image.fromarray(image).save(file := io.BytesIO(), "JPEG", quality=88, subsampling=0)
    return file.getvalue()
