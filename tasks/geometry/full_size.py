"""The frames in which a character is there at all, and those that belong to its motion."""

import numpy as np

from tasks.model.arrays import Floats, Ints
from tasks.model.sequence import MeshSequence

SIZE_PROBES = 100
SHRUNKEN, FULL_SIZE = 0.2, 0.95  # of its usual size
SHORTEST_MOTION = 4  # frames; fewer say too little about what is usual
SLIGHTEST_POP = 0.02  # RMS, of the diagonal
ABRUPT = 2  # times the most acceleration elsewhere; 210 artists' clips start with up to 1.33


def full_size_frames(sequence: MeshSequence) -> Ints:
    """All frames but those in which the character is scaled down, as when it pops in or out."""
    sizes = np.linalg.norm(np.diff(_probes(sequence), axis=2), axis=3).sum(axis=(1, 2))
    usual = np.quantile(sizes, 0.75)
    shown, whole = sizes >= SHRUNKEN * usual, np.flatnonzero(sizes >= FULL_SIZE * usual)
    # The frames in which it grows to its size go with those in which it is gone.
    shown[: whole[0]] &= shown[0]
    shown[whole[-1] + 1 :] &= shown[-1]
    return np.flatnonzero(shown)


def first_pose(sequence: MeshSequence) -> Floats:
    """Frame 0, unless the character is scaled down there."""
    return sequence.vertices[full_size_frames(sequence)[0]]


def starts_with_stray_pose(sequence: MeshSequence) -> bool:
    """Whether frame 0 is a pose of its own that the clip jumps away from, as an exporter's T-pose is."""
    shown = full_size_frames(sequence)
    if shown[0] > 0 or len(shown) <= SHORTEST_MOTION:
        return False
    poses = _probes(sequence)[shown].reshape(len(shown), -1, 3).astype(float)
    poses -= poses.mean(axis=1, keepdims=True)
    steps, bends, gaps = (
        np.sqrt((change**2).sum(axis=2).mean(axis=1))
        for change in (np.diff(poses, axis=0), np.diff(poses, 2, axis=0), poses[1:] - poses[0])
    )
    least = max(steps[1:].max(), SLIGHTEST_POP * np.linalg.norm(np.ptp(poses[1], axis=0)))
    return bool(steps[0] > least and bends[0] > ABRUPT * bends[1:].max() and gaps.min() > steps[0] / 2)


def _probes(sequence: MeshSequence) -> Floats:
    """[frames, k, 3, 3] the corners of a few triangles."""
    return sequence.vertices[:, sequence.faces[:: len(sequence.faces) // SIZE_PROBES + 1]]
