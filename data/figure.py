"""A sculpted body on chains of bones, and its skinning."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial.transform import Rotation

from data.remesh import adjacency, area_vectors, diamonds, neighbour_mean
from data.sculpt import Stroke
from tasks.model.arrays import Floats, Ints

# For each chain: its bones' rotations from rest, in world axes [bones, 3, 3], and its joints [bones + 1, 3].
Pose = dict[str, tuple[Floats, Floats]]


@dataclass(frozen=True, eq=False)
class Chain:
    """Bones in a row, and the flesh that they carry. A body lists parents before their children."""

    name: str
    parent: tuple[str, int] | None  # a chain and one of its bones
    joints: Sequence[Sequence[float]]  # x, y, z, and how far the bend spreads to each side; last, the tip
    strokes: Sequence[Stroke]

    @cached_property
    def points(self) -> Floats:
        return np.array([joint[:3] for joint in self.joints], float)

    def pair(self) -> list["Chain"]:
        """This chain as left_<name>, and its mirror image as right_<name>."""
        joints = [(-x, *rest) for x, *rest in self.joints]
        right = Chain(f"right_{self.name}", self.parent, joints, [each.mirrored() for each in self.strokes])
        return [replace(self, name=f"left_{self.name}"), right]

    def placed(self, root: Floats, rotations: Floats) -> tuple[Floats, Floats]:
        bones = np.einsum("bij,bj->bi", rotations, np.diff(self.points, axis=0))
        return rotations, np.vstack([root, bones]).cumsum(0)


def strokes_of(chains: Sequence[Chain]) -> list[Stroke]:
    return [each for chain in chains for each in chain.strokes]


def turns(degrees: Floats | Sequence[Sequence[float]]) -> Floats:
    """Matrices for rotation vectors [k, 3]. About +X, the nose dips and a hanging leg swings back."""
    return Rotation.from_rotvec(np.asarray(degrees, float), degrees=True).as_matrix()


def bend(chains: Sequence[Chain], angles: Mapping[str, Floats], shift: Sequence[float] = (0, 0, 0)) -> Pose:
    """Forward kinematics. `angles` holds a rotation vector for each bone, relative to the bone before."""
    pose: Pose = {}
    rest = {chain.name: chain.points for chain in chains}
    for chain in chains:
        rotation, root = np.eye(3), chain.points[0] + shift
        if chain.parent:
            name, bone = chain.parent
            rotation = pose[name][0][bone]
            root = pose[name][1][bone] + rotation @ (chain.points[0] - rest[name][bone])
        local = turns(angles.get(chain.name, np.zeros((len(chain.joints) - 1, 3))))
        pose[chain.name] = chain.placed(root, np.array([rotation := rotation @ turn for turn in local]))
    return pose


def smoothstep(x: Floats) -> Floats:
    x = np.clip(x, 0, 1)
    return x * x * (3 - 2 * x)


class Skin:
    """Linear blend skinning of a smoothed copy of the mesh, with the detail turned back on top.

    As in Delta Mush (Mancewicz et al. 2014), this keeps joints round. `softness` counts smoothing passes.
    """

    def __init__(self, chains: Sequence[Chain], vertices: Floats, faces: Ints, softness: int) -> None:
        self.chains, self.vertices, self._softness = chains, vertices, softness
        self._faces, self._edges, self._mean = faces, diamonds(faces), neighbour_mean(faces)
        distances = [
            np.min([each.distance(vertices) for each in chain.strokes if not each.carves], axis=0)
            for chain in chains
        ]
        self.owner = np.argmin(distances, axis=0)  # [n] the chain of each vertex
        shares = self._diffuse(np.eye(len(chains))[self.owner], reach=0.09)
        self._weights = np.hstack(list(self._bone_weights(shares).values()))
        self._detail = vertices - self._smooth(vertices)
        self._rigid = smoothstep((self._smooth(self._weights).max(1, keepdims=True) - 0.85) / 0.1)
        self._rest_folds = self._folds(vertices)

    def posed(self, pose: Pose) -> Floats:
        rotations = np.concatenate([pose[chain.name][0] for chain in self.chains])
        joints = np.concatenate([pose[chain.name][1][:-1] for chain in self.chains])
        rest = np.concatenate([chain.points[:-1] for chain in self.chains])
        shifts = joints - np.einsum("bij,bj->bi", rotations, rest)
        linear = np.tensordot(self._weights, rotations, 1)
        blended = np.einsum("nij,nj->ni", linear, self.vertices) + self._weights @ shifts
        left, _, right = np.linalg.svd(linear)
        rounded = self._smooth(blended) + np.einsum("nij,nj->ni", left @ right, self._detail)
        return self._ironed(rounded + self._rigid * (blended - rounded))

    def _ironed(self, vertices: Floats) -> Floats:
        """Smooth the skin where it folds more than at rest: behind a knee, in the flank."""
        for _ in range(3 * self._softness):
            creased = np.zeros(len(vertices))
            excess = smoothstep((self._folds(vertices) - self._rest_folds - 15) / 25)
            np.maximum.at(creased, self._edges[:, :2].ravel(), excess.repeat(2))
            pull = np.minimum(2 * self._mean @ (self._mean @ creased), 0.7)
            vertices = vertices + pull[:, None] * (self._mean @ vertices - vertices)
        return vertices

    def _folds(self, vertices: Floats) -> Floats:
        normals = area_vectors(vertices, self._faces)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        return np.degrees(np.arccos(normals[self._edges[:, 4:]].prod(1).sum(1).clip(-1, 1)))

    def _diffuse(self, shares: Floats, reach: float) -> Floats:
        """Two implicit heat steps over about `reach`. Faint tails are cut off, so that feet stay rigid."""
        areas = np.linalg.norm(area_vectors(self.vertices, self._faces), axis=1)
        mass, links = np.bincount(self._faces.ravel(), areas.repeat(3) / 3), adjacency(self._faces)
        heat = splu((sparse.diags_array(mass + reach**2 / 2 * links.sum(1)) - reach**2 / 2 * links).tocsc())
        for _ in range(2):
            shares = heat.solve(mass[:, None] * shares)
        shares = smoothstep((shares - 0.02) / 0.96)
        return shares / shares.sum(1, keepdims=True)

    def _smooth(self, values: Floats) -> Floats:
        for _ in range(self._softness):
            values = 0.3 * values + 0.7 * (self._mean @ values)
        return values

    def _bone_weights(self, shares: Floats) -> dict[str, Floats]:
        """Divide each chain's share of a vertex among its bones, at the planes that bisect the joints."""
        weights = {}
        for chain, share in zip(self.chains, shares.T, strict=True):
            bones = np.diff(chain.points, axis=0)
            bones /= np.linalg.norm(bones, axis=1, keepdims=True)
            beyond = [share]
            for joint, across in zip(chain.joints[1:-1], bones[1:] + bones[:-1], strict=True):
                depth = (self.vertices - joint[:3]) @ across / np.linalg.norm(across)
                beyond.append(beyond[-1] * smoothstep(0.5 + depth / (2 * joint[3])))
            weights[chain.name] = -np.diff(np.column_stack(beyond), append=0)
        return weights
