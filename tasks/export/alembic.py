"""Alembic with a mesh for each layer: points and normals in every frame, UVs, colours and face sets."""

from pathlib import Path
from typing import Any

import imath
import numpy as np
from alembic3d import Abc, AbcCoreAbstract, AbcGeom

from tasks.export.clip import Clip, Layer
from tasks.export.colors import baked_colors, corner_colors
from tasks.export.names import material_names
from tasks.export.shading import Normals
from tasks.geometry.topology import compact
from tasks.model.arrays import Floats, Ints
from tasks.model.errors import OutputError
from tasks.model.sequence import MeshSequence
from tasks.runtime.files import atomic_file

CLOCKWISE = [0, 2, 1]
AT_CORNERS = AbcGeom.GeometryScope.kFacevaryingScope
INHERITED, HIDDEN = -1, 0


def write_alembic(path: Path, clip: Clip) -> list[str]:
    """Returns notes for the user."""
    with atomic_file(path) as draft:
        try:
            _write(draft, _legal(path.stem), clip)
            Abc.IArchive(str(draft))  # the end is written as the archive is freed, where errors are lost
        except (RuntimeError, UnicodeError) as error:
            raise OutputError(f"Cannot write {path}. Free some space, or choose another place.") from error
    is_textured = any(material.texture for layer in clip.layers for material in layer.materials)
    return [f"Alembic holds no textures, so {path.name} has them as vertex colours."] * is_textured


def _write(path: Path, name: str, clip: Clip) -> None:
    archive = Abc.OArchive(str(path))
    clock = archive.addTimeSampling(AbcCoreAbstract.TimeSampling(1 / float(clip.sequence.fps), 0.0))
    root = AbcGeom.OXform(archive.getTop(), name)
    root.getSchema().set(_transform(_placement(clip.sequence)))
    for layer, names in zip(clip.layers, material_names(clip, _legal), strict=True):
        if layer.shown.any():
            holder = AbcGeom.OXform(root, layer.name or "mesh", clock)
            mesh = AbcGeom.OPolyMesh(holder, f"{layer.name or 'mesh'}Shape", clock)
            _add_switches(holder, layer, clock)
            _add_surface(mesh.getSchema(), layer, clip.sequence.vertices)
            if layer.look.has_color:
                _add_colors(mesh.getSchema(), layer, clip, clock)
            if layer.look.materials:
                _add_face_sets(mesh.getSchema(), layer, names)


def _legal(name: str) -> str:
    return name.encode(errors="replace").decode().replace("/", "_")


def _placement(sequence: MeshSequence) -> Floats:
    """Alembic states no axes or units, and is read as Y up. The vertices stay, and their root converts."""
    turn = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]) if sequence.up_axis == "z" else np.eye(3)
    return turn * (sequence.meters_per_unit or 1.0)


def _transform(linear: Floats) -> Any:
    matrix, sample = np.eye(4), AbcGeom.XformSample()
    matrix[:3, :3] = linear
    sample.setMatrix(imath.M44d(*matrix.ravel().tolist()))
    return sample


def _vectors(values: Floats) -> Any:
    flat = np.ascontiguousarray(values, np.float32).reshape(-1, values.shape[-1])
    return (imath.V2fArrayFromBuffer if flat.shape[1] == 2 else imath.V3fArrayFromBuffer)(flat)


def _integers(values: Ints) -> Any:
    return imath.IntArrayFromBuffer(values.astype(np.int32).ravel())


def _unsigned(values: Ints) -> Any:
    """The bindings make these only from floats."""
    return imath.UnsignedIntArray(imath.DoubleArrayFromBuffer(values.astype(float).ravel()))


def _add_switches(holder: Any, layer: Layer, clock: int) -> None:
    """Blender does not import animated visibility, so a hidden layer is also scaled to nothing."""
    visibility = AbcGeom.CreateVisibilityProperty(holder, clock)
    for shown in layer.shown.tolist():
        holder.getSchema().set(_transform(shown * np.eye(3)))
        visibility.setValue(INHERITED if shown else HIDDEN)


def _add_surface(schema: Any, layer: Layer, vertices: Floats) -> None:
    faces, used = compact(layer.faces) if layer.name else (layer.faces, slice(None))
    indices, sizes = _integers(faces[:, CLOCKWISE]), _integers(np.full(len(faces), 3))
    normals, needed = Normals(layer, vertices), layer.frames
    groups = _unsigned(normals.groups[:, CLOCKWISE])
    uvs = None if layer.look.uvs is None else _vectors(layer.look.uvs[:, CLOCKWISE])
    corners = _unsigned(np.arange(faces.size))
    for frame in range(len(vertices)):
        if frame and frame not in needed:
            schema.setFromPrevious()
            continue
        # A sample only points at its arrays, so each needs a name until it is written.
        points, directions = _vectors(vertices[frame][used]), _vectors(normals.at(frame))
        sample = AbcGeom.OPolyMeshSchemaSample(points, *(() if frame else (indices, sizes)))
        sample.setNormals(AbcGeom.ON3fGeomParamSample(directions, groups, AT_CORNERS))
        if uvs is not None and not frame:
            sample.setUVs(AbcGeom.OV2fGeomParamSample(uvs, corners, AT_CORNERS))
        schema.set(sample)


def _add_colors(schema: Any, layer: Layer, clip: Clip, clock: int) -> None:
    parameter = AbcGeom.OC3fGeomParam(schema.getArbGeomParams(), "Color", True, AT_CORNERS, 1)
    parameter.setTimeSampling(clock)
    if layer.fade is None:
        start, rows = corner_colors(layer), np.arange(layer.faces.size).reshape(-1, 3)
    else:
        start, rows = baked_colors(clip), layer.faces
    indices = _unsigned(rows[:, CLOCKWISE])
    for frame in range(len(layer.shown) if layer.fade else 1):
        colors = imath.C3fArray(_vectors(clip.faded(frame, start)))
        parameter.set(AbcGeom.OC3fGeomParamSample(colors, indices, AT_CORNERS))


def _add_face_sets(schema: Any, layer: Layer, names: list[str]) -> None:
    """Importers make a material slot of each."""
    for index in np.unique(layer.face_material):
        members = _integers(np.flatnonzero(layer.face_material == index))
        schema.createFaceSet(names[index]).getSchema().set(AbcGeom.OFaceSetSchemaSample(members))
