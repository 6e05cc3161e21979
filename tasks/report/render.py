"""One picture of a mesh on the stage: smooth shading, soft shadows, and extra rays along the outlines."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from PIL import Image, ImageFilter

from tasks.geometry.mesh import area_normals, unit
from tasks.geometry.topology import weighted_rows
from tasks.model.arrays import Floats, Ints, Mask
from tasks.report.camera import Camera, onto_floor
from tasks.report.palette import PAPER, SHADOW, ramp
from tasks.report.pixels import cover, outline, pixel_rays, shade
from tasks.report.rays import Caster, rays_from

SHADOW_LEVELS = 40
FLOOR_COLORS = ramp((PAPER, SHADOW), np.linspace(0, 1, SHADOW_LEVELS))
SHADOW_PIXEL = 3  # the floor's shadow is blurred anyway, so it gets one ray for a square of this side
SUBPIXELS = np.array([[1, 3], [3, 7], [5, 1], [7, 5]]) / 8  # a rotated grid
CLEARANCE = 0.004  # shadow rays start this far off the surface
SHADOW_TESTS = 3000  # vertices, or a third of a finer mesh
UP = np.array([0, 1, 0], np.float32)


@dataclass(frozen=True, eq=False)
class Shot:
    """Body and floor are kept apart, so that a GIF can give the floor the same colours in every frame."""

    floor: Ints  # [height, width] uint8, into FLOOR_COLORS
    body: Ints  # [k] pixels, counted along the rows
    colors: Ints  # [k, 3] uint8

    def rgb(self) -> Ints:
        picture = FLOOR_COLORS.take(self.floor, 0)
        picture.reshape(-1, 3)[self.body] = self.colors
        return picture


class Renderer:
    def __init__(self, faces: Ints, count: int, camera: Camera) -> None:
        self.faces, self.camera = np.require(faces, np.uint32, ["C", "W"]), camera
        self._wide_faces = np.require(faces, np.int64, ["C", "W"])
        self._to_faces = weighted_rows(faces, np.full(faces.shape, 1 / 3, np.float32), count)
        touching = np.bincount(faces.ravel(), minlength=count).clip(min=1)
        self._to_vertices = (sp.diags(3 / touching, dtype=np.float32) @ self._to_faces.T).tocsr()
        self._lights = np.array([camera.light, unit(np.array([0.8, -0.5, 0.6]) @ camera.axes)])
        tested = np.random.default_rng(0).random((count, 1)) < max(SHADOW_TESTS / count, 1 / 3)
        self._tested, self._reached = np.flatnonzero(tested), self._spread(tested.astype(np.float32)) + 1e-6

    def _spread(self, values: Floats) -> Floats:
        for _ in range(3):
            values = self._to_vertices @ (self._to_faces @ values)
        return values

    def shoot(self, points: Floats, colors: Floats) -> Shot:
        """`points` [n, 3] on the stage, with linear `colors` [n, 3] or [3]."""
        points, (width, height) = np.require(points, np.float32, ["C", "W"]), self.camera.size
        caster = Caster(points, self.faces)
        surface, floor = self._surface(caster, points, colors), self._floor(caster, points)

        def trace(pixels: Ints, offsets: Floats) -> tuple[Floats, Floats]:
            rays = pixel_rays(pixels, offsets, width, self.camera.eye, self.camera.unproject)
            hits, seen = caster.cast(rays), FLOOR_COLORS.take(floor.ravel().take(pixels), 0)
            shade(rays, *hits, points, self.faces, surface, self._lights, seen)
            return hits.distance, seen

        covered: Mask = np.zeros((height, width), bool)
        cover(self.camera.project(points), self.faces, covered)
        first, depth = np.flatnonzero(covered), np.full(height * width, np.inf, np.float32)
        depth[first], middles = trace(first, np.full((1, 2), 0.5))
        covered[:] = False
        outline(depth.reshape(height, width), self.camera.focal, covered)
        edge = np.flatnonzero(covered)
        inner = np.flatnonzero((depth[first] < np.inf) & ~covered.ravel()[first])
        return Shot(
            floor, np.r_[first[inner], edge], np.r_[middles.take(inner, 0), trace(edge, SUBPIXELS)[1]]
        )

    def _surface(self, caster: Caster, points: Floats, colors: Floats) -> Floats:
        """The rows that `shade` reads. Shadows are tested at some vertices, and spread to soften them."""
        normals = unit(self._to_vertices @ area_normals(points, self._wide_faces)).astype(np.float32)
        tested, light = self._tested, self.camera.light
        starts, lit = points[tested] + CLEARANCE * normals[tested], np.zeros((len(points), 2), np.float32)
        sunny = normals[tested] @ light > 0.05
        lit[tested, 0] = 0.5
        lit[tested[sunny], 0] = ~caster.blocked(rays_from(starts[sunny], light))
        lit[tested, 1] = ~caster.blocked(rays_from(starts, normals[tested] + 0.5 * UP))
        shares = (self._spread(lit) + 1e-6) / self._reached
        return np.hstack([normals, np.broadcast_to(colors, points.shape), shares], dtype=np.float32)

    def _floor(self, caster: Caster, points: Floats) -> Ints:
        """The shadow is dark and sharp where the body is near the floor, and faint and wide elsewhere."""
        camera, (width, height) = self.camera, self.camera.size
        shape = np.array([width, height]) // SHADOW_PIXEL + 1
        reach = camera.project(onto_floor(points[:: len(points) // 2000 + 1], camera.light)) / SHADOW_PIXEL
        low, high = (np.clip(end, 0, shape).astype(int) for end in (reach.min(0) - 3, reach.max(0) + 4))
        y, x = np.mgrid[low[1] : high[1], low[0] : high[0]].reshape(2, -1)
        directions = np.c_[(np.c_[x, y] + 0.5) * SHADOW_PIXEL, np.ones(len(x))] @ camera.unproject
        spots = camera.eye + directions * (camera.eye[1] / np.maximum(-directions[:, 1:2], 1e-6))
        distance = caster.cast(rays_from(spots - CLEARANCE * camera.light, camera.light)).distance
        near = np.exp(-distance / 0.09)
        total = np.zeros(shape[::-1], np.float32)
        for darkness, blur in ((0.62 * near, 0.0012), (0.4 * (distance < np.inf) * (1 - near), 0.006)):
            layer = np.zeros(shape[::-1], np.uint8)
            layer[y, x] = 255 * darkness
            radius = blur * camera.focal / 3 / SHADOW_PIXEL + 0.4
            total += np.asarray(Image.fromarray(layer).filter(ImageFilter.GaussianBlur((2 * radius, radius))))
        box = (0, 0, width / SHADOW_PIXEL, height / SHADOW_PIXEL)
        levels = Image.fromarray(np.minimum(total / 255, 1) * np.float32(SHADOW_LEVELS - 1) + 0.5)
        return np.asarray(levels.resize(camera.size, Image.Resampling.BILINEAR, box)).astype(np.uint8)
