"""One skin round a body that comes in pieces. Surfaces that part in some pose are not joined."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
import scipy
from scipy.spatial import cKDTree

from tasks.geometry.kernel import kernel, plain
from tasks.geometry.mesh import area_normals, scatter, signed_volume, unit
from tasks.geometry.vector import dot, minus, mixed, row
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.errors import GeometryError
from tasks.model.surface import SurfacePoints
from tasks.rig.proxy.repair import close_surface, genus

VOXEL = 0.006  # in sqrt(area), like all lengths here
MOST_VOXELS = 6e6
BRIDGES = (1.0, 2.0, 3.0)  # half the widest gap that is closed, in voxels
FEW_HANDLES = 16
PARTING, GIVE = 0.05, 1.6  # points are apart if they get this much further than so many times their distance
FACING = 0.4  # the cosine between each normal and the line to the other surface
LEAST_PIECE = 0.004  # of the area: a smaller piece that touches nothing gets no strut
LONGEST_STRUT = 0.25
LEAST_COVER = 0.9
SIGHT_LINES = np.array([step for step in product((-1, 0, 1), repeat=3) if 0 < np.abs(step).sum() < 3])
OPEN_LINES, BORDER = 2, 255

Parting = Callable[[Ints, Ints], Floats]  # see `_parting`


class Wrap(NamedTuple):
    points: Floats
    faces: Ints
    seats: SurfacePoints  # the point of the pieces under each vertex


def wrap(poses: Floats, faces: Ints) -> Wrap:
    """The outside of a mesh of unit area in the first of its poses [F, n, 3]."""
    where = scatter(poses[0], faces, int(5 / VOXEL**2))
    samples = where.interpolate(faces, poses[0])
    # The body's own axes keep the grid small, and make the skin independent of its heading.
    axes = np.linalg.eigh(np.cov(samples.T))[1]
    axes[:, 0] *= np.linalg.det(axes)
    samples = samples @ axes
    voxel = max(VOXEL, (np.ptp(samples, axis=0).prod() / MOST_VOXELS) ** (1 / 3))
    margin = int(BRIDGES[-1]) + 3
    origin = samples.min(axis=0) - margin * voxel
    cells = tuple(np.rint((samples - origin) / voxel).astype(int).T)
    sample_in = np.full(np.max(cells, axis=1) + margin + 1, -1)
    sample_in[cells] = np.arange(len(samples))
    distance, nearest = scipy.ndimage.distance_transform_edt(sample_in < 0, return_indices=True)
    owner, tracks = sample_in[tuple(nearest)], plain(poses, float)

    def parting(one: Ints, other: Ints) -> Floats:
        return _parting(tracks, faces, where.face, where.bary, plain(one, np.int64), plain(other, np.int64))

    normals = unit(area_normals(poses[0], faces))[where.face] @ axes
    unpadded = _filled(_filled(sample_in >= 0))

    def facing(one: Ints, other: Ints) -> Mask:
        gaps = unit(samples[other] - samples[one])
        return (
            np.minimum(*((gaps * way * normals[end]).sum(axis=1) for way, end in ((1, one), (-1, other))))
            > FACING
        )

    best: tuple[int, Floats, Ints, Mask] | None = None
    for bridge in BRIDGES:
        solid = _filled(_filled(distance <= bridge))  # again, to plug the lines of sight through cracks
        if bridge > 1:  # gaps close, but fingers get no thicker
            solid = scipy.ndimage.binary_erosion(solid, iterations=int(bridge) - 1) | (distance <= 1)
        solid.flat[_cuts(solid, owner, lambda one, other: parting(one, other) > PARTING)] = False
        if bridge == 1:  # nor does the padding join two legs that stand close
            padding = _cuts(solid, owner, facing)
            solid.flat[padding[~unpadded.flat[padding]]] = False
        flesh, solid = (
            solid,
            _strutted(solid, owner, np.ravel_multi_index(cells, solid.shape), parting, voxel),
        )
        points, triangles = _boundary(solid)
        handles = genus(triangles)
        if best is None or handles < best[0]:
            best = handles, points, triangles, flesh & solid
        if best[0] <= FEW_HANDLES:
            break
    assert best is not None
    _, points, triangles, solid = best
    crust = np.argwhere(solid & ~scipy.ndimage.binary_erosion(solid))
    under = crust[cKDTree(crust).query(points)[1]]
    return Wrap((origin + voxel * points) @ axes.T, triangles, where[owner[tuple(under.T)]])


def _filled(crust: Mask) -> Mask:
    """With all that is walled in along nearly every line of sight: a skirt or a sleeve, but not an armpit."""
    walls = np.pad(np.zeros(np.array(crust.shape) - 2, np.uint8), 1, constant_values=BORDER)
    for step in SIGHT_LINES @ np.array([crust[0].size, crust.shape[2], 1]):
        _count_walls(crust.ravel(), walls.ravel(), int(step))
    return (walls >= len(SIGHT_LINES) - OPEN_LINES) & (walls != BORDER)


def _cuts(solid: Mask, owner: Ints, apart: Callable[[Ints, Ints], Mask]) -> Ints:
    """Both voxels wherever two neighbours belong to surfaces that are `apart`."""
    inside, cuts = np.flatnonzero(solid), []
    for step in (solid[0].size, solid.shape[2], 1):
        pairs = inside[solid.flat[inside + step]]
        pairs = pairs[apart(owner.flat[pairs], owner.flat[pairs + step])]
        cuts += [pairs, pairs + step]
    return np.concatenate(cuts)


def _strutted(solid: Mask, owner: Ints, cells: Ints, parting: Parting, voxel: float) -> Mask:
    """The largest piece, with every other sizeable one joined to it where the two stay closest."""
    piece = scipy.ndimage.label(solid)[0]
    share = np.bincount(piece.flat[cells]) / len(cells)
    share[0], carved = 0, share[0]
    joined, waiting = [int(share.argmax())], np.flatnonzero(share > LEAST_PIECE).tolist()
    spots = np.unique(cells[::8])
    places, struts = np.array(np.unravel_index(spots, solid.shape)).T, np.zeros_like(solid)
    while waiting := [number for number in waiting if number not in joined]:
        ours, theirs = (np.flatnonzero(np.isin(piece.flat[spots], side)) for side in (joined, waiting))
        gaps, near = cKDTree(places[ours]).query(places[theirs], min(4, len(ours)))
        one, other = np.repeat(theirs, gaps.size // len(theirs)), ours[near.ravel()]
        costs = voxel * gaps.ravel() + parting(owner.flat[spots[one]], owner.flat[spots[other]]).clip(0)
        pick = costs.argmin()
        if voxel * gaps.ravel()[pick] > LONGEST_STRUT:
            break
        line = np.linspace(places[one[pick]], places[other[pick]], 2 * int(gaps.ravel()[pick]) + 2)
        struts[tuple(np.rint(line).astype(int).T)] = True
        joined.append(int(piece.flat[spots[one[pick]]]))
    if share[joined].sum() < LEAST_COVER * (1 - carved):
        raise GeometryError(
            "The mesh is in pieces that lie too far apart to be one body. Leave out those that are not the "
            "character, with dataset.source_exclude or dataset.target_exclude."
        )
    body = np.isin(piece, joined)
    return body | scipy.ndimage.binary_dilation(struts, iterations=2) if struts.any() else body


def _boundary(solid: Mask) -> tuple[Floats, Ints]:
    from skimage.measure import marching_cubes

    corners, triangles = marching_cubes(scipy.ndimage.gaussian_filter(solid.astype(np.float32), 0.6), 0.501)[
        :2
    ]
    closed = close_surface(corners.astype(float), triangles.astype(np.int64))
    points = closed.carrier @ corners
    return points, closed.faces if signed_volume(points, closed.faces) > 0 else closed.faces[:, ::-1].copy()


@kernel
def _count_walls(crust: Mask, walls: Ints, step: int) -> None:
    """On a flattened grid whose outermost voxels are marked in `walls`, so that no line runs through them."""
    blocked = np.zeros(len(crust), np.bool_)
    for voxel in range(step, len(crust)) if step > 0 else range(len(crust) + step - 1, -1, -1):
        if walls[voxel] != BORDER:
            blocked[voxel] = crust[voxel] or blocked[voxel - step]
            walls[voxel] += blocked[voxel]


@kernel
def _parting(poses: Floats, faces: Ints, face: Ints, bary: Floats, one: Ints, other: Ints) -> Floats:
    """How much further each two points of the surface get than a skin between them could stretch."""
    excess = np.zeros(len(one))
    for i in range(len(one)):
        a, b = one[i], other[i]
        if face[a] == face[b]:
            continue
        first = furthest = 0.0
        for f in range(len(poses)):
            gap = minus(
                mixed(poses[f], faces, face[a], row(bary, a)), mixed(poses[f], faces, face[b], row(bary, b))
            )
            furthest = max(furthest, dot(gap, gap))
            first = furthest if f == 0 else first
        excess[i] = furthest**0.5 - GIVE * first**0.5
    return excess
