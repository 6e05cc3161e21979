"""The frames in which a character is there at all."""

import numpy as np

from tasks.model.arrays import Floats, Ints
from tasks.model.sequence import MeshSequence

SIZE_PROBES = 100
SHRUNKEN, FULL_SIZE = 0.2, 0.95  # of its usual size


def full_size_frames(sequence: MeshSequence) -> Ints:
    """All frames but those in which the character is scaled down, as when it pops in or out."""
    faces = sequence.faces[:: len(sequence.faces) // SIZE_PROBES + 1]
    sizes = np.linalg.norm(np.diff(sequence.vertices[:, faces], axis=2), axis=3).sum(axis=(1, 2))
    usual = np.quantile(sizes, 0.75)
    shown, whole = sizes >= SHRUNKEN * usual, np.flatnonzero(sizes >= FULL_SIZE * usual)
    # The frames in which it grows to its size go with those in which it is gone.
    shown[: whole[0]] &= shown[0]
    shown[whole[-1] + 1 :] &= shown[-1]
    return np.flatnonzero(shown)


def first_pose(sequence: MeshSequence) -> Floats:
    """Frame 0, unless the character is scaled down there."""
    return sequence.vertices[full_size_frames(sequence)[0]]
