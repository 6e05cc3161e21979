"""Closed polygons [k, 3], with the last point joined to the first."""

import numpy as np

from tasks.geometry.mesh import lengths, unit
from tasks.model.arrays import Floats


def side_shares(curve: Floats) -> Floats:
    """The share of the whole length from each point to the next."""
    sides = lengths(np.roll(curve, -1, axis=0) - curve) + 1e-15
    return sides / sides.sum()


def point_shares(curve: Floats) -> Floats:
    """The share of the whole length that each point stands for."""
    sides = side_shares(curve)
    return (sides + np.roll(sides, 1)) / 2


def arc_positions(curve: Floats) -> Floats:
    """From 0 at the first point toward 1."""
    return np.r_[0, np.cumsum(side_shares(curve))[:-1]]


def curve_normal(curve: Floats) -> Floats:
    """The direction from which the curve is seen to run anticlockwise."""
    centred = curve - curve.mean(axis=0)
    return unit(np.cross(centred, np.roll(centred, -1, axis=0)).sum(axis=0))
