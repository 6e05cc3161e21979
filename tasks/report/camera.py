"""A fixed perspective camera that frames everything on the stage, and the light that goes with it."""

from dataclasses import dataclass

import numpy as np

from tasks.geometry.mesh import unit
from tasks.model.arrays import Floats

PITCH = np.radians(13)
DISTANCE = 3.2  # in units of the stage
MARGIN = 0.06  # of the picture, on each side
KEY_LIGHT = (-0.15, 1.0, 0.42)  # to the camera's right, up, and level toward the camera


@dataclass(frozen=True, eq=False)
class Camera:
    eye: Floats  # [3]
    axes: Floats  # [3, 3] rows: right, down, ahead
    focal: float  # in pixels
    centre: Floats  # [2] the pixel that lies straight ahead
    size: tuple[int, int]  # width, height
    light: Floats  # [3] toward the key light

    def project(self, points: Floats) -> Floats:
        """Pixel coordinates [k, 2]. The middle of the first pixel is (0.5, 0.5)."""
        seen = (points - self.eye) @ self.axes.T
        return seen[:, :2] / seen[:, 2:] * self.focal + self.centre

    @property
    def unproject(self) -> Floats:
        """The matrix that takes a row (x, y, 1) to the direction of that pixel's ray."""
        right, down, ahead = self.axes
        corner = ahead - self.centre @ self.axes[:2] / self.focal
        return np.array([right / self.focal, down / self.focal, corner])


def onto_floor(points: Floats, light: Floats) -> Floats:
    return points - points[:, 1:2] * light / light[1]


def aim(points: Floats, yaw: float, size: tuple[int, int]) -> Camera:
    """Frames these points [k, 3] of the stage, and their shadow."""
    back, up = np.array([np.sin(yaw), 0, np.cos(yaw)]), np.array([0.0, 1, 0])
    right = np.cross(up, back)
    ahead = -(np.cos(PITCH) * back + np.sin(PITCH) * up)
    axes, light = (
        np.array([right, np.cross(ahead, right), ahead]),
        unit(KEY_LIGHT @ np.array([right, up, back])),
    )
    low, high = points.min(axis=0), points.max(axis=0)
    eye = (low + high) / 2 - ahead * DISTANCE * max(1.0, float(np.linalg.norm(high - low)))
    seen = Camera(eye, axes, 1.0, np.zeros(2), size, light).project(np.r_[points, onto_floor(points, light)])
    low, high = seen.min(axis=0), seen.max(axis=0)
    focal = float(((1 - 2 * MARGIN) * np.array(size) / (high - low + 1e-9)).min())
    return Camera(eye, axes, focal, np.array(size) / 2 - focal * (low + high) / 2, size, light)
