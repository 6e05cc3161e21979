"""Safe use of ufbx's Python binding, which frees wrappers that it hands out again later."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import ufbx

from tasks.load.checks import bad_file, cut_off
from tasks.model.arrays import Floats

_KEPT: list[Any] = []


class Held:
    """A ufbx object. It and all that is reached through it live until the process ends."""

    def __init__(self, raw: Any) -> None:
        self.raw = raw

    def __getattr__(self, name: str) -> Any:
        return held(getattr(self.raw, name))

    def __iter__(self) -> Iterator[Any]:
        return (held(self.raw[index]) for index in range(len(self)))

    def __len__(self) -> int:
        return len(self.raw)

    def __bool__(self) -> bool:
        return not hasattr(self.raw, "__len__") or len(self) > 0


def held(value: Any) -> Any:
    _KEPT.append(value)
    return value if value is None or isinstance(value, int | float | str | bytes | tuple) else Held(value)


def numbers(values: Held, dtype: type = np.int64) -> Floats:
    return np.fromiter(values.raw, dtype, len(values))


def rows(values: Held, width: int, dtype: type = float) -> Floats:
    return np.fromiter(chain.from_iterable(values.raw), dtype, width * len(values)).reshape(-1, width)


def load_scene(path: Path) -> Held:
    """In metres with Y up, and with helper nodes for the transforms that glTF's nodes cannot state."""
    axis, data = ufbx.CoordinateAxis, held(path.read_bytes())
    try:
        scene = ufbx.load_memory(
            data,
            file_format=ufbx.FileFormat.FBX,
            target_axes=ufbx.CoordinateAxes(axis.POSITIVE_X, axis.POSITIVE_Y, axis.POSITIVE_Z),
            target_unit_meters=1.0,
            space_conversion=ufbx.SpaceConversion.TRANSFORM_ROOT,
            geometry_transform_handling=ufbx.GeometryTransformHandling.HELPER_NODES,
            inherit_mode_handling=ufbx.InheritModeHandling.HELPER_NODES,
            index_error_handling=ufbx.IndexErrorHandling.ABORT_LOADING,
            use_blender_pbr_material=True,
        )
    except ufbx.UfbxError as error:
        raise cut_off(path, f"the FBX library says {' '.join(str(error).split())[:100]!r}") from error
    scene = held(scene)
    if scene.metadata.ascii:  # the library takes the end of a text for the end of all that is open
        code = re.sub(rb'"[^"]*"|;[^\n]*', b"", data)
        if code.count(b"{") != code.count(b"}") or b"Connections:" not in code:
            raise cut_off(path, "its text ends early")
    if len(scene.nodes) < 2:
        raise bad_file(path, "it holds no FBX objects, so it is empty, cut off or no FBX file")
    return scene
