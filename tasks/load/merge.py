"""One appearance for a mesh that a file holds in several parts."""

import numpy as np

from tasks.model.appearance import NEUTRAL_GREY, WHITE, Appearance, Material
from tasks.model.arrays import Floats


def merge_appearances(parts: list[Appearance], triangle_counts: list[int]) -> Appearance | None:
    """What only some parts have is filled in for the others, so that they look as they did."""

    def joined(arrays: list[Floats | None], width: int, filler: float) -> Floats | None:
        if all(array is None for array in arrays):
            return None
        fillers = (np.full((count, 3, width), filler, np.float32) for count in triangle_counts)
        return np.concatenate(
            [blank if array is None else array for array, blank in zip(arrays, fillers, strict=True)]
        )

    uvs, colors = joined([part.uvs for part in parts], 2, 0), joined([part.colors for part in parts], 3, 1)
    if not any(part.materials for part in parts) and len({part.has_color for part in parts}) == 1:
        return None if uvs is None and colors is None else Appearance(uvs=uvs, colors=colors)
    plain = {True: Material(WHITE), False: Material(NEUTRAL_GREY)}
    numbers: dict[Material, int] = {}
    face_material = []
    for part, count in zip(parts, triangle_counts, strict=True):
        own = [
            numbers.setdefault(material, len(numbers))
            for material in part.materials or [plain[part.has_color]]
        ]
        face_material.append(
            np.full(count, own[0]) if part.face_material is None else np.take(own, part.face_material)
        )
    return Appearance(tuple(numbers), np.concatenate(face_material), uvs, colors)
