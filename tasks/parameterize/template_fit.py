"""Patent step 2-3, class 2: deform the source's piece by its cage, then fit it as a least-squares mesh."""

import numpy as np

from tasks.geometry.laplacian import averaging, cotangent_weights
from tasks.geometry.mesh import lengths, vertex_normals
from tasks.geometry.nearest import Surface
from tasks.model.arrays import Floats, Ints
from tasks.model.segmentation import Segment
from tasks.parameterize.draft import Draft

FIT_WEIGHTS = (0.3, 1.0, 3.0)
FACING_REACH = 0.03
CAGE_FALLOFF = 4


def section_map(segment: Segment, target: Surface) -> tuple[Ints, Floats, Ints]:
    """The source piece's border, its image by split points and arc length, and the triangles there."""
    images, faces = [], []
    for turns, loop, goal_turns in zip(
        segment.source.turns, segment.target.borders, segment.target.turns, strict=True
    ):
        images.append(
            np.stack([np.interp(turns, goal_turns, axis, period=4) for axis in target.points[loop].T], axis=1)
        )
        faces.append(target.face_at(loop[np.searchsorted(goal_turns, turns, side="right") - 1]))
    return np.concatenate(segment.source.borders), np.concatenate(images), np.concatenate(faces)


def deform_by_cage(points: Floats, cage: Floats, moved: Floats) -> Floats:
    """Each point by the affine map that best takes the cage vertices near it to their new places."""
    spread = lengths(cage - cage.mean(axis=0)).mean() + 1e-12
    weights = (lengths(points[:, None] - cage) / spread + 0.02) ** -CAGE_FALLOFF
    weights /= weights.sum(axis=1, keepdims=True)
    mean = weights @ cage
    arms = cage - mean[:, None]
    scatter = np.einsum("nc,nci,ncj->nij", weights, arms, arms) + 0.05 * spread**2 * np.eye(3)
    slope = np.linalg.solve(scatter, (points - mean)[..., None])
    return points + (weights * (1 + (arms @ slope)[..., 0])) @ (moved - cage)


def fit_template(segment: Segment, target: Surface) -> Draft:
    """Minimise ‖LV‖² + Σ w ‖v - nearest‖² for rising w (Sorkine and Cohen-Or 2004), then project.

    The segment's cage is the rings of its sections. It takes the piece from its registered place to where
    the section map holds its border.
    """
    piece = segment.source
    rim, rim_images, rim_faces = section_map(segment, target)
    points = deform_by_cage(segment.registered, segment.registered[rim], rim_images)
    points[rim] = rim_images
    free = np.setdiff1d(np.arange(len(points)), rim)
    umbrella = (np.eye(len(points)) - averaging(cotangent_weights(points, piece.faces)).toarray())[free]
    smoothness, held = (
        umbrella[:, free].T @ umbrella[:, free],
        umbrella[:, free].T @ (umbrella[:, rim] @ rim_images),
    )
    where = target.nearest(points, vertex_normals(points, piece.faces), FACING_REACH)
    for weight in FIT_WEIGHTS:
        points[free] = np.linalg.solve(
            smoothness + weight * np.eye(len(free)), weight * target.at(where)[free] - held
        )
        where = target.walk(where.face, points, vertex_normals(points, piece.faces), FACING_REACH)
    points[free] = target.at(where)[free]
    where.face[rim] = rim_faces
    own = Surface.of(piece.points, piece.faces).face_at(np.arange(len(points)))
    return Draft(piece.faces, piece.points, points, own, where.face)
