"""A lighter mesh for display. It takes any triangles, and keeps a subset of their vertices."""

import numpy as np

from tasks.geometry.kernel import kernel
from tasks.geometry.mesh import lengths, sum_by, vertex_areas
from tasks.geometry.topology import faces_around
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.report import DisplayMesh


def coarsen(shapes: list[Floats], faces: Ints, most: int) -> DisplayMesh:
    """At most `most` vertices. Only neighbours along the surface merge, and only if close in every shape."""
    return clustered(shapes, welded(np.hstack(shapes), faces), most)


def clustered(shapes: list[Floats], faces: Ints, most: int, pinned: Mask | None = None) -> DisplayMesh:
    """As `coarsen`, with nothing welded. `pinned` vertices, fewer than `most`, merge with none."""
    used = np.bincount(faces.ravel(), minlength=len(shapes[0])) > 0
    if used.sum() <= most:
        return DisplayMesh(np.flatnonzero(used), (np.cumsum(used) - 1)[faces], False)
    points = np.hstack([shape / np.sqrt(vertex_areas(shape, faces).sum()) for shape in shapes])
    faces = np.require(faces, np.int64, ["C", "W"])
    starts, corners = faces_around(faces, len(points))
    pinned = np.zeros(len(points), bool) if pinned is None else pinned
    radius = 0.6 * np.sqrt(len(shapes) / most)
    while True:
        owner = _clusters(points, faces, starts, corners, pinned, radius)
        coarse = owner[faces]
        coarse = coarse[(coarse != coarse[:, [1, 2, 0]]).all(axis=1)]
        alive = np.bincount(coarse.ravel(), minlength=owner.max() + 1) > 0
        if alive.sum() <= most:
            break
        radius *= 1.05 * np.sqrt(alive.sum() / most)
    if len(coarse) == 0:  # all loose triangles, which have no neighbours to merge with
        return DisplayMesh(*_some_triangles(faces, most), True)
    members = np.flatnonzero(used)
    owner, points = owner[members], points[members]
    centres = sum_by(owner, points, len(alive)) / np.bincount(owner)[:, None]
    order = np.argsort(owner + lengths(points - centres[owner]) / (4 * radius))
    middle = members[order[np.diff(owner[order], prepend=-1) > 0]]
    return DisplayMesh(middle[alive], (np.cumsum(alive) - 1)[coarse], True)


def welded(points: Floats, faces: Ints) -> Ints:
    """Seams would show in the shading, and open as the mesh gets coarser."""
    used, number = np.flatnonzero(np.bincount(faces.ravel())), np.arange(len(points))
    number[used] = used[first_alike(points[used])]
    return number[faces]


def first_alike(rows: Floats) -> Ints:
    """For each row, the first that equals it."""
    keys = (rows * np.random.default_rng(0).random(rows.shape[1])).sum(axis=1)
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return np.where((rows == rows[first[group]]).all(axis=1), first[group], np.arange(len(rows)))


def _some_triangles(faces: Ints, most: int) -> tuple[Ints, Ints]:
    kept, numbers = np.unique(faces[:: len(faces) // (most // 3) + 1], return_inverse=True)
    return kept, numbers.reshape(-1, 3)


@kernel
def _clusters(points: Floats, faces: Ints, starts: Ints, corners: Ints, pinned: Mask, radius: float) -> Ints:
    """Each free vertex in turn claims the free ones that it can reach without leaving its ball."""
    owner, queue, count = np.full(len(points), -1), np.empty(len(points), np.int64), 0
    for seed in range(len(points)):
        if owner[seed] >= 0 or starts[seed] == starts[seed + 1]:
            continue
        owner[seed], queue[0], head, tail = count, seed, 0, 1
        while head < tail and not pinned[seed]:
            for slot in range(starts[queue[head]], starts[queue[head] + 1]):
                for k in range(3):
                    other = faces[corners[slot] // 3, k]
                    if owner[other] < 0 and not pinned[other]:
                        squared = 0.0
                        for x in range(points.shape[1]):
                            squared += (points[other, x] - points[seed, x]) ** 2
                        if squared <= radius * radius:
                            owner[other], queue[tail] = count, other
                            tail += 1
            head += 1
        count += 1
    return owner
