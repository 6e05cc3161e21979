"""One appearance for a mesh that a file holds in several parts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tasks.model.appearance import NEUTRAL_GREY, WHITE, Appearance, Material, Shading
from tasks.model.arrays import Floats, Ints


def merge_appearances(parts: list[Appearance], triangle_counts: list[int]) -> Appearance | None:
    """What only some parts have is filled in for the others, so that they look as they did."""

    def joined(arrays: Sequence[Floats | None], filler: float) -> Any:
        like = next((array for array in arrays if array is not None), None)
        if like is None or len(arrays) == 1:
            return like
        return np.concatenate(
            [
                np.full((count, *like.shape[1:]), filler, like.dtype) if array is None else array
                for array, count in zip(arrays, triangle_counts, strict=True)
            ]
        )

    uv_sets = tuple(
        joined([part.all_uvs[k] if k < len(part.all_uvs) else None for part in parts], 0)
        for k in range(max(len(part.all_uvs) for part in parts))
    )
    groups, normals, rest = (
        joined([getattr(part.shading, name, None) for part in parts], 0)
        for name in ("groups", "normals", "rest")
    )
    look = Appearance(
        *_materials(parts, triangle_counts),
        colors=joined([part.colors for part in parts], 1),
        alphas=joined([part.alphas for part in parts], 1),
        shading=None if groups is None else Shading(groups, normals, rest),
    )
    if uv_sets:
        return _with_uvs(look, uv_sets)
    return look if look.materials or look.has_color or look.shading else None


def _materials(parts: list[Appearance], counts: list[int]) -> tuple[tuple[Material, ...], Ints | None]:
    if not any(part.materials for part in parts) and len({part.has_color for part in parts}) == 1:
        return (), None
    plain = {True: Material(WHITE), False: Material(NEUTRAL_GREY)}
    numbers: dict[Material, int] = {}
    face_material = []
    for part, count in zip(parts, counts, strict=True):
        own = [
            numbers.setdefault(material, len(numbers))
            for material in part.materials or [plain[part.has_color]]
        ]
        face_material.append(
            np.full(count, own[0]) if part.face_material is None else np.take(own, part.face_material)
        )
    return tuple(numbers), np.concatenate(face_material)


def _with_uvs(look: Appearance, uv_sets: tuple[Floats, ...]) -> Appearance:
    uvs = uv_sets[0]
    for index, material in enumerate(look.materials):
        if (texture := material.texture) and (texture.uv_set or texture.transform):
            own = uv_sets[texture.uv_set] if texture.uv_set < len(uv_sets) else np.zeros_like(uvs)
            placed = texture.transform.apply(own) if texture.transform else own
            uvs = np.where(np.reshape(look.face_material == index, (-1, 1, 1)), placed, uvs)
    return replace(look, uvs=uvs, uv_sets=() if len(uv_sets) == 1 and uvs is uv_sets[0] else uv_sets)
