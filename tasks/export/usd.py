"""USD with a mesh for each layer, and time-sampled points, normals and display colours."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Gf, Sdf, Tf, Usd, UsdGeom, UsdShade, Vt

from tasks.export.clip import Clip, Layer
from tasks.export.colors import baked_colors, corner_colors
from tasks.export.names import material_names
from tasks.export.ownership import SIGNATURE
from tasks.export.shading import Normals
from tasks.export.usd_materials import PreviewSurface, beyond_preview_surface, uv_name
from tasks.geometry.topology import compact
from tasks.model.arrays import Floats, Ints
from tasks.model.errors import OutputError
from tasks.runtime.files import atomic_file

Types = Sdf.ValueTypeNames
STEP = 1e-3  # frames; USD interpolates between all samples


def write_usd(path: Path, clip: Clip) -> list[str]:
    """Returns notes for the user."""
    sequence, notes = clip.sequence, list[str]()
    stage = Usd.Stage.CreateInMemory("morph.usdc")
    stage.GetRootLayer().documentation = SIGNATURE
    UsdGeom.SetStageUpAxis(stage, (sequence.up_axis or "y").upper())
    UsdGeom.SetStageMetersPerUnit(stage, sequence.meters_per_unit or 1.0)
    stage.SetTimeCodesPerSecond(float(sequence.fps))
    stage.SetFramesPerSecond(float(sequence.fps))
    stage.SetStartTimeCode(0)
    stage.SetEndTimeCode(len(sequence.vertices) - 1)
    root = UsdGeom.Xform.Define(
        stage, f"/{Tf.MakeValidIdentifier(path.stem.encode(errors='replace').decode())}"
    )
    stage.SetDefaultPrim(root.GetPrim())
    for layer, names in zip(clip.layers, material_names(clip, Tf.MakeValidIdentifier), strict=True):
        if layer.shown.any():
            layer = _without_lines(layer)
            mesh = UsdGeom.Mesh.Define(stage, root.GetPath().AppendChild(layer.name or "mesh"))
            _add_surface(mesh, layer, sequence.vertices)
            _add_switches(mesh, layer)
            if layer.look.has_color:
                _add_colors(mesh, layer, clip)
                notes += _add_materials(mesh, layer, names, path.parent)
    with atomic_file(path) as draft:
        try:
            if not stage.GetRootLayer().Export(str(draft)):
                raise OSError("USD refused to write it")
        except Tf.ErrorException as error:
            raise OutputError(f"Cannot write {path}. Free some space, or choose another folder.") from error
    return notes


def _without_lines(layer: Layer) -> Layer:
    """Blender drops a triangle that names a vertex twice, and with it the materials of all the others."""
    kept, parents = (layer.faces != np.roll(layer.faces, 1, axis=1)).all(axis=1), layer.parents
    if kept.all() or not kept.any():
        return layer
    parents = parents and replace(parents, parent=parents.parent[kept], bary=parents.bary[kept])
    return replace(layer, faces=layer.faces[kept], look=layer.look.of_faces(kept), parents=parents)


def _vectors(values: Floats) -> Any:
    return Vt.Vec3fArray.FromNumpy(np.ascontiguousarray(values, np.float32).reshape(-1, 3))


def _integers(values: Ints) -> Any:
    return Vt.IntArray.FromNumpy(values.astype(np.int32).ravel())


def _add_surface(mesh: Any, layer: Layer, vertices: Floats) -> None:
    faces, used = compact(layer.faces) if layer.name else (layer.faces, slice(None))
    mesh.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
    mesh.CreateDoubleSidedAttr(any(material.double_sided for material in layer.materials))
    mesh.CreateFaceVertexCountsAttr(_integers(np.full(len(faces), 3)))
    mesh.CreateFaceVertexIndicesAttr(_integers(faces))
    primvars, normals = UsdGeom.PrimvarsAPI(mesh), Normals(layer, vertices)
    if normals.is_per_vertex:
        mesh.SetNormalsInterpolation(UsdGeom.Tokens.vertex)
        directions = mesh.GetNormalsAttr()
    else:
        directions = primvars.CreatePrimvar("normals", Types.Normal3fArray, UsdGeom.Tokens.faceVarying)
        directions.SetIndices(_integers(normals.groups))
    for frame in layer.frames.tolist():
        positions = _vectors(vertices[frame][used])
        mesh.GetPointsAttr().Set(positions, frame)
        directions.Set(_vectors(normals.at(frame)), frame)
        mesh.GetExtentAttr().Set(UsdGeom.PointBased.ComputeExtent(positions), frame)
    for number, uvs in enumerate(layer.look.all_uvs):
        primvar = primvars.CreatePrimvar(uv_name(number), Types.TexCoord2fArray, UsdGeom.Tokens.faceVarying)
        primvar.Set(Vt.Vec2fArray.FromNumpy(np.ascontiguousarray(uvs, np.float32).reshape(-1, 2)))


def _add_switches(mesh: Any, layer: Layer) -> None:
    """Blender does not import animated visibility, so a hidden layer is also scaled to nothing."""
    if not len(layer.switches):
        return
    scale, visibility = mesh.AddScaleOp(), mesh.CreateVisibilityAttr()
    for frame in layer.switches.tolist():
        for time, shown in ((frame - 0.5 - STEP, layer.shown[frame - 1]), (frame - 0.5, layer.shown[frame])):
            scale.Set(Gf.Vec3f(float(shown)), time)
            visibility.Set(UsdGeom.Tokens.inherited if shown else UsdGeom.Tokens.invisible, time)


def _add_colors(mesh: Any, layer: Layer, clip: Clip) -> None:
    if layer.fade is None:
        mesh.CreateDisplayColorPrimvar(UsdGeom.Tokens.faceVarying).Set(_vectors(corner_colors(layer)))
        return
    start, primvar = baked_colors(clip), mesh.CreateDisplayColorPrimvar(UsdGeom.Tokens.vertex)
    for frame in layer.frames.tolist():
        primvar.Set(_vectors(clip.faded(frame, start)), frame)


def _add_materials(mesh: Any, layer: Layer, names: list[str], folder: Path) -> list[str]:
    stage, scope = mesh.GetPrim().GetStage(), mesh.GetPath().GetParentPath().AppendChild("materials")
    UsdGeom.Scope.Define(stage, scope)
    binding, used, notes = (
        UsdShade.MaterialBindingAPI.Apply(mesh.GetPrim()),
        np.unique(layer.face_material),
        [],
    )
    for index in used:
        own, rows, colors = (
            layer.materials[index],
            np.flatnonzero(layer.face_material == index),
            layer.look.colors,
        )
        # A preview surface cannot multiply by vertex colours, so with those it shows the display colour.
        is_tinted = bool(layer.fade or (colors is not None and (colors[rows] < 0.99).any()))
        if lost := beyond_preview_surface(own) + ["vertex colours"] * bool(is_tinted and own.texture):
            notes.append(f"In USD, material {names[index]} is without its {', '.join(lost)}. GLB has it all.")
        surface = PreviewSurface(stage, scope.AppendChild(names[index]), folder)
        material = surface.define(own, shows_display_color=is_tinted and not own.texture)
        if index == used[0]:
            binding.Bind(material)
        if len(used) > 1:
            subset = binding.CreateMaterialBindSubset(names[index], _integers(rows))
            UsdShade.MaterialBindingAPI.Apply(subset.GetPrim()).Bind(material)
    return notes
