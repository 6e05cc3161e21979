"""One picture of a mesh on the stage: its own look, soft shadows, and extra rays along the outlines."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from PIL import Image, ImageFilter

from tasks.geometry.kernel import plain
from tasks.geometry.mesh import area_normals, unit
from tasks.geometry.topology import compact, weighted_rows
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.report import Wedges
from tasks.report.camera import Camera, onto_floor
from tasks.report.palette import PAPER, SHADOW, ramp
from tasks.report.pixels import albedo, borders, cover, outline, pixel_rays, shade, wedge_normals
from tasks.report.rays import Caster, rays_from
from tasks.report.wedges import smooth_wedges

SHADOW_LEVELS = 40
FLOOR_COLORS = ramp((PAPER, SHADOW), np.linspace(0, 1, SHADOW_LEVELS))
SHADOW_PIXEL = 3  # the floor's shadow is blurred anyway, so it gets one ray for a square of this side
SUBPIXELS = np.array([[1, 3], [3, 7], [5, 1], [7, 5]]) / 8  # a rotated grid
CLEARANCE = 0.004  # shadow rays start this far off the surface
SHADOW_TESTS = 3000  # vertices, or a third of a finer mesh
NO_TEXTURES = np.zeros((0, 1, 1, 3), np.uint8), np.zeros((0, 2), np.int64)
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
    def __init__(self, faces: Ints, count: int, camera: Camera, original: Ints | None = None) -> None:
        """Vertices with one `original` share their shadow, which would otherwise end at each cut."""
        self.faces, self.camera = plain(faces, np.uint32), camera
        self._wide_faces = plain(faces, np.int64)
        original = np.arange(count) if original is None else original
        faces, self._probes = compact(original[faces])
        self._probe_of, count = (
            np.searchsorted(self._probes, original).clip(max=faces.max()),
            len(self._probes),
        )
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
        """Smooth `points` [n, 3] on the stage, with linear `colors` [n, 3] or [3]."""
        wedges = smooth_wedges(self._wide_faces, [np.broadcast_to(colors, points.shape)])
        return self.shoot_look(points, wedges, np.ones(1), NO_TEXTURES)

    def shoot_look(
        self, points: Floats, wedges: Wedges, weights: Floats, textures: tuple[Ints, Ints]
    ) -> Shot:
        """Each of the wedges' looks has its weight. `textures` are the images and their wraps."""
        points, (width, height) = plain(points, np.float32), self.camera.size
        caster, corners = Caster(points, self.faces), points.take(wedges.vertex, 0)
        surface, floor = self._surface(caster, points, wedges), self._floor(caster, points)
        faces, paint = plain(wedges.faces, np.int64), plain(wedges.paint, np.float32)

        def trace(pixels: Ints, offsets: Floats) -> tuple[Floats, Floats]:
            rays = pixel_rays(pixels, offsets, width, self.camera.eye, self.camera.unproject)
            hits, seen = caster.cast(rays), FLOOR_COLORS.take(floor.ravel().take(pixels), 0)
            albedos = albedo(*hits, faces, paint, plain(weights, float), *textures)
            shade(rays, *hits, corners, faces, surface, albedos, self._lights, seen)
            return hits.distance, seen

        covered: Mask = np.zeros((height, width), bool)
        cover(self.camera.project(points), self.faces, covered)
        first, depth = np.flatnonzero(covered), np.full(height * width, np.inf, np.float32)
        depth[first], middles = trace(first, np.full((1, 2), 0.5))
        covered[:] = False
        outline(depth.reshape(height, width), self.camera.focal, covered)
        if len(corners) > len(points) or len(textures[0]):
            borders(first, middles, width, covered.ravel())
        edge = np.flatnonzero(covered)
        inner = np.flatnonzero((depth[first] < np.inf) & ~covered.ravel()[first])
        return Shot(
            floor, np.r_[first[inner], edge], np.r_[middles.take(inner, 0), trace(edge, SUBPIXELS)[1]]
        )

    def _surface(self, caster: Caster, points: Floats, wedges: Wedges) -> Floats:
        """The rows that `shade` reads. Shadows are tested at some vertices, and spread to soften them."""
        facets = area_normals(points, self._wide_faces)
        normals = unit(self._to_vertices @ facets).astype(np.float32)
        tested, light = self._tested, self.camera.light
        starts = points[self._probes[tested]] + CLEARANCE * normals[tested]
        lit = np.zeros((len(normals), 2), np.float32)
        sunny = normals[tested] @ light > 0.05
        lit[tested, 0] = 0.5
        lit[tested[sunny], 0] = ~caster.blocked(rays_from(starts[sunny], light))
        lit[tested, 1] = ~caster.blocked(rays_from(starts, normals[tested] + 0.5 * UP))
        shares = (self._spread(lit) + 1e-6) / self._reached
        smooth = wedge_normals(
            facets,
            plain(wedges.faces, np.int64),
            plain(wedges.groups, np.int64),
            plain(wedges.shares, np.float32),
        )
        return np.hstack([smooth, shares.take(self._probe_of.take(wedges.vertex), 0)], dtype=np.float32)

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
