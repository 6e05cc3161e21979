"""Level positions as complex numbers, in which a turn about the up axis is a product."""

import numpy as np

from tasks.geometry.rotations import perpendicular
from tasks.model.arrays import Floats


def _axes(up: Floats) -> Floats:
    first = perpendicular(up)
    return first + 1j * np.cross(up, first)


def to_level(points: Floats, up: Floats) -> Floats:
    return points @ _axes(up)


def from_level(level: Floats, up: Floats) -> Floats:
    return (level[..., None] * _axes(up).conjugate()).real


def headings(level: Floats, reference: Floats) -> Floats:
    """[F]: how far the centred points [F, k] of each frame have turned from the reference [k], unwrapped."""
    return np.unwrap(np.angle(level @ reference.conjugate()))


def axis_named(name: str | None) -> Floats | None:
    """The unit vector of an axis such as y, +z or -x."""
    if name is None:
        return None
    return np.eye(3)["xyz".index(name[-1].lower())] * (-1 if name[0] == "-" else 1)
