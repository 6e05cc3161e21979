"""The inputs at fractional frames, and at a few points of their surfaces."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

from tasks.geometry.sampling import taps_at
from tasks.geometry.topology import weighted_rows
from tasks.model.arrays import Floats, Ints
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfacePoints
from tasks.model.timing import Playback

EXCERPTS = 5


def at_time(frame: Callable[[int], Floats], playback: Playback, time: float) -> Floats:
    """`frame` between whole numbers, as the blend samples it."""
    taps = taps_at(playback, np.array(time - playback.first, float))
    pairs = zip(taps.frames.tolist(), taps.weights.tolist(), strict=True)
    return np.sum([weight * frame(playback.first + number) for number, weight in pairs if weight], axis=0)


def carrier(sequence: MeshSequence, where: SurfacePoints) -> sp.csr_matrix:
    """The matrix that takes a frame's vertices to these points."""
    return weighted_rows(
        sequence.faces[where.face], where.bary.astype(np.float32), sequence.vertices.shape[1]
    )


def carried_at(sequence: MeshSequence, matrix: sp.csr_matrix, playback: Playback, time: float) -> Floats:
    return at_time(lambda frame: matrix @ sequence.vertices[frame], playback, time)


def even_frames(count: int, most: int) -> Ints:
    """All the frames, or `most` of them at even steps, with both ends."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def excerpts(count: int, most: int) -> Ints:
    """At most `most` frames to play. Long steps would strobe a gait, so a long clip is cut to a few runs."""
    if count < 2 * most:
        return np.append(np.arange(0, count - 1, 1 if count <= most else 2), count - 1)
    length = most // EXCERPTS
    return (even_frames(count - length + 1, EXCERPTS)[:, None] + np.arange(length)).ravel()
