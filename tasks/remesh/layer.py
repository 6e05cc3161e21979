"""One input, whole, laid over the other. Here the `source` is whichever input that is."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.spatial import cKDTree

from tasks.geometry.mesh import face_centres, interpolated, lengths
from tasks.geometry.topology import unique_edges
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.correspondence import DigitPair
from tasks.model.markers import Landmarks
from tasks.model.proxy import Binding
from tasks.model.surface import SurfacePoints
from tasks.remesh.carrier import Carrier
from tasks.remesh.compatible_mesh import CompatibleMesh
from tasks.remesh.creases import follow_creases, hug
from tasks.remesh.fine_surface import FineSurface
from tasks.remesh.lift import lift_map
from tasks.remesh.pins import pinned, repinned
from tasks.remesh.refine import refine
from tasks.remesh.shells import ShellPair, on_partner, onto_marked_shells
from tasks.remesh.tuck import UNDER, UNDER_PIECES, sticking_out

# Of the vertices that may be added, the share that lifting may use, and lifting and refining together.
LIFTING, REFINING = 0.35, 0.6
FITTING = 0.6  # of those of a layer, the share that is not kept for hugging the target
ROUNDS = 8
# In sqrt(area): how far an edge may cut across the other body, and the range of lengths that are split.
SAG, SHORTEST, LONGEST = 0.004, 0.012, 0.045
MARKED = 0.02


class Layer(NamedTuple):
    mesh: CompatibleMesh  # on the whole target
    lying: Mask  # [M] what is to lie there: neither buried, nor a loose shell without a partner
    tucked: Mask  # [M] all else, and what would stick out
    marked: Mask  # [M] near a landmark
    on_carrier: SurfacePoints  # [N]
    direct: Mask  # [N] it heads for its place on the target's own surface, and not for the carrier


def fitted(
    carrier: Carrier,
    source: FineSurface,
    target: FineSurface,
    landmarks: Landmarks | None,
    digits: tuple[DigitPair, ...],
    spare: int,
) -> CompatibleMesh:
    """Relaxed and refined on the target's own surface, with up to `spare` more vertices."""
    count = len(source.points)
    mesh = lift_map(carrier, source, target, count + int(LIFTING * spare))
    mesh, held = pinned(mesh, source, target, landmarks, digits, count + spare)
    # Separate pieces would drift apart, since nothing joins them.
    held = np.arange(len(mesh.source)) if source.proxy.wrapped else held
    mesh = refine(mesh, source, target, held, count + int(REFINING * spare))
    return follow_creases(repinned(mesh, source, target, landmarks), source, target, count + spare)


def lay(
    carrier: Carrier,
    source: FineSurface,
    target: FineSurface,
    landmarks: Landmarks | None,
    digits: tuple[DigitPair, ...],
    shells: list[ShellPair],
    spare: int,
) -> Layer:
    """One surface slides on another. Pieces have no common surface, so they follow the carrier alone."""
    most, in_pieces = len(source.points) + spare, source.proxy.wrapped or target.proxy.wrapped
    if in_pieces:
        carried = _carried(carrier, source, target, len(source.points) + int(FITTING * spare))
        mesh, _ = pinned(carried, source, target, landmarks, digits, most)
        moved = lengths(mesh.target[: len(carried.target)] - carried.target) > SAG
        direct = np.r_[moved, np.ones(len(mesh.target) - len(moved), bool)] | (not target.proxy.wrapped)
    else:
        mesh = hug(
            fitted(carrier, source, target, landmarks, digits, int(FITTING * spare)), source, target, most
        )
        direct = np.ones(len(mesh.source), bool)
    lying, where = source.lying(mesh), target.on_whole(mesh.on_target)
    for pair in shells:
        own = np.isin(mesh.parent, pair.source)
        vertices, places = on_partner(pair, mesh.source, mesh.faces[own], target)
        where.face[vertices], where.bary[vertices] = places.face, places.bary
        direct[vertices] = lying[own] = True
    marked = np.zeros(len(lying), bool)
    if landmarks is not None and len(landmarks.source):
        vertices, places = onto_marked_shells(mesh, lying, source, target, landmarks)
        where.face[vertices], where.bary[vertices], direct[vertices] = places.face, places.bary, True
        marks = cKDTree(landmarks.source.interpolate(source.input_faces, source.points))
        marked = marks.query(face_centres(mesh.source, mesh.faces), distance_upper_bound=MARKED)[0] < MARKED
    mesh = mesh._replace(target=target.whole.at(where), on_target=where)
    tucked, depth = ~lying, UNDER_PIECES if in_pieces else UNDER
    tucked[lying] = sticking_out(mesh.faces[lying], where, target.whole, target.poses, depth)
    return Layer(mesh, lying, tucked, marked, _on_carrier(carrier, source, mesh), direct)


