"""One input, whole, laid over the other. Here the `source` is whichever input that is."""

from typing import NamedTuple

import numpy as np

from tasks.geometry.mesh import interpolated, lengths
from tasks.geometry.topology import unique_edges
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.correspondence import DigitPair
from tasks.model.markers import Landmarks
from tasks.model.surface import SurfacePoints
from tasks.remesh.carrier import Carrier
from tasks.remesh.compatible_mesh import CompatibleMesh
from tasks.remesh.creases import follow_creases
from tasks.remesh.fine_surface import FineSurface
from tasks.remesh.lift import lift_map
from tasks.remesh.pins import pinned, repinned
from tasks.remesh.refine import refine

# Of the vertices that may be added, the share that lifting may use, and lifting and refining together.
LIFTING, REFINING = 0.35, 0.6
ROUNDS = 8
# In sqrt(area): how far an edge may cut across the other body, and the range of lengths that are split.
SAG, SHORTEST, LONGEST = 0.002, 0.008, 0.045


class Layer(NamedTuple):
    mesh: CompatibleMesh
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
    spare: int,
) -> Layer:
    """One surface slides on another. Pieces have no common surface, so they follow the carrier alone."""
    if not (source.proxy.wrapped or target.proxy.wrapped):
        mesh = fitted(carrier, source, target, landmarks, digits, spare)
        return Layer(mesh, _on_carrier(carrier, source, mesh), np.ones(len(mesh.source), bool))
    most = len(source.points) + spare
    carried = _carried(carrier, source, target, most)
    mesh, _ = pinned(carried, source, target, landmarks, digits, most)
    direct, count = np.ones(len(mesh.source), bool), len(carried.source)
    if target.proxy.wrapped:
        direct[:count] = lengths(mesh.target[:count] - carried.target) > SAG
    return Layer(mesh, _on_carrier(carrier, source, mesh), direct)


def _carried(carrier: Carrier, source: FineSurface, target: FineSurface, most: int) -> CompatibleMesh:
    """Every point goes where the carrier takes the skin over it, so pieces that touch stay together."""
    mesh = lift_map(carrier, source, target, (len(source.points) + most) // 2)
    bent = interpolated(carrier.bent, carrier.faces, _on_carrier(carrier, source, mesh))
    for rounds_left in range(ROUNDS, 0, -1):
        rows, errors = np.flatnonzero(source.lying(mesh)), np.zeros(len(mesh.faces))
        edges, edge_of = unique_edges(mesh.faces[rows])
        middles = _under(carrier, source, _heaviest(mesh)[edges[:, 0]], mesh.source[edges].mean(axis=1))
        sag = lengths(interpolated(carrier.bent, carrier.faces, middles) - bent[edges].mean(axis=1))
        length = np.maximum(
            *(lengths(shape[edges[:, 0]] - shape[edges[:, 1]]) for shape in (mesh.source, bent))
        )
        errors[rows] = np.maximum(sag / (2 * SAG), length / LONGEST)[edge_of].max(axis=1)
        room = (most - len(mesh.source)) // min(rounds_left, 2)
        splits = mesh.choose_splits(errors, mesh.source, room, SHORTEST)
        if len(splits.chosen) == 0:
            break
        ends = splits.ends
        middles = _under(carrier, source, _heaviest(mesh)[ends[:, 0]], mesh.source[ends].mean(axis=1))
        bent = np.r_[bent, interpolated(carrier.bent, carrier.faces, middles)]
        mesh = mesh.split(splits, mesh.target[ends].mean(axis=1), mesh.on_target[ends[:, 0]])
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
