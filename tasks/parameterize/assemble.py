"""Put the finished sheet in the users' own numbering, with the loose shells of both inputs."""

import numpy as np

from tasks.geometry.mesh import sum_by
from tasks.geometry.nearest import nearest_rows
from tasks.geometry.topology import compact
from tasks.model.arrays import Ints
from tasks.model.surface import SurfaceMap, SurfacePoints
from tasks.parameterize.body import Body
from tasks.parameterize.sheet import Sheet


def assemble(sheet: Sheet, source: Body, target: Body) -> SurfaceMap:
    faces, on_source, origin = _unwelded(sheet, source)
    notes = [
        f"The {side} is in pieces, so it was rigged and mapped through a skin round them."
        for side, body in (("source", source), ("target", target))
        if body.proxy.wrapped
    ]
    lying = np.flatnonzero(np.bincount(faces[source.proxy.body[sheet.parent]].ravel()))

    loose = np.flatnonzero(~np.isin(source.proxy.shell, source.proxy.shell[source.vertices]))
    if count := _shell_count(source, loose):
        shell = source.proxy.shell[source.input_faces[on_source.face, 0]]
        roots = np.zeros(shell.max() + 1, np.int64)
        loose = np.intersect1d(loose, source.input_faces)
        roots[source.proxy.shell[loose]] = _roots(source, loose, source.vertices)
        origin = np.where(np.isin(shell, source.proxy.shell[loose]), roots[shell], origin)
        notes.append(f"The source's {count} loose shell{'s' * (count > 1)} will shrink to nothing.")
    on_target = target.on_input(sheet.on_target[origin])

    own = target.proxy.shell[target.input_faces[:, 0]]
    extra = target.proxy.wrapped | ~np.isin(own, target.proxy.shell[target.vertices])
    if not extra.any():
        return SurfaceMap(faces, on_source, on_target, sheet.parent, tuple(notes))
    shells, loose = compact(target.proxy.outward(target.input_faces)[extra])
    reached = sheet.on_target[origin[lying]].nearest_vertex(target.fine.surface.faces)
    seeds = lying[nearest_rows(target.points[reached], target.points[_roots(target, loose, target.vertices)])]
    count = _shell_count(target, loose)
    notes.append(f"The target's {count} loose shell{'s' * (count > 1)} will grow from nothing.")
    return SurfaceMap(
        np.r_[faces, len(on_source) + shells],
        SurfacePoints.joined(on_source, on_source[seeds]),
        SurfacePoints.joined(
            on_target, SurfacePoints.at_vertices(target.input_faces, len(target.points))[loose]
        ),
        np.r_[sheet.parent, np.full(len(shells), -1)],
        tuple(notes),
    )


def _shell_count(body: Body, vertices: Ints) -> int:
    return (
        len(np.intersect1d(body.proxy.shell[vertices], body.proxy.shell[body.input_faces[:, 0]]))
        if len(vertices)
        else 0
    )


def _roots(body: Body, loose: Ints, among: Ints) -> Ints:
    """For each loose vertex, the one of `among` that is nearest to the middle of its shell."""
    _, shell, sizes = np.unique(body.proxy.shell[loose], return_inverse=True, return_counts=True)
    return among[
        nearest_rows(body.points[among], sum_by(shell, body.points[loose], len(sizes)) / sizes[:, None])
    ][shell]


def _unwelded(sheet: Sheet, source: Body) -> tuple[Ints, SurfacePoints, Ints]:
    """Faces on the user's own vertices, with seams open again; each vertex's place, and its sheet vertex."""
    faces, count = source.input_faces, len(source.points)
    own, welded = source.proxy.outward(faces)[sheet.parent], source.faces[sheet.parent]
    which = (sheet.faces[:, :, None] == welded[:, None]).argmax(axis=2)
    corners = np.where(sheet.faces == welded, own, np.take_along_axis(own, which, axis=1))
    originals = SurfacePoints.at_vertices(faces, count)
    row, column = np.nonzero(sheet.faces >= count)
    if len(row) == 0:
        return corners, originals, source.proxy.welded
    vertex, parent = sheet.faces[row, column], sheet.parent[row]
    bary = np.asarray(sheet.mix[np.repeat(vertex, 3), source.proxy.welded[faces[parent]].ravel()]).reshape(
        -1, 3
    )
    support = np.sort(np.where(bary > 0, faces[parent], -1), axis=1)
    order = np.lexsort((support[:, 1], support[:, 2], vertex))
    fresh = np.diff(np.c_[vertex, support[:, 1:]][order], axis=0, prepend=-2).any(axis=1)
    corners[row[order], column[order]] = count + np.cumsum(fresh) - 1
    first = order[fresh]
    added = SurfacePoints(parent[first], bary[first] / bary[first].sum(axis=1, keepdims=True))
    return corners, SurfacePoints.joined(originals, added), np.r_[source.proxy.welded, vertex[first]]
