"""The convex weights, four to a point, that best explain posed points, given the bones' moves."""

import numpy as np
import scipy.sparse as sp

from tasks.geometry.kernel import kernel, plain
from tasks.geometry.parallel import in_ranges
from tasks.geometry.topology import weighted_rows
from tasks.geometry.vector import dot, minus, put, row
from tasks.model.arrays import Floats, Ints
from tasks.skinning.bones import moved

INFLUENCES, CANDIDATES = 4, 8
EXCHANGES = 40


def fit_weights(keys: Floats, posed: Floats, moves: Floats, prior: Floats, stiffness: float) -> sp.csr_matrix:
    """[n, B] that minimise the mean squared miss, plus `stiffness`² ‖w - prior‖², on the prior's bones.

    `keys` [K, n, 3] are `posed` [K, M, n, 3] by the `moves` [K, M, B, 4, 4].
    """
    bones = plain(np.argsort(-prior, axis=1)[:, :CANDIDATES], np.int64)
    weights = plain(np.take_along_axis(prior, bones, 1), float)
    arrays = (plain(values, float) for values in (keys, posed.transpose(2, 0, 1, 3), moves))
    in_ranges(_fit, len(prior), *arrays, bones, weights, stiffness**2)
    return _sparse(bones, weights, prior.shape[1])


def four_largest(weights: Floats) -> sp.csr_matrix:
    """Each less the fifth, so that a smooth field stays continuous where one bone gives way to another."""
    padded = np.pad(weights, ((0, 0), (0, INFLUENCES + 1)))
    bones = np.argsort(-padded, axis=1, kind="stable")[:, : INFLUENCES + 1]
    kept = np.take_along_axis(padded, bones, 1)
    kept = kept[:, :-1] - kept[:, -1:]
    kept[:, 0] += 1e-9
    return _sparse(bones[:, :-1] * (kept > 0), kept / kept.sum(axis=1, keepdims=True), weights.shape[1])


def _sparse(bones: Ints, weights: Floats, count: int) -> sp.csr_matrix:
    matrix = weighted_rows(bones, weights, count)
    matrix.eliminate_zeros()
    return matrix


@kernel
def _fit(
    first: int,
    last: int,
    keys: Floats,
    posed: Floats,
    moves: Floats,
    bones: Ints,
    weights: Floats,
    stiffness: float,
) -> None:
    """`weights` begin as the prior."""
    misses = np.empty((bones.shape[1], 3))
    for i in range(first, last):
        count = np.count_nonzero(weights[i])
        gram, own = np.zeros((count, count)), weights[i, :count]
        for key in range(len(moves)):
            for pose in range(moves.shape[1]):
                for a in range(count):
                    place = moved(moves[key, pose, bones[i, a]], row(keys[key], i))
                    put(misses, a, minus(place, row(posed[i, key], pose)))
                    for b in range(a + 1):
                        gram[a, b] += dot(row(misses, a), row(misses, b))
        for a in range(count):
            for b in range(a + 1):
                gram[a, b] = gram[b, a] = gram[a, b] / (len(moves) * moves.shape[1]) + stiffness * (a == b)
        wanted, allowed = stiffness * own, np.ones(count, np.bool_)
        while True:
            own /= own.sum()
            _exchange(gram, wanted, own, allowed)
            if np.count_nonzero(own) <= INFLUENCES:
                break
            least = int(own.argmax())
            for a in range(count):
                least = a if 0 < own[a] < own[least] else least
            own[least] = 0
            for a in range(count):
                allowed[a] = own[a] > 0


@kernel
def _exchange(gram: Floats, wanted: Floats, weights: Floats, allowed: Ints) -> None:
    """Minimises wᵀ gram w - 2 wantedᵀ w by passing weight from the dearest bone to the cheapest."""
    for _ in range(EXCHANGES):
        giver, taker, dearest, cheapest = 0, 0, -np.inf, np.inf
        for a in range(len(weights)):
            slope = -wanted[a]
            for b in range(len(weights)):
                slope += gram[a, b] * weights[b]
            if weights[a] > 0 and slope > dearest:
                giver, dearest = a, slope
            if allowed[a] and slope < cheapest:
                taker, cheapest = a, slope
        if dearest <= cheapest:
            return
        curvature = gram[giver, giver] + gram[taker, taker] - 2 * gram[giver, taker]
        step = min(weights[giver], (dearest - cheapest) / curvature)
        weights[giver] -= step
        weights[taker] += step
