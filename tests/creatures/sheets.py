"""Open surfaces: flags and masks."""

import numpy as np

from tasks.model.sequence import MeshSequence


def grid_faces(rows, columns):
    at = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = (corner.ravel() for corner in (at[:-1, :-1], at[:-1, 1:], at[1:, 1:], at[1:, :-1]))
    return np.r_[np.c_[a, b, c], np.c_[a, c, d]]


def flag(*, width=1.5, columns=31, rows=21, waves=1.5, swing=0.12, phase=0.0, frames=12):
    """It flies along +X from a pole at the origin, faces +Z, and loops."""
    v, u = (axis.ravel() for axis in np.mgrid[0 : 1 : rows * 1j, 0 : 1 : columns * 1j])
    time = np.arange(frames)[:, None] / frames
    z = swing * u * np.sin(2 * np.pi * (waves * u + 0.3 * v - time + phase))
    vertices = np.stack(np.broadcast_arrays(width * u, v, z), axis=-1)
    return MeshSequence(vertices.astype(np.float32), grid_faces(rows, columns))


def mask(*, width=0.7, depth=0.5, eye=(0.35, 0.25), eye_size=(0.16, 0.08), mouth=-0.45, count=61):
    """A face of height 2 that looks along +Z, with holes for the eyes and the mouth."""
    v, u = (axis.ravel() for axis in np.mgrid[-1 : 1 : count * 1j, -1 : 1 : count * 1j])
    x, y = u * np.sqrt(1 - v**2 / 2), v * np.sqrt(1 - u**2 / 2)
    faces = grid_faces(count, count)
    holes = ((eye, eye_size), ((-eye[0], eye[1]), eye_size), ((0, mouth), (0.28, 0.07)))
    for (across, up), (long, short) in holes:
        inside = np.hypot((x - across) / long, (y - up) / short) < 1
        faces = faces[~inside[faces].any(axis=1)]
    z = depth * (1 - x**2 - y**2) + 0.2 * np.exp(-((x / 0.12) ** 2) - ((y + 0.05) / 0.2) ** 2)
    used, faces = np.unique(faces, return_inverse=True)
    return MeshSequence(np.array([np.c_[width * x, y, z][used]], np.float32), faces.reshape(-1, 3))
