"""One skin round a body that comes in pieces."""

import numpy as np
from scipy import ndimage

from tasks.geometry.mesh import face_areas, signed_volume
from tasks.model.arrays import Floats, Ints
from tasks.model.errors import GeometryError
from tasks.model.surface import SurfacePoints
from tasks.rig.proxy.repair import close_surface, genus

VOXEL = 0.006  # in sqrt(area)
MOST_VOXELS = 6e6
BRIDGES = (1.2, 2, 3, 5, 8)  # half the widest gap that is closed, in voxels
FEW_HANDLES = 6
LEAST_COVER = 0.9


def scatter(points: Floats, faces: Ints, count: int) -> SurfacePoints:
    """Points spread over the surface in proportion to area."""
    total = np.cumsum(face_areas(points, faces))
    face = np.searchsorted(total, (np.arange(count) + 0.5) * total[-1] / count)
    return SurfacePoints(face, np.random.default_rng(0).dirichlet(np.ones(3), count))


def wrap(points: Floats, faces: Ints) -> tuple[Floats, Ints]:
    """The outside of a mesh of unit area, with the narrowest gaps bridged that make it one solid."""
    from skimage.measure import marching_cubes

    samples = scatter(points, faces, int(6 / VOXEL**2)).interpolate(faces, points)
    voxel = max(VOXEL, (np.ptp(samples, axis=0).prod() / MOST_VOXELS) ** (1 / 3))
    margin = int(BRIDGES[-1]) + 3
    origin = samples.min(axis=0) - margin * voxel
    cells = np.rint((samples - origin) / voxel).astype(int)
    empty = np.ones(cells.max(axis=0) + margin + 1, bool)
    empty[tuple(cells.T)] = False
    distance = ndimage.distance_transform_edt(empty)
    for bridge in BRIDGES:
        space = ndimage.label(distance > bridge)[0]
        solids = ndimage.label(space != space[0, 0, 0])[0]
        held = np.bincount(solids[tuple(cells.T)])
        if held.max() < LEAST_COVER * len(cells):
            continue
        solid = solids == held.argmax()
        depth = ndimage.gaussian_filter(np.where(solid, np.where(distance > bridge, 2, 1.0), 0.0), 0.7)
        corners, triangles = marching_cubes(depth, 0.501)[:2]
        closed = close_surface(corners.astype(float), triangles.astype(np.int64))
        if genus(closed.faces) <= FEW_HANDLES or bridge == BRIDGES[-1]:
            skin = origin + voxel * (closed.carrier @ corners)
            return skin, closed.faces if signed_volume(skin, closed.faces) > 0 else closed.faces[
                :, ::-1
            ].copy()
    raise GeometryError(
        "The mesh is in pieces that lie too far apart to be one body. Export one character to a file, "
        "without its ground and props."
    )
