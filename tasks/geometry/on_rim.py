"""Points on a closed polygon, by their share of its length from the first vertex."""

import numpy as np

from tasks.geometry.curves import arc_positions
from tasks.geometry.mesh import lengths
from tasks.model.arrays import Floats


def rim_radius(curve: Floats) -> float:
    return float(lengths(curve - curve.mean(axis=0)).mean())


def along_rim(curve: Floats, places: Floats, values: Floats | None = None) -> Floats:
    """The curve's points [k, 3] at these places, or else the `values` [k, d] of its vertices."""
    arcs, columns = arc_positions(curve), (curve if values is None else values).T
    return np.stack([np.interp(places, arcs, column, period=1) for column in columns], axis=1)
