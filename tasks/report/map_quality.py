"""How well the compatible mesh lies on frame 0 of both inputs, estimated from a sample of its area."""

import numpy as np

from tasks.geometry.mesh import area_normals, face_areas, face_centres
from tasks.geometry.nearest import Surface
from tasks.model.arrays import Floats, Ints
from tasks.model.report import Advice, Measured
from tasks.model.surface import SurfaceMap, SurfacePoints
from tasks.report.rays import INSTALL, NearestPoints, NoOpen3DError

SAMPLES = 6000
NO_AREA = 1e-12  # of the whole surface
NEED_OPEN3D = "source_gap_p99", "target_gap_p99", "target_gap_max", "flipped"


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


def _scatter(surface: Surface) -> Floats:
    bary = np.random.default_rng(0).dirichlet([1, 1, 1], SAMPLES)
    return surface.at(SurfacePoints(spread(face_areas(surface.points, surface.faces)), bary))


def _gaps(laid: Surface, real: NearestPoints) -> Floats:
    """The 99th percentile and the maximum of the two-sided distance, in % of the diagonal."""
    gaps = [real.to(_scatter(laid))[1], NearestPoints(laid).to(_scatter(real.surface))[1]]
    return 100 * np.percentile(gaps, [99, 100], axis=1).max(axis=1) / real.size


def map_figures(
    source: tuple[Floats, Ints], target: tuple[Floats, Ints], surface_map: SurfaceMap, inward: Ints
) -> Measured:
    """`source` and `target` are points and faces. `inward` marks the target's faces that are wound inward."""
    real, faces = (Surface.of(*source), Surface.of(*target)), surface_map.faces
    on_source = Surface.of(real[0].at(surface_map.on_source), faces)
    on_target = on_source.moved(real[1].at(surface_map.on_target))
    shares = [face_areas(side.points, faces) for side in (on_source, on_target)]
    shares = [areas / areas.sum() for areas in shares]
    weights, solid = (shares[0] + shares[1]) / 2, np.minimum(*shares) > NO_AREA
    sample = faces[spread(weights * solid, 2 * SAMPLES)]
    stretch = np.percentile(anisotropy(on_source.points, on_target.points, sample), [50, 95]).tolist()
    figures = {
        "vanished": 100 * float(weights[~solid].sum()),
        "anisotropy_median": stretch[0],
        "anisotropy_p95": stretch[1],
    }
    try:
        near_source, near_target = map(NearestPoints, real)
    except NoOpen3DError as error:
        text = f"Open3D does not load ({error.__cause__}), so these are missing: {', '.join(NEED_OPEN3D)}."
        return Measured(figures, Advice(text, INSTALL))
    under = near_target.to(face_centres(on_target.points, sample))[0].face
    facing = np.einsum("mk,mk->m", area_normals(on_target.points, sample), real[1].normals[under])
    flipped = 100 * (np.where(inward[under], -facing, facing) <= 0).mean() * weights[solid].sum()
    exact = _gaps(on_source, near_source)[0], *_gaps(on_target, near_target), flipped
    return Measured(dict(zip(NEED_OPEN3D, map(float, exact), strict=True)) | figures)
