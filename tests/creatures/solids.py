"""Bodies without limbs, centred on the origin with Y up."""

import numpy as np

from tasks.model.sequence import MeshSequence
from tests.creatures.bodies import tube_faces


def _still(points, faces):
    used, faces = np.unique(faces, return_inverse=True)
    return MeshSequence(np.array([points[used]], np.float32), faces.reshape(-1, 3))


def lathed(profile, sides=24):
    """A profile of (radius, height) from the bottom up, turned about Y. It is closed unless it is a loop."""
    radius, height = np.array(profile, float).T
    around = np.outer(radius, np.exp(-2j * np.pi * np.arange(sides) / sides))
    points = np.stack([around.real, np.broadcast_to(height[:, None], around.shape), around.imag], -1)
    grid = np.arange(around.size).reshape(around.shape)
    grid[radius == 0] = grid[radius == 0, :1]
    faces = tube_faces(grid if radius[0] == 0 else np.r_[grid, grid[:1]])
    return _still(points.reshape(-1, 3), faces[(faces != faces[:, [1, 2, 0]]).all(1)])


def sphere():
    angles = np.linspace(0, np.pi, 21)
    return lathed(np.c_[np.sin(angles).round(9), -np.cos(angles)])


def torus(thickness=0.35):
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    return lathed(np.c_[1 + thickness * np.sin(angles), -thickness * np.cos(angles)], 36)


def cone():
    return lathed([(0, -1), (1, -1), (0, 1)])


def box(height=1.0):
    square = lathed([(0, -height), (2**0.5, -height), (2**0.5, height), (0, height)], 4)
    x, y, z = square.vertices[0].T
    return _still(np.c_[(x + z) / 2**0.5, y, (z - x) / 2**0.5], square.faces)
