"""What no continuous map can carry: parts that one input has and the other has no place for.

They become separate pieces of the compatible mesh, which shrink to nothing or grow from it. So each end of
the morph is that input, whole.
"""

import numpy as np

from tasks.geometry.mesh import face_areas, face_centres, lengths, sum_by, vertex_areas
from tasks.geometry.nearest import Surface, nearest_rows
from tasks.geometry.topology import compact, components, half_edges, highest_in_each
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.surface import SurfacePoints
from tasks.remesh.compatible_mesh import CompatibleMesh
from tasks.remesh.fine_surface import FineSurface

# In sqrt(area). A scrap that grows by itself looks worse than a shallow crease that is skinned over.
FAR, FAR_IN_BULK = 0.01, 0.025
MOST_SCRAPS = 0.009  # of the area, unless they are as far out as that
SPANNING = 0.02
THIN = 0.3
MOST_PROBES = 8000


def without_place(mesh: CompatibleMesh, source: FineSurface, target: FineSurface) -> Mask:
    """Triangles of the mesh that lie over a hole of the target, or are buried in a source of many pieces."""
    surface, lying = target.fine.surface, source.lying(mesh)
    stray = source.proxy.body[mesh.parent] & ~lying
    rim = target.on_rim
    if target.proxy.wrapped or not (rim.any() or source.proxy.wrapped):
        return stray
    near_rim = rim[mesh.on_target.nearest_vertex(surface.faces)]
    by_rim = np.asarray(near_rim[mesh.faces].any(axis=1))
    rows = np.flatnonzero(lying & (by_rim | source.proxy.wrapped))
    centres = face_centres(mesh.target, mesh.faces[rows])
    below = surface.walk(mesh.on_target.face[mesh.faces[rows, 0]], centres)
    # A piece may span from one part of the target to another. One that only cuts a corner would leave a hole.
    allowed = np.where(by_rim[rows], 2 * target.fine.tolerance, SPANNING)
    stray[rows] = lengths(surface.at(below) - centres) > allowed
    return stray


def shrunken(
    faces: Ints, shape: Floats, where: SurfacePoints, surface: Surface, share: float
) -> SurfacePoints:
    """Each connected piece of a mesh on the surface, shrunk to this share of the triangle at its middle.

    `shape` is the mesh as it is before it shrinks.
    """
    points, piece = surface.at(where), components(len(where), *half_edges(faces))
    arms = points - _middles(points, piece)[piece]
    weights = vertex_areas(shape, faces) + 1e-30
    middles = sum_by(piece, weights[:, None] * points, piece.max() + 1) / np.bincount(piece, weights)[:, None]
    home = where.face[highest_in_each(piece, -lengths(points - middles[piece]))][piece]
    radius = np.zeros(piece.max() + 1)
    np.maximum.at(radius, piece, lengths(arms))
    scale = share * np.sqrt(face_areas(surface.points, surface.faces[home])) / (radius[piece] + 1e-30)
    return surface.walk(home, face_centres(surface.points, surface.faces[home]) + scale[:, None] * arms)


def unreached(points: Floats, faces: Ints, target: FineSurface, room: int) -> Mask:
    """Triangles of the target that this mesh leaves out: loose shells, fins, and whatever it missed.

    Of the last, the worst are taken for as long as there is `room` for their vertices.
    """
    left = target.proxy.loose.copy()
    mapped, gaps = Surface.of(points, faces), np.zeros(len(target.points))

    def measure(vertices: Ints) -> None:
        gaps[vertices] = lengths(mapped.at(mapped.nearest(target.points[vertices])) - target.points[vertices])

    measure(target.vertices[:: len(target.vertices) // MOST_PROBES + 1])
    if gaps.max() > FAR:
        measure(target.vertices)
        slight = (target.thinness > THIN) | target.on_rim | target.proxy.wrapped
        rows = np.flatnonzero((gaps[target.faces] > FAR / 3).any(axis=1))
        piece = components(len(gaps), *half_edges(target.faces[rows]))
        worst = np.zeros(len(gaps))
        np.maximum.at(worst, piece, gaps * (slight | (gaps > FAR_IN_BULK)))
        order = np.argsort(-worst, kind="stable")[: (worst > FAR).sum()]
        scraps = np.bincount(
            piece[target.faces[rows, 0]], face_areas(target.points, target.faces[rows]), len(gaps)
        )
        order = order[(np.cumsum(scraps[order]) < MOST_SCRAPS) | (worst[order] > FAR_IN_BULK)]
        sizes = np.bincount(
            piece[target.proxy.welded[np.unique(target.input_faces[rows])]], minlength=len(gaps)
        )
        taken = order[np.cumsum(sizes[order]) <= room - len(np.unique(target.input_faces[left]))]
        left[rows] |= np.isin(piece[target.faces[rows, 0]], taken)
    return left


def roots(points: Floats, faces: Ints, among: Floats) -> tuple[Ints, int]:
    """For each vertex that the faces use, the row of `among` nearest to its piece; and how many pieces."""
    own, used = compact(faces)
    piece, root = components(len(used), *half_edges(own)), np.zeros(len(points), np.int64)
    root[used] = nearest_rows(among, _middles(points[used], piece))[piece]
    return root, int(piece.max()) + 1


def _middles(points: Floats, piece: Ints) -> Floats:
    return sum_by(piece, points, piece.max() + 1) / np.bincount(piece)[:, None]
