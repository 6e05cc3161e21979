"""Patent step 2-4: the compatible mesh, with every vertex located on both of the user's meshes."""

import numpy as np

from tasks.geometry.mesh import diagonal
from tasks.model.arrays import Ints
from tasks.model.markers import Ties
from tasks.model.plan import Guide
from tasks.model.proxy import Proxy
from tasks.model.segmentation import Segmentation
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap, SurfacePoints
from tasks.parameterize.drape import Body, sample_map, settle
from tasks.parameterize.merge import sew, smooth_seams
from tasks.parameterize.segment_map import SegmentMap
from tasks.parameterize.settings import ParameterizeSettings
from tasks.parameterize.sheet import Sheet, joined


def identity_map(mesh: MeshSequence, proxy: Proxy) -> SurfaceMap:
    corners = SurfacePoints.at_vertices(mesh.faces, mesh.vertices.shape[1])
    note = "Both clips have the same mesh, so each vertex maps to itself."
    return SurfaceMap(proxy.outward(mesh.faces), corners, corners, np.arange(len(mesh.faces)), (note,))


def compatible_mesh(
    sequences: tuple[MeshSequence, ...],
    proxies: tuple[Proxy, ...],
    rest: tuple[int, int],
    guide: Guide,
    segmentation: Segmentation,
    maps: tuple[SegmentMap, ...],
    ties: Ties | None,
    settings: ParameterizeSettings,
) -> SurfaceMap:
    if ties is not None and ties.same_mesh:
        return identity_map(sequences[0], proxies[0])
    source, target = (
        Body(s.vertices[frame], s.faces, proxy)
        for s, proxy, frame in zip(sequences, proxies, rest, strict=True)
    )
    pinned = np.arange(0) if ties is None else ties.proxy_vertices[:, 0]
    coarse = smooth_seams(
        sew(segmentation, maps, target.coarse), target.coarse, guide, proxies[0].faces, pinned
    )
    tolerance = settings.tolerance / 100 * diagonal(target.points[target.vertices])
    most = (
        len(source.points) if not settings.refine else int(1.9 * (len(source.points) + len(target.vertices)))
    )
    sheet = sample_map(coarse, source, target, tolerance, most)
    sheet = settle(sheet, proxies[0].body, target, np.zeros(0, bool), tolerance, most)
    return _in_input_numbering(sheet, sequences[0].faces, source, target)


def _in_input_numbering(sheet: Sheet, faces: Ints, source: Body, target: Body) -> SurfaceMap:
    """Undo the welding: each corner goes back to the user's own vertices, and seams open again."""
    count, own = len(source.points), source.proxy.outward(faces)[sheet.parent]
    welded = source.all_faces[sheet.parent]
    corners = np.take_along_axis(own, (sheet.faces[:, :, None] == welded[:, None]).argmax(axis=2), axis=1)
    corners[(sheet.faces == welded).all(axis=1)] = own[(sheet.faces == welded).all(axis=1)]
    row, column = np.nonzero(sheet.faces >= count)
    vertex, parent = sheet.faces[row, column], sheet.parent[row]
    bary = np.zeros((len(row), 3))
    if len(row):
        bary = np.asarray(
            sheet.mix[np.repeat(vertex, 3), source.proxy.welded[faces[parent]].ravel()]
        ).reshape(-1, 3)
    support = np.sort(np.where(bary > 0, faces[parent], -1), axis=1)
    keys = np.ravel_multi_index(
        (vertex, support[:, 2], support[:, 1] + 1), (len(sheet.source), count, count + 1)
    )
    _, first, copy = np.unique(keys, return_index=True, return_inverse=True)
    corners[row, column] = count + copy
    added = SurfacePoints(parent[first], bary[first] / bary[first].sum(axis=1, keepdims=True))
    images = sheet.on_target[np.r_[source.proxy.welded, vertex[first]]]
    face = target.face_numbers[images.face]
    on_target = SurfacePoints(
        face, np.where(target.proxy.inward[face, None], images.bary[:, [0, 2, 1]], images.bary)
    )
    return SurfaceMap(
        corners, joined(SurfacePoints.at_vertices(faces, count), added), on_target, sheet.parent
    )
