"""Solids made of smoothly blended strokes. Y is up, a body faces +Z and its left is +X."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import Akima1DInterpolator
from scipy.ndimage import gaussian_filter, map_coordinates
from skimage.measure import marching_cubes

from tasks.model.arrays import Floats, Ints

FAR = 10.0  # stands for the distance where no stroke is near


@dataclass(frozen=True, eq=False)
class Stroke:
    """The volume that an axis-aligned ellipsoid sweeps along a spline."""

    limb_samples: Floats  # [k, 6] centre and semi-axes
    blend: float  # width of the fillet that joins it to the strokes before it
    carves: bool = False

    def mirrored(self) -> "Stroke":
        return replace(self, limb_samples=self.limb_samples * [-1, 1, 1, 1, 1, 1])

    def ellipsoids(self) -> Floats:
        """[e, 6], so close together that their union is smooth."""
        if len(self.limb_samples) == 1:
            return self.limb_samples
        steps = np.diff(self.limb_samples[:, :3], axis=0)
        knots = np.r_[0, np.linalg.norm(steps, axis=1).cumsum()]
        radii = np.minimum(self.limb_samples[1:, 3:], self.limb_samples[:-1, 3:])
        counts = np.r_[0, (5 * np.linalg.norm(steps / radii, axis=1)).cumsum()]
        along = np.interp(np.linspace(0, counts[-1], int(counts[-1]) + 2), counts, knots)
        return Akima1DInterpolator(knots, self.limb_samples, method="makima", extrapolate=True)(along)

    def distance(self, points: Floats) -> Floats:
        ellipsoids = self.ellipsoids().T[:, :, None]
        return _ellipsoid_distance(points.T[:, None] - ellipsoids[:3], ellipsoids[3:]).min(0)


def stroke(*limb_samples: Sequence[float], blend: float = 0.03, carves: bool = False) -> Stroke:
    """A station is x, y, z and then a radius; or a radius and a half-width in X; or three semi-axes."""
    axes = {4: [3, 3, 3], 5: [4, 3, 3], 6: [3, 4, 5]}
    return Stroke(np.array([np.take(row, [0, 1, 2, *axes[len(row)]]) for row in limb_samples]), blend, carves)


def both_sides(*strokes: Stroke) -> list[Stroke]:
    return [side for left in strokes for side in (left, left.mirrored())]


@dataclass(frozen=True, eq=False)
class Solid:
    """An approximate signed distance on a grid, negative inside."""

    values: Floats  # [x, y, z]
    origin: Floats  # [3]
    cell: float

    def surface(self) -> tuple[Floats, Ints]:
        vertices, faces, _, _ = marching_cubes(self.values, 0.0)
        return self.origin + self.cell * vertices.astype(float), faces.astype(np.int64)

    def distance(self, points: Floats) -> Floats:
        cells = np.moveaxis((points - self.origin) / self.cell, -1, 0)
        return map_coordinates(self.values, cells, order=1, mode="nearest", output=float)

    def normals(self, points: Floats) -> Floats:
        steps = np.eye(3) * self.cell / 2
        slope = self.distance(points[:, None] + steps) - self.distance(points[:, None] - steps)
        return slope / (np.linalg.norm(slope, axis=1, keepdims=True) + 1e-12)

    def project(self, points: Floats) -> Floats:
        normals = self.normals(points)
        for _ in range(2):
            points = points - self.distance(points)[:, None] * normals
        return points


def sculpt(strokes: Sequence[Stroke], cell: float) -> Solid:
    """Blend the strokes in order with a quadratic smooth minimum, and cut off what is below y = 0."""
    sweeps = [each.ellipsoids() for each in strokes]
    every = np.concatenate(sweeps)
    margin = 3 * cell + max(each.blend for each in strokes) / 2
    origin = (np.floor(((every[:, :3] - every[:, 3:]).min(0) - margin) / cell) - 0.5) * cell
    shape = np.ceil(((every[:, :3] + every[:, 3:]).max(0) + margin - origin) / cell).astype(int) + 1
    axes = [(origin[k] + cell * np.arange(shape[k])).astype(np.float32) for k in range(3)]
    values = np.full(shape, FAR, np.float32)
    for each, sweep in zip(strokes, sweeps, strict=True):
        reach = sweep[:, 3:] + 1.5 * each.blend + 3 * cell
        lows = np.clip((sweep[:, :3] - reach - origin) / cell, 0, shape).astype(int)
        highs = np.clip((sweep[:, :3] + reach - origin) / cell + 2, 0, shape).astype(int)
        corner = lows.min(0)
        near = values[tuple(map(slice, corner, highs.max(0)))]
        own = np.full_like(near, FAR)
        for ellipsoid, low, high in zip(sweep.astype(np.float32), lows, highs, strict=True):
            offsets = np.ix_(*(axes[k][low[k] : high[k]] - ellipsoid[k] for k in range(3)))
            box = own[tuple(map(slice, low - corner, high - corner))]
            np.minimum(box, _ellipsoid_distance(offsets, ellipsoid[3:]), out=box)
        sign = -1 if each.carves else 1
        near[:] = sign * _smooth_minimum(sign * near, own, each.blend)
    values = gaussian_filter(np.minimum(values, 3 * cell), 0.6)
    return Solid(np.maximum(values, -axes[1][:, None]), origin, cell)


def _ellipsoid_distance(offsets: Sequence[Floats] | Floats, radii: Floats) -> Floats:
    """First-order estimate: the ellipsoid's implicit function over the length of its gradient."""
    x, y, z = ((offsets[k] / radii[k]) ** 2 + 1e-12 for k in range(3))
    level = np.sqrt(x + y + z)
    return level * (level - 1) / np.sqrt(x / radii[0] ** 2 + y / radii[1] ** 2 + z / radii[2] ** 2)


def _smooth_minimum(a: Floats, b: Floats, width: float) -> Floats:
    return np.minimum(a, b) - np.maximum(width - np.abs(a - b), 0) ** 2 / (4 * width)
