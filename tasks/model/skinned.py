"""A result as one skeleton, bone curves and a few shape keys. All is in the result's units and axes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tasks.model.arrays import Floats, Ints

if TYPE_CHECKING:
    import scipy.sparse as sp

MOST_GAP = 0.7  # % of the diagonal


@dataclass(frozen=True, eq=False)
class Examples:
    """What a skin is fitted to: M poses of the mesh at each of K shape weights.

    A move is a bone's matrix from the rest pose at that shape weight, as the blended skeleton has it.
    """

    levels: Floats  # [K] the shape weights
    joints: Floats  # [K, J, 3] at rest
    points: Floats  # [K, M, N, 3]
    unsunk: Floats  # likewise, but two layers still lie on each other, and no patch has shrunk
    moves: Floats  # [K, M, J, 4, 4]
    played: Floats  # [T, J, 4, 4] the moves in the result's own frames
    bind_pose: Floats | None  # [N, 3] an input's own rest frame, if the shape is that input's throughout


@dataclass(frozen=True, eq=False)
class FittedSkin:
    """A vertex is at Σ weight · move · (its place in the keys, interpolated by the shape weight)."""

    names: tuple[str, ...]  # [B] the common skeleton's joints, and then the helper bones
    parents: Ints  # [B] parents come first
    named: int  # how many are the common skeleton's
    levels: Floats  # [K] the shape weight of each key
    joints: Floats  # [K, B, 3] at rest
    keys: Floats  # [K, N, 3] at rest
    weights: "sp.csr_matrix"  # [N, B] at most four in a row
    nodes: Ints  # the vertices that bones are fitted to


class BoneCurves(NamedTuple):
    name: str
    fps: float
    moves: Floats  # [T, B, 4, 4]
    shape: Floats  # [T] the shape weight that they were fitted at
    any_shape: bool = False  # bones only turn, so that it plays at any shape weight


def key_shares(levels: Floats, shape: Floats) -> Floats:
    """[T, K]: how much of each key these shape weights [T] have."""
    return np.column_stack([np.interp(shape, levels, one) for one in np.eye(len(levels))])
