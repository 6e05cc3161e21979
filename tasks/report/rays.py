"""Open3D's ray caster and nearest points, which need no display."""

import functools
import importlib
import importlib.machinery
import importlib.util
import sys
import threading
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tasks.geometry.mesh import diagonal, face_areas, lengths
from tasks.geometry.nearest import Surface
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.errors import OutputError
from tasks.model.surface import SurfacePoints

INSTALL = (
    "On Debian or Ubuntu, install libgl1, libx11-6, libudev1 and libgomp1, "
    "and for Python 3.13 libegl1, libidn2-0 and libusb-1.0-0."
)
SPECK = 1e-14  # of the squared diagonal: a smaller triangle has no plane
_loading = threading.Lock()


class NoOpen3DError(OutputError):
    """Its cause is the failure to load."""


class Hits(NamedTuple):
    distance: Floats  # [r] in lengths of the ray's direction; infinite for a miss
    face: Ints  # [r]
    uv: Floats  # [r, 2] the shares of the second and third corners


@functools.cache
def _core() -> Any:
    """The compiled module alone: the package round it spends 2 s and 200 MB on Dash, pandas and sklearn."""
    try:
        package = importlib.util.find_spec("open3d")
        if "open3d" in sys.modules or sys.platform != "linux" or not (package and package.origin):
            return importlib.import_module("open3d")
        folder, name = Path(package.origin).parent, "open3d.pybind"
        if (folder / "cpu").is_dir():  # before 0.20
            folder, name = folder / "cpu", "open3d.cpu.pybind"
        spec = importlib.machinery.PathFinder.find_spec(name, [str(folder)])
        assert spec and spec.loader
        core = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(core)
        return core
    except (ImportError, OSError) as error:
        raise NoOpen3DError(
            f"Open3D, which draws the pictures, does not load: {error}. {INSTALL} Or add output=fast."
        ) from error


class Caster:
    """Rays are rows of an origin and a direction, [r, 6] float32."""

    def __init__(self, points: Floats, faces: Ints) -> None:
        with _loading:
            core = _core()
        self._tensor = core.core.Tensor.from_numpy
        self._scene = core.t.geometry.RaycastingScene()
        self._scene.add_triangles(
            self._tensor(np.require(points, np.float32, ["C", "W"])),
            self._tensor(np.require(faces, np.uint32, ["C", "W"])),
        )

    def cast(self, rays: Floats) -> Hits:
        if len(rays) == 0:
            return Hits(np.zeros(0, np.float32), np.zeros(0, np.uint32), np.zeros((0, 2), np.float32))
        found = self._scene.cast_rays(self._tensor(rays))
        return Hits(*(found[key].numpy() for key in ("t_hit", "primitive_ids", "primitive_uvs")))

    def blocked(self, rays: Floats) -> Mask:
        return self._scene.test_occlusions(self._tensor(rays)).numpy() if len(rays) else np.zeros(0, bool)

    def nearest_faces(self, queries: Floats) -> Ints:
        if len(queries) == 0:
            return np.zeros(0, np.uint32)
        found = self._scene.compute_closest_points(self._tensor(np.require(queries, np.float32, ["C", "W"])))
        return found["primitive_ids"].numpy()


class NearestPoints:
    """Exact, unlike a walk, which can stop in a fold or on another shell."""

    def __init__(self, surface: Surface) -> None:
        self.surface, points = surface, surface.points[np.diff(surface.starts) > 0]
        # Open3D works in single precision, so it gets the mesh at the origin and of unit size.
        self._centre, self.size = points.mean(axis=0), diagonal(points) + 1e-30
        scaled = (surface.points - self._centre) / self.size
        areas = face_areas(scaled, surface.faces)
        self._solid = np.flatnonzero(areas >= min(SPECK, areas.max()))
        self._caster = Caster(scaled, surface.faces[self._solid])

    def to(self, queries: Floats) -> tuple[SurfacePoints, Floats]:
        """The points and their distances. A walk from Open3D's triangle restores double precision."""
        start = self._caster.nearest_faces((queries - self._centre) / self.size)
        found = self.surface.walk(self._solid.take(start, mode="clip"), queries)
        return found, lengths(self.surface.at(found) - queries)


def rays_from(origins: Floats, directions: Floats) -> Floats:
    """Either may be a single vector."""
    rays = np.empty((*np.broadcast_shapes(origins.shape, directions.shape)[:-1], 6), np.float32)
    rays[:, :3], rays[:, 3:] = origins, directions
    return rays
