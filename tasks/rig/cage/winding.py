"""How many times a closed surface wraps each point. The surface may cross itself."""

import numpy as np

from tasks.geometry.kernel import kernel
from tasks.model.arrays import Floats, Ints

# Rays leave in a skew direction, so that none runs along an edge of a symmetric mesh.
SKEW = np.array([[1, 0, 0], [0, 1, 0], [0.0137, 0.0071, 1]])
CELLS = 96  # along each side of the grid that the rays are sorted into


class Rays:
    """One ray from each point, prepared once for many surfaces."""

    def __init__(self, points: Floats) -> None:
        points = points @ SKEW
        self._low = np.array([points[:, 0].min(), points[:, 1].min()])
        self._width = (max(np.ptp(points[:, 0]), np.ptp(points[:, 1])) + 1e-9) / CELLS
        cells = (self._cells(points) @ [CELLS, 1]).astype(np.uint16)
        self._order = np.argsort(cells, kind="stable")
        self._points = points.take(self._order, axis=0)
        self._starts = np.r_[0, np.bincount(cells, minlength=CELLS**2).cumsum()]

    def _cells(self, points: Floats) -> Ints:
        return ((points[..., :2] - self._low) / self._width).clip(0, CELLS - 1).astype(np.int64)

    def winding_numbers(self, vertices: Floats, faces: Ints) -> Ints:
        corners = (vertices @ SKEW)[faces]
        cells, winding = self._cells(corners), np.zeros(len(self._order), np.int64)
        _cross(
            corners, cells.min(axis=1), cells.max(axis=1), self._starts, self._points, self._order, winding
        )
        return winding


@kernel
def _cross(
    corners: Floats, low: Ints, high: Ints, starts: Ints, points: Floats, order: Ints, winding: Ints
) -> None:
    for f in range(len(corners)):
        t = corners[f]
        for strip in range(low[f, 0], high[f, 0] + 1):
            for i in range(starts[CELLS * strip + low[f, 1]], starts[CELLS * strip + high[f, 1] + 1]):
                x, y, z = points[i, 0], points[i, 1], points[i, 2]
                a = (t[1, 0] - x) * (t[2, 1] - y) - (t[1, 1] - y) * (t[2, 0] - x)
                b = (t[2, 0] - x) * (t[0, 1] - y) - (t[2, 1] - y) * (t[0, 0] - x)
                c = (t[0, 0] - x) * (t[1, 1] - y) - (t[0, 1] - y) * (t[1, 0] - x)
                if (a * b > 0) & (a * c > 0) and (a * t[0, 2] + b * t[1, 2] + c * t[2, 2]) / (a + b + c) > z:
                    winding[order[i]] += 1 if a > 0 else -1
