"""The rigid moves of bones that best explain posed points, given the weights."""

import numpy as np
import scipy.sparse as sp

from tasks.geometry.kernel import kernel, plain
from tasks.geometry.mesh import diagonal
from tasks.geometry.parallel import side_by_side
from tasks.geometry.quaternions import rotated
from tasks.geometry.rotations import nearest_rotation
from tasks.geometry.skinning import rigid_moves
from tasks.geometry.vector import Vector, along, cross, dot, minus, put, row
from tasks.model.arrays import Floats, Ints

DAMPING = 0.3  # in points: a bone with little flesh hardly leaves its first guess
LEVER = 0.02  # of the diagonal, at which that damping resists a turn
JOINT_STIFFNESS = 0.05  # squared radians: a joint that bends less than this hardly moves
OUTLIER = 0.01  # of the diagonal: past it, as on a patch that is shrinking away, a point pulls no harder


def fit_moves(
    keys: Floats, shares: Floats, posed: Floats, weights: sp.csr_matrix, moves: Floats, sweeps: int
) -> Floats:
    """[T, B, 4, 4] from a first guess. At rest, the points `posed` [T, n, 3] are `shares` [T, K] of `keys`.

    Each bone in turn takes a Gauss-Newton step on what the others leave (Le and Deng 2012).
    """
    flesh, moves, size = weights.tocsc(), np.array(moves, float, order="C"), diagonal(keys[0])
    members = plain(flesh.indptr, np.int64), plain(flesh.indices, np.int64), plain(flesh.data, float)

    def fit(frame: int) -> None:
        rest = plain(np.tensordot(shares[frame], keys, 1), float)
        _fit_frame(rest, np.array(posed[frame], float, order="C"), *members, moves[frame], sweeps, size)

    side_by_side(fit, range(len(moves)))
    return moves


def fit_turns(rest: Floats, posed: Floats, weights: sp.csr_matrix, joints: Floats, parents: Ints) -> Floats:
    """[T, B, 4, 4] in which no bone but the root leaves its joint. Each points at its own flesh."""
    flesh, moves = weights.power(2).tocsc(), np.empty((len(posed), len(parents), 4, 4))
    stiffness = DAMPING * (LEVER * diagonal(rest)) ** 2
    for bone, parent in enumerate(parents):
        own = slice(*flesh.indptr[bone : bone + 2])
        rows, pull = flesh.indices[own], flesh.data[own]
        if parent < 0:
            rows = rows if len(rows) else np.arange(len(rest))  # helpers may have taken all of its flesh
            pull = pull if len(pull) else np.ones(len(rest))
            share = pull / pull.sum()
            start, end, inherited = share @ rest[rows], share @ posed[:, rows], np.eye(3)
        else:
            start, inherited = joints[bone], moves[:, parent, :3, :3]
            end = inherited @ start + moves[:, parent, :3, 3]
        moments = (posed[:, rows] - end[:, None]).swapaxes(1, 2) @ (pull[:, None] * (rest[rows] - start))
        moves[:, bone] = rigid_moves(nearest_rotation(moments + stiffness * inherited), start, end)
    return moves


def fit_joints(joints: Floats, parents: Ints, moves: Floats) -> Floats:
    """[B, 3] near the `joints`: where each bone parts least from its parent in the `moves` [M, B, 4, 4]."""
    apart = (moves - moves[:, np.where(parents < 0, np.arange(len(parents)), parents)])[..., :3, :]
    normal = np.einsum("mbki,mbkj->bij", apart[..., :3], apart) / len(moves)
    wanted = JOINT_STIFFNESS * joints - normal[..., 3]
    return np.linalg.solve(normal[..., :3] + JOINT_STIFFNESS * np.eye(3), wanted[..., None])[..., 0]


@kernel
def moved(move: Floats, point: Vector) -> Vector:
    return (
        dot(row(move, 0), point) + move[0, 3],
        dot(row(move, 1), point) + move[1, 3],
        dot(row(move, 2), point) + move[2, 3],
    )


@kernel
def _fit_frame(
    rest: Floats,
    misses: Floats,
    starts: Ints,
    members: Ints,
    weights: Floats,
    moves: Floats,
    sweeps: int,
    size: float,
) -> None:
    """`misses` begin as the posed points."""
    places, trust = np.empty((len(members), 3)), np.empty(len(rest))
    for bone in range(len(moves)):
        for slot in range(starts[bone], starts[bone + 1]):
            put(places, slot, moved(moves[bone], row(rest, members[slot])))
            put(misses, members[slot], along(row(misses, members[slot]), -weights[slot], row(places, slot)))
    for _ in range(sweeps):
        for i in range(len(rest)):
            trust[i] = 1 / np.sqrt(1 + dot(row(misses, i), row(misses, i)) / (OUTLIER * size) ** 2)
        for bone in range(len(moves)):
            first, last, move = starts[bone], starts[bone + 1], moves[bone]
            centre, shift, turn = _step(first, last, members, weights, places, misses, trust, size)
            for column in range(4):
                pivot = centre if column == 3 else (0.0, 0.0, 0.0)
                arm = minus((move[0, column], move[1, column], move[2, column]), pivot)
                new = along(rotated(turn, 2.0, arm), 1.0 * (column == 3), along(centre, 1.0, shift))
                move[0, column], move[1, column], move[2, column] = new
            for slot in range(first, last):
                i = members[slot]
                place = moved(move, row(rest, i))
                put(misses, i, along(row(misses, i), weights[slot], minus(row(places, slot), place)))
                put(places, slot, place)


@kernel
def _step(
    first: int,
    last: int,
    members: Ints,
    weights: Floats,
    places: Floats,
    misses: Floats,
    trust: Floats,
    size: float,
) -> tuple[Vector, Vector, Vector]:
    """The centre of one bone's flesh, its shift, and the rotation vector about it."""
    mass, centre = 1e-30, (0.0, 0.0, 0.0)
    force = torque = (0.0, 0.0, 0.0)
    for slot in range(first, last):
        pull = trust[members[slot]] * weights[slot] ** 2
        mass, centre = mass + pull, along(centre, pull, row(places, slot))
    centre, floor = along(force, 1 / mass, centre), DAMPING * (LEVER * size) ** 2
    x, y, z = (floor, 0.0, 0.0), (0.0, floor, 0.0), (0.0, 0.0, floor)  # the rows of the inertia tensor
    for slot in range(first, last):
        i, (a, b, c) = members[slot], minus(row(places, slot), centre)
        pull, miss = trust[i] * weights[slot], row(misses, i)
        force, torque = along(force, pull, miss), along(torque, pull, cross((a, b, c), miss))
        pull *= weights[slot]
        x = along(x, pull, (b * b + c * c, -a * b, -a * c))
        y = along(y, pull, (-a * b, a * a + c * c, -b * c))
        z = along(z, pull, (-a * c, -b * c, a * a + b * b))
    turn = dot(cross(y, z), torque), dot(cross(z, x), torque), dot(cross(x, y), torque)
    nothing = (0.0, 0.0, 0.0)
    return centre, along(nothing, 1 / (mass + DAMPING), force), along(nothing, 1 / dot(x, cross(y, z)), turn)
