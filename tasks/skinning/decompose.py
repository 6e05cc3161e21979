"""Smooth skinning decomposition with rigid bones (Le and Deng 2012), with a rest shape for each key.

It starts from the patent's skeleton and weights, and adds helper bones where those cannot follow the mesh.
"""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp
from scipy.spatial import cKDTree

from tasks.geometry.mesh import diagonal, lengths
from tasks.geometry.skinning import skinned
from tasks.model.arrays import Floats, Ints
from tasks.model.rig import Skeleton
from tasks.model.skinned import Examples, FittedSkin
from tasks.skinning.bones import fit_joints, fit_moves
from tasks.skinning.keys import unskinned
from tasks.skinning.nodes import Nodes, choose_nodes
from tasks.skinning.weights import fit_weights, four_largest

GOOD_ENOUGH = 0.0035  # of the diagonal: the 99th percentile of the nodes' misses, in the worst pose
MOST_BONES = 120  # with its deforming child, each is numbered in one byte
HELPERS_AT_ONCE = 10
HELPER_NODES = 24
STIFFNESS = 0.004  # of the diagonal: the miss that is worth a whole weight's departure from the prior
LOYALTY = 0.2  # the share of the first weights in that prior; the rest is the neighbours'
ROUNDS, SWEEPS = 2, 3


def decompose(examples: Examples, used: Ints, first_weights: sp.csr_matrix, skeleton: Skeleton) -> FittedSkin:
    """`first_weights` [N, J] are the patent's. Only the `used` vertices are drawn."""
    nodes = choose_nodes(np.concatenate(examples.unsunk), used)
    fit = _Fit(examples, nodes, first_weights[nodes.vertices].toarray(), skeleton.parents)
    while True:
        for _ in range(ROUNDS):
            fit.solve_bones_and_keys()
            fit.solve_weights()
        misses = fit.misses()
        if np.percentile(misses, 99, axis=1).max() < GOOD_ENOUGH or len(fit.parents) >= MOST_BONES:
            break
        fit.add_helpers(misses)
    weights = four_largest((nodes.spread @ fit.weights).astype(np.float32).toarray())
    fit.weights = weights[nodes.vertices]
    fit.solve_bones_and_keys()
    if examples.bind_pose is None:
        keys = [unskinned(own, weights, moves) for own, moves in zip(examples.points, fit.moves, strict=True)]
    else:
        keys = [examples.bind_pose]

    named, names = len(skeleton.names), list(skeleton.names)
    for bone, parent in enumerate(fit.parents[named:], start=named):
        names.append(f"{names[parent]}-helper-{np.count_nonzero(fit.parents[named : bone + 1] == parent)}")
    flesh = fit.anchors[:, named:] * 1e-6 + fit.weights[:, named:].toarray() + 1e-30
    joints = np.hstack([examples.joints, (flesh / flesh.sum(axis=0)).T @ fit.keys])
    joints = np.array(
        [fit_joints(own, fit.parents, moves) for own, moves in zip(joints, fit.moves, strict=True)]
    )
    return FittedSkin(
        tuple(names),
        fit.parents,
        named,
        examples.levels,
        joints,
        np.array(keys, np.float32),
        weights,
        nodes.vertices,
    )


def grounded(skin: FittedSkin, up: Floats, ground: float) -> tuple[FittedSkin, Floats]:
    """With each key standing on the ground, and how far each was lifted [K, 3]."""
    lifts = np.outer(ground - (skin.keys[:, skin.nodes] @ up).min(axis=1), up)
    keys = (skin.keys + lifts[:, None]).astype(np.float32)
    return replace(skin, keys=keys, joints=skin.joints + lifts[:, None]), lifts


class _Fit:
    """The unknowns on the nodes, of which each step solves for one kind."""

    def __init__(self, examples: Examples, nodes: Nodes, anchors: Floats, parents: Ints) -> None:
        self.posed, self.moves = examples.unsunk[:, :, nodes.vertices].astype(float), examples.moves
        self.anchors, self.weights, self.parents = anchors, four_largest(anchors), parents
        self._named, self._bound = len(parents), examples.bind_pose is not None
        self.keys = self._keys() if examples.bind_pose is None else examples.bind_pose[None, nodes.vertices]
        self._sizes = np.array([diagonal(pose) for pose in np.concatenate(self.posed)])
        self._around = nodes.spread.T @ nodes.spread
        self._around = sp.diags(1 / np.ravel(self._around.sum(axis=1))) @ self._around
        self._near = cKDTree(nodes.places).query(nodes.places, min(2 * HELPER_NODES, len(anchors)))[1]

    def _keys(self) -> Floats:
        return np.array(
            [unskinned(own, self.weights, moves) for own, moves in zip(self.posed, self.moves, strict=True)]
        )

    def solve_bones_and_keys(self) -> None:
        shares = np.repeat(np.eye(len(self.keys)), self.posed.shape[1], axis=0)
        posed, moves = np.concatenate(self.posed), np.concatenate(self.moves)
        self.moves = fit_moves(self.keys, shares, posed, self.weights, moves, SWEEPS).reshape(
            self.moves.shape
        )
        self.keys = self.keys if self._bound else self._keys()

    def solve_weights(self) -> None:
        prior = (1 - LOYALTY) * (self._around @ self.weights).toarray() + LOYALTY * self.anchors
        self.weights = fit_weights(self.keys, self.posed, self.moves, prior, STIFFNESS * self._sizes.mean())

    def misses(self) -> Floats:
        """[K M, n] as shares of the diagonal."""
        found = [skinned(key, self.weights, moves) for key, moves in zip(self.keys, self.moves, strict=True)]
        return np.concatenate(lengths(np.array(found) - self.posed)) / self._sizes[:, None]

    def add_helpers(self, misses: Floats) -> None:
        """Each takes over the nodes round one that is badly missed, and hangs on the bone that had them."""
        near, weights = self._near[:, :HELPER_NODES], self.weights.toarray()
        worst = (misses**4).mean(axis=0) ** 0.25
        need = worst + worst[near].mean(axis=1)
        share = (2 - 2 * np.arange(near.shape[1]) / near.shape[1]).clip(max=1)
        for _ in range(min(HELPERS_AT_ONCE, MOST_BONES - len(self.parents))):
            seed = need.argmax()
            if need[seed] <= 0:
                break
            need[self._near[seed]], owner = 0, (share @ weights[near[seed]]).argmax()
            self.parents = np.r_[self.parents, owner if owner < self._named else self.parents[owner]]
            self.moves = np.concatenate([self.moves, self.moves[:, :, [owner]]], axis=2)
            taken = np.bincount(near[seed], share, len(weights))[:, None]
            weights, self.anchors = (np.c_[(1 - taken) * old, taken] for old in (weights, self.anchors))
        self.weights = four_largest(weights)
