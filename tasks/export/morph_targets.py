"""Frames as weighted sums of morph targets, which is how glTF animates vertices.

An ordinary clip gets one target a frame, which is exact and plays in every viewer. A long or heavy clip
shares a smaller set of targets between its frames, and never has more than viewers play.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tasks.geometry.mesh import diagonal, lengths
from tasks.model.arrays import Floats, Ints

MOST_TARGETS = 199  # and one for a fade; three.js drops meshes that have many more
MOST_PLAIN_BYTES = 64e6
POSITION_TOLERANCE = 5e-5  # of the diagonal, for every vertex
NORMAL_TOLERANCE = 0.02  # radians, root mean square in every frame
BLOCK_BYTES = 64e6
TRIAL_VERTICES, SAMPLED_VERTICES = 1000, 3000


@dataclass(frozen=True)
class MorphTargets:
    weights: Floats  # [T, K]
    positions: Callable[[int], Floats]  # target k, as offsets [n, 3] from the base
    normals: Callable[[int], Floats]
    error: float | None = None  # of the diagonal, at the worst vertex, if frames share targets


def morph_targets(
    points: Floats,
    directions: Floats,
    frames: Ints,
    points_at: Callable[[int], Floats],
    normals_at: Callable[[int], Floats],
    may_share: bool = True,
) -> MorphTargets:
    """From a base with these `points` and normals to these `frames`. The first weights are the base's."""

    def positions(target: int) -> Floats:
        return points_at(frames[target]) - points

    def normals(target: int) -> Floats:
        return normals_at(frames[target]) - directions

    count, size = len(frames), diagonal(points) or 1.0
    if may_share and (count > MOST_TARGETS or 2 * count * points.nbytes > MOST_PLAIN_BYTES):
        # If even a few of the vertices cannot share targets, the whole mesh need not be tried.
        few = [positions(k)[:: len(points) // TRIAL_VERTICES + 1].copy() for k in range(count)]
        worth_trying = _share(count, few.__getitem__, lambda _: np.zeros_like(few[0]), size)
        if worth_trying and (shared := _share(count, positions, normals, size)):
            return shared
        if count > MOST_TARGETS:
            return _principal(count, positions, normals, size)
    return MorphTargets(np.eye(count + 1, count, -1, np.float32), positions, normals)


def _share(
    count: int, positions: Callable[[int], Floats], normals: Callable[[int], Floats], size: float
) -> MorphTargets | None:
    """Pivoted Gram-Schmidt in one pass over the frames. None if it would need too many targets."""
    width, most = positions(0).size, MOST_TARGETS - 1 if count > MOST_TARGETS else count // 2
    # In these units, a frame is good enough when both of its errors are under 1.
    position_unit = np.float32(POSITION_TOLERANCE * size / np.sqrt(3))
    normal_unit = np.float32(NORMAL_TOLERANCE / np.sqrt(3))
    basis, found = np.empty((most, 2 * width), np.float32), 0  # rows take memory only once written
    weights = np.zeros((count + 1, most), np.float32)
    blocks = int(np.ceil(count / np.clip(BLOCK_BYTES // (8 * width), 1, 32)))
    # Each block spreads over the whole clip, so the first few find most of the targets.
    for block in np.random.default_rng(0).permutation(blocks):
        chosen = np.arange(block, count, blocks)
        rest = np.empty((len(chosen), 2 * width), np.float32)
        for row, target in zip(rest, chosen, strict=True):
            np.divide(positions(target).ravel(), position_unit, out=row[:width])
            np.divide(normals(target).ravel(), normal_unit, out=row[width:])
        known = 0
        while True:
            if found > known:
                gain = rest @ basis[known:found].T
                rest -= gain @ basis[known:found]
                weights[chosen + 1, known:found], known = gain, found
            moved, turned = rest[:, :width], rest[:, width:]
            turn = np.sqrt(np.einsum("ij,ij->i", turned, turned) / width)
            error = np.max([moved.max(axis=1), -moved.min(axis=1), turn], axis=0)
            if error.max() <= 1:
                break
            if found == most:
                return None
            worst = rest[error.argmax()]
            worst = worst - (basis[:found] @ worst) @ basis[:found]  # rounding leaves a trace of earlier rows
            basis[found] = worst / np.sqrt(np.einsum("i,i", worst, worst, dtype=float))
            found += 1
    return _with_unit_weights(
        weights[:, :found], basis[:found], position_unit, normal_unit, POSITION_TOLERANCE
    )


def _principal(
    count: int, positions: Callable[[int], Floats], normals: Callable[[int], Floats], size: float
) -> MorphTargets:
    """As many targets as may be: the principal components in time of a sample of the coordinates."""
    width = positions(0).size
    some = np.random.default_rng(0).permutation(width)[: 3 * SAMPLED_VERTICES]
    sample = np.array([positions(k).ravel()[some] for k in range(count)], float)
    weights = np.zeros((count + 1, min(MOST_TARGETS - 1, len(some))), np.float32)
    weights[1:] = np.linalg.svd(sample, full_matrices=False)[0][:, : weights.shape[1]]
    blocks = np.array_split(np.arange(count), min(count, int(count * 8 * width / BLOCK_BYTES) + 1))
    basis, error = np.zeros((weights.shape[1], 2 * width), np.float32), 0.0
    for block in blocks:
        basis += weights[block + 1].T @ np.array([np.append(positions(k), normals(k)) for k in block])
    for block in blocks:
        played = (weights[block + 1] @ basis[:, :width]).reshape(len(block), -1, 3)
        error = max(error, float(lengths(played - np.array([positions(k) for k in block])).max()) / size)
    return _with_unit_weights(weights, basis, np.float32(1), np.float32(1), error)


def _with_unit_weights(
    weights: Floats, basis: Floats, position_unit: np.float32, normal_unit: np.float32, error: float
) -> MorphTargets:
    """Blender clamps weights to [0, 1]. So each is shifted into that range, and a last target shifts back."""
    low, span = weights.min(axis=0), np.ptp(weights, axis=0)
    shift = low @ basis

    def target(index: int, half: int, unit: np.float32) -> Floats:
        row, scale = (basis[index], span[index]) if index < len(basis) else (shift, np.float32(1))
        return row.reshape(2, -1, 3)[half] * (scale * unit)

    return MorphTargets(
        np.column_stack([(weights - low) / span, np.ones(len(weights), np.float32)]),
        lambda index: target(index, 0, position_unit),
        lambda index: target(index, 1, normal_unit),
        error,
    )
