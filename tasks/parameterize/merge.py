"""Patent step 2-4, on the proxies: sew the segments' maps together, and smooth over their seams."""

from typing import TypeAlias

import numpy as np

from tasks.geometry.mesh import lengths, vertex_areas, vertex_normals
from tasks.geometry.nearest import Surface
from tasks.geometry.relax import relax
from tasks.geometry.substrate import COARSE_TOLERANCE, FACING_REACH, Substrate
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.correspondence import Registration
from tasks.model.markers import PointPairs
from tasks.model.segmentation import Segmentation
from tasks.model.surface import CoarseMap, SurfacePoints
from tasks.parameterize.draft import Draft
from tasks.parameterize.landmarks import through_landmarks

ALTERNATIONS = 4
SWEEPS = 8
LOPSIDED = 3.0
REGISTRATION_PULL, RELEASE = 200_000.0, 0.003
AGREEMENT = 0.02  # how near a round trip through the registration must return
SYMMETRY_PULL, MOST_ASYMMETRY = 200_000.0, 0.03
MARKER_PULL = 1e5


Mirrors: TypeAlias = tuple[SurfacePoints | None, SurfacePoints | None]


def merge(
    segmentation: Segmentation,
    drafts: list[Draft],
    registration: Registration,
    anatomies: tuple[Anatomy, ...],
    marked: PointPairs,
    registration_weight: float,
) -> CoarseMap:
    """The map joins the `marked` points of the proxies."""
    source, target = (
        Substrate.of(Surface.of(points, anatomy.proxy.faces), COARSE_TOLERANCE)
        for points, anatomy in zip((registration.source, registration.target), anatomies, strict=True)
    )
    coarse = _relax_toward_registration(
        _sew(segmentation, drafts, source, target),
        (source, target),
        registration,
        registration_weight * REGISTRATION_PULL,
        marked,
        (anatomies[0].mirror, anatomies[1].mirror),
    )
    return through_landmarks(coarse, (source, target), marked) if marked.size else coarse


def _sew(segmentation: Segmentation, drafts: list[Draft], source: Substrate, target: Substrate) -> CoarseMap:
    count = 1 + max(segment.vertices.max() for segment in segmentation.segments)
    numbers = []
    for segment, draft in zip(segmentation.segments, drafts, strict=True):
        added = len(draft.source) - len(segment.vertices)
        numbers.append(np.r_[segment.vertices, count + np.arange(added)])
        count += added
    faces = np.concatenate([own[draft.faces] for own, draft in zip(numbers, drafts, strict=True)])
    first = np.unique(np.concatenate(numbers), return_index=True)[1]
    whole = Draft(faces, *(np.concatenate(field)[first] for field in list(zip(*drafts, strict=True))[1:]))
    on_source = source.surface.walk(whole.source_face, whole.source)
    return CoarseMap(
        faces,
        on_source,
        target.surface.walk(whole.target_face, whole.target),
        (source.surface.points, target.surface.points),
    )


def _relax_toward_registration(
    coarse: CoarseMap,
    substrates: tuple[Substrate, Substrate],
    registration: Registration,
    strength: float,
    marked: PointPairs,
    mirrors: Mirrors,
) -> CoarseMap:
    """Relax the whole map, leaning on the registration wherever its two directions agree.

    The mesh slides on each surface in turn. Where it is much larger on one, as on a tusk, it is held there
    and spreads out on the other.
    """
    (faces, on_source, on_target, _), (source_substrate, target_substrate) = coarse, substrates
    source, target = source_substrate.surface, target_substrate.surface
    count, origins = len(registration.source), source.at(on_source)
    pull, anchors = np.zeros(len(origins)), target.at(on_target)
    anchors[:count] = target.at(registration.forward)
    pull[:count] = (
        strength
        * vertex_areas(registration.source, source.faces)
        * _agreement(registration, source.faces, target.faces)
    )
    pull[marked.source.nearest_vertex(source.faces)] = MARKER_PULL
    for _ in range(ALTERNATIONS):
        shape = target.at(on_target)
        pull[_near_folds(target_substrate, on_target, faces) & (pull < MARKER_PULL)] *= RELEASE
        growth = vertex_areas(shape, faces) / (vertex_areas(source.at(on_source), faces) + 1e-30)
        on_source = relax(
            shape,
            faces,
            source_substrate,
            on_source,
            SWEEPS,
            np.where(growth < 1 / LOPSIDED, np.inf, pull),
            origins,
        )
        on_target = relax(
            source.at(on_source),
            faces,
            target_substrate,
            on_target,
            SWEEPS,
            np.where(growth > LOPSIDED, np.inf, pull),
            anchors,
        )
    coarse = coarse._replace(on_source=on_source, on_target=on_target)
    if mirrors[0] is None or mirrors[1] is None:
        return coarse
    return coarse._replace(
        on_target=_symmetrized(coarse, substrates, (source.at(mirrors[0]), target.at(mirrors[1])))
    )


def _near_folds(substrate: Substrate, where: SurfacePoints, faces: Ints) -> Mask:
    """Within two edges of a triangle that has turned over. There the registration must let go."""
    marked = np.flatnonzero(substrate.fit_of(where, faces).facing <= 0)
    for _ in range(2):
        near = np.bincount(faces[marked].ravel(), minlength=len(where)) > 0
        marked = np.flatnonzero(near[faces].any(axis=1))
    return near


def _symmetrized(
    coarse: CoarseMap, substrates: tuple[Substrate, Substrate], mirrored: tuple[Floats, Floats]
) -> SurfacePoints:
    """The map averaged with its own mirror image, given each proxy's vertices mirrored."""
    (faces, on_source, on_target, _), (source, target) = coarse, substrates
    shape, images = source.surface.at(on_source), target.surface.at(on_target)
    facing = vertex_normals(mirrored[0], source.surface.faces[:, ::-1])
    places, normals = (on_source.interpolate(source.surface.faces, v) for v in (mirrored[0], facing))
    twins = Surface.of(shape, faces).nearest(places, normals, FACING_REACH)
    goals = twins.interpolate(faces, on_target.interpolate(target.surface.faces, mirrored[1]))
    # The two planes may not be each other's, as on a bar, which has many.
    if np.median(lengths(goals - images)) > MOST_ASYMMETRY:
        return on_target
    return relax(
        shape,
        faces,
        target,
        on_target,
        SWEEPS,
        SYMMETRY_PULL * vertex_areas(shape, faces),
        (images + goals) / 2,
    )


def _agreement(registration: Registration, source_faces: Ints, target_faces: Ints) -> Floats:
    returned = registration.forward.interpolate(
        target_faces, registration.backward.interpolate(source_faces, registration.source)
    )
    trust = registration.forward.interpolate(target_faces, registration.trust)
    return trust * np.exp(-((returned - registration.source) ** 2).sum(axis=1) / AGREEMENT**2)
