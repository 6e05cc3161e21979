"""Put the finished mesh in the users' own numbering, with the unmatched parts of both inputs."""

import numpy as np

from tasks.geometry.topology import compact
from tasks.model.arrays import Ints
from tasks.model.surface import SurfaceMap, SurfacePoints
from tasks.remesh.compatible_mesh import CompatibleMesh
from tasks.remesh.fine_surface import FineSurface
from tasks.remesh.unmatched import roots, shrunken, unreached, without_place

REMNANT = 0.1  # of a target triangle: what is left of the skin over a hole


def assemble(mesh: CompatibleMesh, source: FineSurface, target: FineSurface, may_add: bool) -> SurfaceMap:
    """Unless it `may_add`, the result has exactly the source's vertices."""
    faces, on_source, origin = unwelded(mesh, source)
    stray = without_place(mesh, source, target) & may_add
    lying = mesh.faces[source.proxy.body[mesh.parent] & ~stray]
    held = np.flatnonzero(np.bincount(lying.ravel()))
    notes = []

    loose = source.proxy.loose[mesh.parent] & ~np.isin(source.faces[mesh.parent, 0], source.vertices)
    if loose.any():
        root, count = roots(source.seated(mesh.source), mesh.faces[loose], mesh.source[held])
        origin[faces[loose]] = held[root[mesh.faces[loose]]]
        notes.append(f"{_parts(count)} of the source will shrink to nothing: loose shells have no partner.")
    images = mesh.on_target[origin]
    if stray.any():
        own, copied = compact(faces[stray])
        faces[stray] = len(on_source) + own
        on_source = SurfacePoints.joined(on_source, on_source[copied])
        images = SurfacePoints.joined(
            images,
            shrunken(
                own,
                mesh.source[origin[copied]],
                images[copied],
                target.fine.surface,
                0 if source.proxy.wrapped else REMNANT,
            ),
        )
        notes.append(
            "Parts of the source that are buried, or lie over a hole of the target, will shrink away."
        )
    on_target, parents = target.on_input(target.on_whole(images)), mesh.parent
    target_parents = np.full(len(parents), -1)

    left = unreached(
        mesh.target, lying, target, 2 * (len(source.points) + len(target.points)) - len(on_source)
    )
    if left.any():
        root, count = roots(target.seated(target.points), target.faces[left], mesh.target[held])
        outcome = "grow from nothing" if may_add else "be left out, since parameterize.refine is false"
        notes.append(f"{_parts(count)} of the target (shells, fins or cavities) will {outcome}.")
    if left.any() and may_add:
        own, added = compact(target.proxy.outward(target.input_faces)[left])
        copy = np.zeros(len(mesh.source), np.int64)
        copy[origin[::-1]] = np.arange(len(origin))[::-1]
        copy[source.vertices] = source.vertices
        faces, parents = np.r_[faces, len(on_source) + own], np.r_[parents, np.full(len(own), -1)]
        target_parents = np.r_[target_parents, np.flatnonzero(left)]
        seeds = held[root[target.proxy.welded[added]]]
        on_source = SurfacePoints.joined(on_source, on_source[copy[seeds]])
        corners = SurfacePoints.at_vertices(target.input_faces, len(target.points))
        on_target = SurfacePoints.joined(on_target, corners[added])
    return SurfaceMap(faces, on_source, on_target, parents, target_parents, tuple(notes))


def _parts(count: int) -> str:
    return "One part" if count == 1 else f"{count} parts"


def unwelded(mesh: CompatibleMesh, source: FineSurface) -> tuple[Ints, SurfacePoints, Ints]:
    """Faces on the user's own vertices, with seams open again; each vertex's place, and its mesh vertex."""
    faces, count = source.input_faces, len(source.points)
    own, welded = source.proxy.outward(faces)[mesh.parent], source.faces[mesh.parent]
    which = (mesh.faces[:, :, None] == welded[:, None]).argmax(axis=2)
    corners = np.where(mesh.faces == welded, own, np.take_along_axis(own, which, axis=1))
    originals = SurfacePoints.at_vertices(faces, count)
    row, column = np.nonzero(mesh.faces >= count)
    if len(row) == 0:
        return corners, originals, source.proxy.welded.copy()
    vertex, parent = mesh.faces[row, column], mesh.parent[row]
    bary = np.asarray(mesh.mix[np.repeat(vertex, 3), source.proxy.welded[faces[parent]].ravel()]).reshape(
        -1, 3
    )
    support = np.sort(np.where(bary > 0, faces[parent], -1), axis=1)
    order = np.lexsort((support[:, 1], support[:, 2], vertex))
    fresh = np.diff(np.c_[vertex, support[:, 1:]][order], axis=0, prepend=-2).any(axis=1)
    corners[row[order], column[order]] = count + np.cumsum(fresh) - 1
    first = order[fresh]
    added = SurfacePoints(parent[first], bary[first] / bary[first].sum(axis=1, keepdims=True))
    return corners, SurfacePoints.joined(originals, added), np.r_[source.proxy.welded, vertex[first]]