def on_itself(carrier: Carrier, body: FineSurface) -> Layer:
    count, rows = len(body.points), np.arange(len(body.faces))
    places = SurfacePoints.at_vertices(body.faces, count)[body.proxy.welded]
    mesh = CompatibleMesh(
        body.faces, rows, sp.identity(count, format="csr"), body.points, body.points, places
    )
    return Layer(
        mesh, rows >= 0, rows < 0, rows < 0, carrier.locate(body.proxy.anchors), np.ones(count, bool)
    )


def _carried(carrier: Carrier, source: FineSurface, target: FineSurface, most: int) -> CompatibleMesh:
    """Every point goes where the carrier takes the skin over it, so pieces that touch stay together."""
    mesh = lift_map(carrier, source, target, (len(source.points) + most) // 2)
    skin, heaviest = source.coarse.surface, _heaviest(mesh)
    bent = interpolated(carrier.bent, carrier.faces, _on_carrier(carrier, source, mesh))
    mesh = mesh._replace(target=bent)
    follows = source.proxy.binding != Binding.attachment.value
    rows = np.flatnonzero(follows[mesh.parent])

    def middles(edges: Ints) -> tuple[Floats, Floats]:
        """Their images, and how deep they are under the skin."""
        points = mesh.source[edges].mean(axis=1)
        over = skin.walk(source.proxy.anchors.face[heaviest[edges[:, 0]]], points)
        depths = ((skin.at(over) - points) * skin.normals[over.face]).sum(axis=1).clip(0)
        return interpolated(carrier.bent, carrier.faces, carrier.locate(over)), depths

    for rounds_left in range(ROUNDS, 0, -1):
        (edges, edge_of), errors = unique_edges(mesh.faces[rows]), np.zeros(len(mesh.faces))
        images, depths = middles(edges)
        sag = lengths(images - bent[edges].mean(axis=1))
        length = np.maximum(*(lengths(np.diff(shape[edges], axis=1)[:, 0]) for shape in (mesh.source, bent)))
        errors[rows] = np.maximum(sag / (SAG + depths), length / (LONGEST + 5 * depths))[edge_of].max(axis=1)
        room, count = (most - len(mesh.source)) // min(rounds_left, 3), len(mesh.source)
        splits = mesh.choose_splits(errors, np.c_[mesh.source, bent], room, SHORTEST)
        if len(splits.chosen) == 0:
            break
        ends, faulty = splits.ends, mesh.faces[errors > 1, 0]
        bent, heaviest = np.r_[bent, middles(ends)[0]], np.r_[heaviest, heaviest[ends[:, 0]]]
        mesh = mesh.split(splits, bent[count:], mesh.on_target[ends[:, 0]])
        rows = mesh.touching(np.r_[faulty, count : len(bent)])
        rows = rows[follows[mesh.parent[rows]]]
    placed = target.lift(carrier.images(_on_carrier(carrier, source, mesh)))
    return mesh._replace(target=target.fine.surface.at(placed), on_target=placed)


def _heaviest(mesh: CompatibleMesh) -> Ints:
    """For each vertex, the source's vertex that has the most say in it."""
    mix = mesh.mix
    order = np.lexsort((mix.data, np.repeat(np.arange(mix.shape[0]), np.diff(mix.indptr))))
    return mix.indices[order[mix.indptr[1:] - 1]].astype(np.int64)


def _on_carrier(carrier: Carrier, source: FineSurface, mesh: CompatibleMesh) -> SurfacePoints:
    count = len(source.points)
    added = _under(carrier, source, _heaviest(mesh)[count:], mesh.source[count:])
    return SurfacePoints.joined(carrier.locate(source.proxy.anchors), added)


def _under(carrier: Carrier, source: FineSurface, near: Ints, points: Floats) -> SurfacePoints:
    """The carrier under points of the source, which lie next to these of its vertices."""
    return carrier.locate(source.coarse.surface.walk(source.proxy.anchors.face[near], points))
