"""Fit the source's proxy to the target's, limb onto limb. The fit places sections and guides the maps."""

import numpy as np

from tasks.correspond.limb_warp import PosedProxy, first_turn, warp
from tasks.geometry.laplacian import ScreenedSolver, cotangent_weights, laplacian
from tasks.geometry.mesh import lengths, sum_by, vertex_areas, vertex_normals
from tasks.geometry.parallel import side_by_side
from tasks.geometry.registration import Pins, Shape, SurfaceFit, register
from tasks.geometry.rotations import nearest_rotation
from tasks.geometry.spline import Spline, reach_for
from tasks.model.arrays import Floats
from tasks.model.correspondence import Registration
from tasks.model.markers import PointPairs

ROUGH_STIFFNESS = np.geomspace(0.02, 0.001, 5)
STIFFNESS = np.geomspace(0.01, 0.0002, 11)
TURN_SCALE, SHAPE_SCALE = 0.03, 0.2
TRUST_DISTANCE = 0.008
MARKER_PULL = 0.05
STRAIGHTENINGS = 3


def rough_fit(source: PosedProxy, target: PosedProxy, marked: PointPairs) -> SurfaceFit:
    start = warp(source, target, first_turn(source, target, marked))
    return _register_pinned(source.shape(start), target.shape(), ROUGH_STIFFNESS, marked)


def fit_lookalikes(poses: list[tuple[PosedProxy, PosedProxy]], marked: PointPairs) -> Registration:
    """For bodies of one build, in whichever of these pairs of poses stretches least.

    They differ by bending alone, so the fit is repeated until it has lost its stretch. What error is left
    comes from the poses, and partly cancels in the mean.
    """

    def straightened(bodies: tuple[PosedProxy, PosedProxy]) -> SurfaceFit:
        fit = rough_fit(*bodies, marked)
        for _ in range(STRAIGHTENINGS):
            fit = _refit(*bodies, fit.points, ROUGH_STIFFNESS, marked)
        return fit

    fits = side_by_side(straightened, poses)
    source, target = poses[
        np.argmin([one.stretch(fit.points) for (one, _), fit in zip(poses, fits, strict=True)])
    ]
    images = [fit.forward.interpolate(target.faces, target.points) for fit in fits]
    return close_fit(source, target, np.mean(images, axis=0), marked)


def _refit(
    source: PosedProxy, target: PosedProxy, bent: Floats, stiffnesses: Floats, marked: PointPairs
) -> SurfaceFit:
    """The warp shears what it bends. Restoring the source's own shape round a stiff fit undoes that."""
    start = source.shape(_as_similar_as_possible(source, bent))
    return _register_pinned(start, target.shape(), stiffnesses, marked)


def close_fit(source: PosedProxy, target: PosedProxy, rough: Floats, marked: PointPairs) -> Registration:
    fit = _refit(source, target, rough, STIFFNESS, marked)
    gaps = lengths(fit.backward.interpolate(source.faces, fit.points) - target.points)
    normals = fit.backward.interpolate(source.faces, vertex_normals(fit.points, source.faces))
    facing = (normals * vertex_normals(target.points, target.faces)).sum(axis=1).clip(0)
    unlike = fit.backward.interpolate(source.faces, source.thinness) - target.thinness
    trust = facing * np.exp(-((unlike / 0.3) ** 2)) / (1 + (gaps / TRUST_DISTANCE) ** 4)
    return Registration(source.points, target.points, fit.points, fit.forward, fit.backward, trust)


def _register_pinned(moving: Shape, fixed: Shape, stiffnesses: Floats, marked: PointPairs) -> SurfaceFit:
    """The landmarks meet first, in place and in tags, so that the fit does not pull against them."""
    if not marked.size:
        return register(moving, fixed, stiffnesses)
    own, wanted = (np.c_[shape.points, shape.tags] for shape in (moving, fixed))
    misses = marked.target.interpolate(fixed.faces, wanted) - marked.source.interpolate(moving.faces, own)
    own = own + Spline(moving.points, moving.faces, marked.source, reach_for(misses[:, :3])).through(misses)
    corners = moving.faces[marked.source.face].ravel()
    pins = Pins(corners, own[corners, :3], MARKER_PULL * marked.source.bary.ravel())
    return register(moving._replace(points=own[:, :3], tags=own[:, 3:]), fixed, stiffnesses, pins)


def _as_similar_as_possible(body: PosedProxy, bent: Floats) -> Floats:
    """Points near `bent` with the body's own edges, smoothly turned and scaled (after Sorkine and Alexa)."""
    weights, areas = cotangent_weights(body.points, body.faces), vertex_areas(body.points, body.faces)
    links, solver, count = weights.tocoo(), ScreenedSolver(laplacian(weights)), len(bent)
    own, now = (points.take(links.row, 0) - points.take(links.col, 0) for points in (body.points, bent))
    moments = np.c_[(now[:, :, None] * own[:, None]).reshape(-1, 9), lengths(own) ** 2]
    moments = solver.solve(sum_by(links.row, links.data[:, None] * moments, count), areas, TURN_SCALE**2)
    turns = nearest_rotation(moments[:, :9].reshape(-1, 3, 3))
    turns *= ((turns.reshape(-1, 9) * moments[:, :9]).sum(axis=1) / moments[:, 9])[:, None, None]
    wanted = np.einsum("eij,ej->ei", turns[links.row] + turns[links.col], own) * (links.data[:, None] / 2)
    return solver.solve(
        SHAPE_SCALE**2 * sum_by(links.row, wanted, count) + areas[:, None] * bent, areas, SHAPE_SCALE**2
    )
