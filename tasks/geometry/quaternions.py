"""Rotations as unit quaternions [..., 4], scalar last, and as rotation vectors [..., 3].

Signs are kept: -q is the long way round, and has a rotation vector longer than π.
"""

import numpy as np

from tasks.geometry.kernel import kernel
from tasks.geometry.mesh import lengths, unit
from tasks.geometry.vector import Vector, along, cross, dot
from tasks.model.arrays import Floats


def _product_table() -> Floats:
    """[4, 4, 4]: the product of each pair of units."""
    table = np.zeros((4, 4, 4))
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        table[i, j, k], table[j, i, k], table[i, i, 3] = 1, -1, -1
    table[3] = table[:, 3] = np.eye(4)
    return table


_CONJUGATE = np.array([-1.0, -1, -1, 1])
_PRODUCT = _product_table()
# Each entry of a rotation matrix is a quadratic form in q, read off from q v q*.
_MATRIX = np.einsum("abk,kcd,c->acdb", _PRODUCT, _PRODUCT, _CONJUGATE)[..., :3, :3].reshape(16, 9)


def _outer(a: Floats, b: Floats) -> Floats:
    pairs = np.einsum("...i,...j->...ij", a, b)
    return pairs.reshape(*pairs.shape[:-2], 16)


def compose(a: Floats, b: Floats) -> Floats:
    """First b, then a."""
    return _outer(a, b) @ _PRODUCT.reshape(16, 4)


def inverse(q: Floats) -> Floats:
    return q * _CONJUGATE


def to_matrix(q: Floats) -> Floats:
    return (_outer(q, q) @ _MATRIX).reshape(*q.shape[:-1], 3, 3)


def rotate(q: Floats, vectors: Floats) -> Floats:
    return np.einsum("...ab,...b->...a", to_matrix(q), vectors)


@kernel
def rotated(axis: Vector, scalar: float, a: Vector) -> Vector:
    """For kernels. The quaternion may have any length."""
    twice = 2 / (dot(axis, axis) + scalar * scalar + 1e-300)
    return along(a, twice, cross(axis, along(cross(axis, a), scalar, a)))


def from_matrix(matrices: Floats) -> Floats:
    """The short way round."""
    outer = (matrices.reshape(-1, 9) @ _MATRIX.T).reshape(-1, 4, 4)
    outer = (outer + outer.swapaxes(1, 2)) / 2 + np.eye(4)  # 4 q qᵀ
    best = outer[np.arange(len(outer)), np.einsum("nii->ni", outer).argmax(axis=1)]
    return shortest(unit(best)).reshape(*matrices.shape[:-2], 4)


def shortest(q: Floats) -> Floats:
    return np.where(q[..., 3:] < 0, -q, q)


def from_vector(vectors: Floats) -> Floats:
    half = lengths(vectors)[..., None] / 2
    return np.concatenate([vectors * np.sinc(half / np.pi) / 2, np.cos(half)], axis=-1)


def to_vector(q: Floats) -> Floats:
    return unit(q[..., :3]) * 2 * np.arctan2(lengths(q[..., :3]), q[..., 3])[..., None]


def continuous(q: Floats) -> Floats:
    """Frames [F, ..., 4] with signs that follow a turn past 180 degrees, as far as 270."""
    q = shortest(q)
    small = q[..., 3:] > np.sqrt(0.5)
    if small.all():
        return q
    # Going back first gives the leading frames the sign of the small turn that they lead to.
    back = [(frame, frame + 1) for frame in range(len(q) - 2, -1, -1)]
    for frame, known in back + [(later, earlier) for earlier, later in reversed(back)]:
        opposed = (q[frame] * q[known]).sum(axis=-1, keepdims=True) < 0
        q[frame] = np.where(opposed & ~small[frame], -q[frame], q[frame])
    return np.where(~small.any(axis=0) & (q[..., 3:].mean(axis=0) < 0), -q, q)
