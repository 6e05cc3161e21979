"""3-vectors as tuples, which kernels keep in registers."""

from typing import TypeAlias

from tasks.geometry.kernel import kernel
from tasks.model.arrays import Floats, Ints

Vector: TypeAlias = tuple[float, float, float]


@kernel
def row(array: Floats, index: int) -> Vector:
    return array[index, 0], array[index, 1], array[index, 2]


@kernel
def put(array: Floats, index: int, a: Vector) -> None:
    array[index, 0], array[index, 1], array[index, 2] = a


@kernel
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def along(a: Vector, step: float, b: Vector) -> Vector:
    """a + step * b"""
    return a[0] + step * b[0], a[1] + step * b[1], a[2] + step * b[2]


@kernel
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def normalized(a: Vector) -> Vector:
    scale = 1.0 / (dot(a, a) ** 0.5 + 1e-300)
    return scale * a[0], scale * a[1], scale * a[2]


@kernel
def mixed(values: Floats, faces: Ints, face: int, bary: Vector) -> Vector:
    """Per-vertex values at a point of a triangle."""
    total = (0.0, 0.0, 0.0)
    for k in range(3):
        total = along(total, bary[k], row(values, faces[face, k]))
    return total


@kernel
def area_vector(points: Floats, a: int, b: int, c: int) -> Vector:
    """The normal of a triangle, twice as long as its area."""
    return cross(minus(row(points, b), row(points, a)), minus(row(points, c), row(points, a)))
