"""How well the compatible mesh lies on frame 0 of both inputs, estimated from a sample of its area."""

import numpy as np

from tasks.geometry.mesh import area_normals, diagonal, face_areas, face_centres, lengths
from tasks.geometry.nearest import Surface, nearest_rows
from tasks.geometry.parallel import side_by_side
from tasks.model.arrays import Floats, Ints
from tasks.model.surface import SurfaceMap, SurfacePoints

SAMPLES = 6000
NO_AREA = 1e-12  # of the whole surface
RETRIED = 0.03  # the share of the longest walks that are tried again from elsewhere


def spread(weights: Floats, count: int = SAMPLES) -> Ints:
    """Indices drawn in proportion to their weights, at even steps, which is less noisy than at random."""
    total = np.cumsum(weights)
    return np.searchsorted(total, (np.arange(count) + 0.5) / count * total[-1])


def anisotropy(before: Floats, after: Floats, faces: Ints) -> Floats:
    """Each triangle's largest stretch over its smallest. 1 means that its angles are kept."""

    def metric(points: Floats) -> tuple[Floats, Floats, Floats]:
        one, other = (points.take(faces[:, k], 0) - points.take(faces[:, 0], 0) for k in (1, 2))
        e, f, g = (np.einsum("mk,mk->m", *pair) for pair in ((one, one), (one, other), (other, other)))
        root = np.sqrt(np.maximum(e * g - f * f, 1e-24 * (e + g) ** 2)) + 1e-300
        return e / root, f / root, g / root

    (e, f, g), (e2, f2, g2) = metric(np.asarray(before, float)), metric(np.asarray(after, float))
    half_trace = np.maximum((e * g2 + g * e2) / 2 - f * f2, 1)
    return half_trace + np.sqrt(half_trace**2 - 1)


def settle(surface: Surface, start: Ints, queries: Floats) -> tuple[SurfacePoints, Floats]:
    """The nearest points and their distances. Walks can stop in a fold, so the worst get a second start."""
    found = surface.walk(start, queries)
    gaps = lengths(surface.at(found) - queries)
    worst = np.argsort(-gaps)[: int(RETRIED * len(gaps)) + 1]
    step = len(surface.faces) // (2 * SAMPLES) + 1
    others = step * nearest_rows(face_centres(surface.points, surface.faces[::step]), queries[worst])
    again = surface.walk(others, queries[worst])
    retried = lengths(surface.at(again) - queries[worst])
    better = retried < gaps[worst]
    found.face[worst[better]], found.bary[worst[better]] = again.face[better], again.bary[better]
    gaps[worst[better]] = retried[better]
    return found, gaps


def onto_map(laid: Surface, placed: SurfacePoints, faces: Ints, queries: Floats) -> Ints:
    """For points on these triangles of an input, triangles of the compatible mesh to walk from."""
    used = np.flatnonzero(np.diff(laid.starts))
    guest = np.full(max(placed.face.max(), faces.max()) + 1, -1)
    guest[placed.face[used]] = used
    vertex = guest[faces]
    if (bare := vertex < 0).any():
        vertex[bare] = used[nearest_rows(laid.points[used], queries[bare])]
    return laid.face_at(vertex)


def _scatter(points: Floats, faces: Ints, areas: Floats) -> tuple[Ints, Floats]:
    bary = np.random.default_rng(0).dirichlet([1, 1, 1], SAMPLES)
    where = SurfacePoints(spread(areas), bary)
    return where.face, where.interpolate(faces, points)


def _gaps(laid: Surface, areas: Floats, real: Surface, placed: SurfacePoints) -> Floats:
    """The 99th percentile and the maximum of the two-sided distance, in % of the diagonal."""
    face, queries = _scatter(laid.points, laid.faces, areas)
    outward = settle(real, placed.face[laid.faces[face, 0]], queries)[1]
    face, queries = _scatter(real.points, real.faces, face_areas(real.points, real.faces))
    inward = settle(laid, onto_map(laid, placed, face, queries), queries)[1]
    size = diagonal(real.points[np.diff(real.starts) > 0])
    return 100 * np.percentile([outward, inward], [99, 100], axis=1).max(axis=1) / size


def map_figures(
    source: tuple[Floats, Ints], target: tuple[Floats, Ints], surface_map: SurfaceMap, inward: Ints
) -> dict[str, float]:
    """`source` and `target` are points and faces. `inward` marks the target's faces that are wound inward."""
    real, faces = (Surface.of(*source), Surface.of(*target)), surface_map.faces
    placed = surface_map.on_source, surface_map.on_target
    on_source = Surface.of(real[0].at(placed[0]), faces)
    on_target = on_source.moved(real[1].at(placed[1]))
    shares = [face_areas(side.points, faces) for side in (on_source, on_target)]
    shares = [areas / areas.sum() for areas in shares]
    weights, solid = (shares[0] + shares[1]) / 2, np.minimum(*shares) > NO_AREA

    sample = faces[spread(weights * solid, 2 * SAMPLES)]
    under = settle(real[1], placed[1].face[sample[:, 0]], face_centres(on_target.points, sample))[0].face
    facing = np.einsum("mk,mk->m", area_normals(on_target.points, sample), real[1].normals[under])
    flipped = np.where(inward[under], -facing, facing) <= 0
    stretch = np.percentile(anisotropy(on_source.points, on_target.points, sample), [50, 95])
    source_gap, target_gap = side_by_side(_gaps, (on_source, on_target), shares, real, placed)
    figures = {
        "source_gap_p99": source_gap[0],
        "target_gap_p99": target_gap[0],
        "target_gap_max": target_gap[1],
        "flipped": 100 * flipped.mean() * weights[solid].sum(),
        "vanished": 100 * weights[~solid].sum(),
        "anisotropy_median": stretch[0],
        "anisotropy_p95": stretch[1],
    }
    return {name: float(value) for name, value in figures.items()}
