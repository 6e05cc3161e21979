"""Turn any triangle soup into one closed, oriented surface without handles."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree

from tasks.geometry.geodesic import edge_graph, path_to
from tasks.geometry.mesh import area_normals, face_areas, face_centres, lengths, sum_by
from tasks.geometry.topology import components, half_edges, next_half_edge, twins
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.errors import GeometryError

LOOP_SEARCHES = 4
HOLLOW = 0.6  # a hemisphere has 1.2
RING_SHARE = 0.45  # of the area, that the two loops of a handle span


class Closed(NamedTuple):
    faces: Ints  # [m', 3]
    carrier: sp.csr_matrix  # [n', n] each new vertex as a mix of the old ones
    owner: Ints  # [n] a new vertex in the place of each old one, or -1


def first_at_same_place(rows: Floats) -> Ints:
    """For each row, the first row that equals it."""
    # One sort of a random projection is many times quicker than a sort by columns.
    keys = np.einsum("nk,k->n", rows, np.random.default_rng(0).uniform(1, 2, rows.shape[1]))
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return np.where((rows[first[group]] == rows).all(axis=1), first[group], np.arange(len(rows)))


def distinct_faces(faces: Ints) -> Mask:
    """Triangles with three different corners, each listed once."""
    ordered = np.sort(faces, axis=1)
    proper = (np.diff(ordered, axis=1) > 0).all(axis=1)
    return proper & (first_at_same_place(ordered) == np.arange(len(faces)))


def inward_faces(points: Floats, faces: Ints) -> Mask:
    """The triangles to reverse so that neighbours agree and the surface faces out."""
    twin, count = twins(faces), len(faces)
    one = np.flatnonzero(twin > np.arange(len(twin)))
    clash = faces.ravel()[one] == faces.ravel()[twin[one]]
    # Two nodes a triangle, as it is and reversed: each orientable piece gives two components.
    left, right = one // 3, twin[one] // 3
    sides = components(
        2 * count, np.r_[left, left + count], np.r_[right + count * clash, right + count * ~clash]
    ).reshape(2, count)
    piece, reverse = np.unique(sides.min(axis=0), return_inverse=True)[1], sides[0] > sides[1]

    normals, centres = area_normals(points, faces), face_centres(points, faces)
    areas = lengths(normals)
    area = np.bincount(piece, areas) + 1e-300
    reverse ^= (np.bincount(piece, areas * reverse) > area / 2)[piece]
    normals[reverse] *= -1
    middle = sum_by(piece, centres * areas[:, None], len(area)) / area[:, None]
    openness = lengths(sum_by(piece, normals, len(area))) / area
    # A flag bulges either way as it waves, so a sheet keeps its winding unless it is clearly hollow.
    bulge = np.bincount(piece, (normals * (centres - middle[piece])).sum(axis=1))
    inverted = bulge < -HOLLOW * openness**2 * area**1.5
    # An open sheet has no inside, so it is taken to be wound like the body.
    closed = openness < 0.2
    return reverse ^ np.where(closed, inverted, inverted[area.argmax()])[piece]


def wall_faces(points: Floats, faces: Ints) -> Mask:
    """The caps that are left inside where closed pieces were welded together, such as a foot to a leg.

    Patches of ordinary surface are taken largest first. A wall is one that would use an edge again.
    """
    twin, (tail, head) = twins(faces), half_edges(faces)
    paired, torn = np.flatnonzero(twin >= 0), np.flatnonzero(twin == -2)
    patch = components(len(faces), paired // 3, twin[paired] // 3)
    areas, rims = np.bincount(patch, face_areas(points, faces)), defaultdict(set)
    for number, *edge in np.c_[patch[torn // 3], tail[torn], head[torn]].tolist():
        rims[number].add(tuple(edge))
    used, walls = set[tuple[int, ...]](), []
    for number in sorted(rims, key=lambda number: -areas[number]):
        if used.isdisjoint(rims[number]):
            used |= rims[number]
        else:
            walls.append(number)
    return np.isin(patch, walls)


def close_surface(points: Floats, faces: Ints) -> Closed:
    """The largest manifold piece of an oriented mesh, with a fan of triangles over each hole."""
    twin = twins(faces)
    torn = (twin == -2) | ((twin >= 0) & (faces.ravel() == faces.ravel()[twin]))
    if torn.any():
        faces = faces[~torn.reshape(-1, 3).any(axis=1)]
        twin = twins(faces)
    if len(faces) == 0:
        raise GeometryError("The mesh has no patch of ordinary surface: every edge joins over two triangles.")
    paired = np.flatnonzero(twin >= 0)
    piece = components(len(faces), paired // 3, twin[paired] // 3)
    keep = np.repeat(piece == np.bincount(piece, face_areas(points, faces)).argmax(), 3)

    # Each fan of corners becomes a vertex, which parts sheets that only touch.
    fan = components(faces.size, paired, next_half_edge(twin[paired]))[keep]
    _, first, corners = np.unique(fan, return_index=True, return_inverse=True)
    old, new_faces = faces.ravel()[keep][first], corners.reshape(-1, 3)
    tail, head = (ends[twin[keep] < 0] for ends in half_edges(new_faces))
    _, hole, sizes = np.unique(
        components(len(old), tail, head)[tail], return_inverse=True, return_counts=True
    )
    weights, rows = np.r_[np.ones(len(old)), 1 / sizes[hole]], np.r_[np.arange(len(old)), len(old) + hole]
    carrier = sp.csr_matrix((weights, (rows, np.r_[old, old[tail]])), (len(old) + len(sizes), len(points)))
    owner = np.full(len(points), -1)
    owner[old] = np.arange(len(old))
    return Closed(np.r_[new_faces, np.c_[head, tail, len(old) + hole]], carrier, owner)


def genus(faces: Ints) -> int:
    """The number of handles of a closed, connected mesh with no unused vertices."""
    return int(2 - (faces.max() + 1) + len(faces) // 2) // 2


def short_handle_loop(points: Floats, faces: Ints, other_way: bool = False) -> Ints:
    """The half-edges of a short loop round a handle, by tree and cotree (Erickson and Whittlesey 2005).

    The only handle of a mesh also has a loop the `other_way`, round its hole.
    """
    graph, twin = edge_graph(points, faces), twins(faces)
    tail, head = half_edges(faces)
    half_edge = sp.csr_matrix((np.arange(len(tail)), (tail, head)))
    edges = np.flatnonzero(tail < head)
    a, b, left, right = tail[edges], head[edges], edges // 3, twin[edges] // 3
    best, best_length, root = edges[:0], np.inf, 0
    for _ in range(LOOP_SEARCHES):
        distance, before = dijkstra(graph, indices=root, return_predecessors=True)
        free = (before[a] != b) & (before[b] != a)
        around = distance[a] + distance[b] + lengths(points[a] - points[b])
        dual = sp.csr_matrix((1 / around[free], (left[free], right[free])), (len(faces),) * 2)
        cotree = minimum_spanning_tree(dual)
        loops = []
        for edge in np.flatnonzero(free & (np.asarray((cotree + cotree.T)[left, right]).ravel() == 0)):
            out, back = path_to(before, a[edge]), path_to(before, b[edge])
            shared = len(set(out) & set(back))
            loops.append(
                (
                    around[edge] - 2 * distance[out[shared - 1]],
                    out[shared - 1 :] + back[: shared - 1 : -1],
                    edge,
                )
            )
        length, loop, edge = (max if other_way else min)(loops, key=lambda found: found[0])
        if length < best_length:
            best, best_length = np.asarray(half_edge[loop, np.roll(loop, -1)]).ravel(), length
            # From a root on the loop itself, the next search draws it tighter.
            root = int(a[edge])
    return best


def loop_to_cut(points: Floats, faces: Ints) -> tuple[Ints, bool]:
    """Round a handle at its narrowest. A body that is itself a ring has its hole spanned instead: True."""
    loops = [short_handle_loop(points, faces)]
    if genus(faces) == 1:
        loops.append(short_handle_loop(points, faces, other_way=True))
        tail, head = half_edges(faces)
        girth, hole = (lengths(points[tail[loop]] - points[head[loop]]).sum() for loop in loops)
        if girth * hole > RING_SHARE * face_areas(points, faces).sum():
            return loops[1], True
    return loops[0], False
