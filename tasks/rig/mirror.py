"""Find a body's plane of symmetry, if it has one."""

import numpy as np

from tasks.geometry.mesh import lengths, unit, vertex_areas, vertex_normals
from tasks.geometry.nearest import Surface, nearest_rows
from tasks.model.arrays import Floats, Ints
from tasks.model.surface import SurfacePoints

ROUGHLY, CLOSELY = 0.015, 0.003  # in sqrt(area), for 95% of the vertices
REFINEMENTS = 2


def find_mirror(points: Floats, faces: Ints) -> SurfacePoints | None:
    """Each vertex's mirror image. The plane's normal must be a principal axis, so only three are tried."""
    areas = vertex_areas(points, faces)
    points = points - areas @ points / areas.sum()
    axes, probes = np.linalg.eigh((points.T * areas) @ points)[1].T, points[:: len(points) // 300 + 1]
    images = np.concatenate([_reflected(probes, axis) for axis in axes])
    gaps = np.quantile(lengths(points[nearest_rows(points, images)] - images).reshape(3, -1), 0.95, axis=1)
    if gaps.min() > ROUGHLY:
        return None
    axis, surface, normals = axes[gaps.argmin()], Surface.of(points, faces), vertex_normals(points, faces)
    for _ in range(REFINEMENTS):
        mirror = surface.nearest(_reflected(points, axis), _reflected(normals, axis), ROUGHLY)
        axis = unit((areas * (points @ axis)) @ (points - surface.at(mirror)))
    return (
        mirror
        if np.quantile(lengths(surface.at(mirror) - _reflected(points, axis)), 0.95) < CLOSELY
        else None
    )


def _reflected(points: Floats, axis: Floats) -> Floats:
    return points - 2 * (points @ axis)[:, None] * axis
