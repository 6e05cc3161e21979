"""An Alembic polygon mesh or subdivision cage, with its UVs, colours and normals."""

from pathlib import Path
from typing import Any

import numpy as np
from alembic3d import Abc, AbcGeom

from tasks.load.alembic_samples import Samples, matrix_at, points_at
from tasks.load.primvars import Corners, Primvar
from tasks.load.scene_clip import SceneMesh, Track
from tasks.load.shading import authored_shading
from tasks.load.visibility import Switch
from tasks.model.appearance import Appearance
from tasks.model.arrays import Floats, Ints

Scope = AbcGeom.GeometryScope
INTERPOLATIONS = {
    Scope.kConstantScope: "constant",
    Scope.kUniformScope: "uniform",
    Scope.kVaryingScope: "varying",
    Scope.kVertexScope: "vertex",
    Scope.kFacevaryingScope: "faceVarying",
}


class AlembicMesh(SceneMesh):
    is_clockwise = True

    def __init__(
        self, path: Path, item: Any, name: str, above: tuple[Samples, ...], shown: Switch, notes: list[str]
    ) -> None:
        self.path, self.schema, self.transforms, self.notes = path, item.getSchema(), above, notes
        self.place, self.name, self.visibility = item.getFullName(), name, shown
        self.is_cage = isinstance(item, AbcGeom.ISubD)
        self.positions = Samples(path, self.schema.getPositionsProperty())
        self.sizes = Samples(path, self.schema.getFaceCountsProperty())
        self.indices = Samples(path, self.schema.getFaceIndicesProperty())
        self.polygons_vary = self.sizes.track.changes or self.indices.track.changes
        self.has_faces = any(len(self.sizes[k]) for k in range(self.sizes.source.getNumSamples()))

    def tracks(self) -> list[Track]:
        return [samples.track for samples in (self.positions, *self.transforms)]

    def points(self, time: float) -> Floats:
        return points_at(self.positions, time)

    def matrix(self, time: float) -> Floats:
        return matrix_at(self.transforms, time)

    def polygons(self, time: float) -> tuple[Ints, Ints]:
        return np.array(self.sizes.held(time), np.int64), np.array(self.indices.held(time), np.int64)

    def holes(self, time: float) -> Ints:
        if self.is_cage and (holes := self.schema.getHolesProperty()).valid() and holes.getNumSamples():
            return np.array(Samples(self.path, holes).held(time), np.int64)
        return np.empty(0, np.int64)

    def appearance(self, corners: Corners, time: float) -> Appearance:
        def read(parameter: Any, width: int) -> Floats | None:
            return corners.values(_primvar(parameter, time), width, self.notes)

        shading, colors = None, self._colors()
        if not self.is_cage and (normals := read(self.schema.getNormalsParam(), 3)) is not None:
            points = self.points(time)[corners.indices[corners.corners]]
            shading = authored_shading(normals, points, self.matrix(time)[:3, :3].T)
        return Appearance(uvs=read(self.schema.getUVsParam(), 2), colors=read(colors, 3), shading=shading)

    def _colors(self) -> Any:
        """The first colour set, or None."""
        extras = self.schema.getArbGeomParams()
        for header in extras.propertyheaders if extras.valid() else ():
            for kind in (AbcGeom.IC3fGeomParam, AbcGeom.IC4fGeomParam):
                if kind.matches(header):
                    return kind(extras, header.getName())
        return None


def _primvar(parameter: Any, time: float) -> Primvar | None:
    if parameter is None or not parameter.valid() or not parameter.getNumSamples():
        return None
    sample = parameter.getExpandedValue(Abc.ISampleSelector(float(time)))
    values = sample.getVals()
    if hasattr(values, "r"):  # arrays of colours have no buffer, but a copy of one channel has
        values = np.transpose([np.array(channel + 0) for channel in (values.r, values.g, values.b)])
    interpolation = INTERPOLATIONS.get(parameter.getScope(), "unknown")
    return Primvar(parameter.getName(), interpolation, np.array(values, np.float32, ndmin=2))
