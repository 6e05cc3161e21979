"""A material's factors and single-channel maps, brought into the form that glTF gives them."""

from typing import Any, NamedTuple

import numpy as np

from tasks.geometry.colors import pixels_of, with_pixels
from tasks.model.appearance import Texture


class Channel(NamedTuple):
    texture: Texture
    number: int  # in RGBA


def factors(values: Any, count: int, most: float = 1) -> Any:
    """`count` numbers between 0 and `most`, as a tuple unless there is one. One value may stand for all."""
    numbers = np.broadcast_to(np.nan_to_num(np.array(values, float)), count).clip(0, most).tolist()
    return numbers[0] if count == 1 else tuple(numbers)


def packed(places: dict[int, Channel | None], notes: list[str]) -> Texture | None:
    """One image with each channel in its place, and white elsewhere. One that is so already is unchanged."""
    from PIL import Image

    given = {place: channel for place, channel in places.items() if channel}
    if not given:
        return None
    first = next(iter(given.values())).texture
    if len({(texture.uv_set, texture.transform) for texture, _ in given.values()}) > 1:
        names = " and ".join(dict.fromkeys(texture.name for texture, _ in given.values()))
        notes.append(f"Textures {names} become one image, so both lie as the first does.")
    own = pixels_of(first)
    planes = {place: pixels_of(texture)[..., number] for place, (texture, number) in given.items()}
    wanted = {place: planes.get(place, np.full(own.shape[:2], 255, np.uint8)) for place in places}
    if all(np.array_equal(plane, own[..., place]) for place, plane in wanted.items()):
        return first
    height, width = np.max([plane.shape for plane in planes.values()], axis=0).tolist()
    pixels = np.full((height, width, 4), 255, np.uint8)
    for place, plane in planes.items():
        pixels[..., place] = Image.fromarray(plane).resize((width, height), Image.Resampling.BILINEAR)
    return with_pixels(first, pixels)


def with_alpha(color: Texture | None, opacity: Channel | None, notes: list[str]) -> Texture | None:
    if opacity is None:
        return color
    return packed({k: Channel(color, k) if color else None for k in range(3)} | {3: opacity}, notes)
