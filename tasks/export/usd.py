"""USD with time-sampled points, normals and display colours."""

from pathlib import Path
from typing import Any

import numpy as np
from pxr import Gf, Sdf, Tf, Usd, UsdGeom, UsdShade, Vt

from tasks.export.clip import Clip
from tasks.export.colors import corner_colors, vertex_colors
from tasks.export.ownership import SIGNATURE
from tasks.export.shading import smooth_normals
from tasks.export.textures import write_texture
from tasks.model.appearance import ROUGHNESS, Material
from tasks.model.arrays import Floats
from tasks.model.errors import OutputError
from tasks.runtime.files import atomic_file

Types = Sdf.ValueTypeNames


def write_usd(path: Path, clip: Clip) -> None:
    sequence = clip.sequence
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
    mesh = UsdGeom.Mesh.Define(stage, root.GetPath().AppendChild("mesh"))
    _add_surface(mesh, clip)
    _add_colors(mesh, clip)
    _add_materials(mesh, clip, path.parent)
    with atomic_file(path) as draft:
        try:
            if not stage.GetRootLayer().Export(str(draft)):
                raise OSError("USD refused to write it")
        except Tf.ErrorException as error:
            raise OutputError(f"Cannot write {path}. Free some space, or choose another folder.") from error


def _vectors(values: Floats) -> Any:
    return Vt.Vec3fArray.FromNumpy(np.ascontiguousarray(values, np.float32).reshape(-1, 3))


def _add_surface(mesh: Any, clip: Clip) -> None:
    vertices, faces = clip.sequence.vertices, clip.sequence.faces
    mesh.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
    mesh.CreateDoubleSidedAttr(True)
    mesh.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(np.full(len(faces), 3, np.int32)))
    mesh.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(faces.astype(np.int32).ravel()))
    mesh.SetNormalsInterpolation(UsdGeom.Tokens.vertex)
    for frame, points in enumerate(vertices):
        positions = _vectors(points)
        mesh.GetPointsAttr().Set(positions, frame)
        mesh.GetNormalsAttr().Set(_vectors(smooth_normals(points, faces)), frame)
        mesh.GetExtentAttr().Set(UsdGeom.PointBased.ComputeExtent(positions), frame)
    if clip.look.uvs is not None:
        uvs = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar("st", Types.TexCoord2fArray, UsdGeom.Tokens.faceVarying)
        uvs.Set(Vt.Vec2fArray.FromNumpy(np.ascontiguousarray(clip.look.uvs, np.float32).reshape(-1, 2)))


def _add_colors(mesh: Any, clip: Clip) -> None:
    if not clip.look.has_color:
        return
    vertices, faces = clip.sequence.vertices, clip.sequence.faces
    corners = corner_colors(clip.look, len(faces))
    if clip.fade is None:
        mesh.CreateDisplayColorPrimvar(UsdGeom.Tokens.faceVarying).Set(_vectors(corners))
        return
    start = vertex_colors(corners, faces, vertices.shape[1])
    primvar = mesh.CreateDisplayColorPrimvar(UsdGeom.Tokens.vertex)
    for frame in range(len(vertices)):
        primvar.Set(_vectors(clip.fade.at(frame, start)), frame)


def _add_materials(mesh: Any, clip: Clip, folder: Path) -> None:
    look = clip.look
    if not look.has_color:
        return
    stage, root = mesh.GetPrim().GetStage(), mesh.GetPath().GetParentPath()
    binding = UsdShade.MaterialBindingAPI.Apply(mesh.GetPrim())
    # A preview surface cannot multiply by vertex colours, so with those it shows the display colour.
    if look.colors is not None or look.face_material is None:
        binding.Bind(_material(stage, root.AppendChild("colors"), None, folder))
        return
    used = np.unique(look.face_material)
    for index in used:
        material = _material(stage, root.AppendChild(f"material_{index}"), look.materials[index], folder)
        if index == used[0]:
            binding.Bind(material)
        if len(used) > 1:
            triangles = Vt.IntArray.FromNumpy(np.flatnonzero(look.face_material == index).astype(np.int32))
            subset = binding.CreateMaterialBindSubset(f"part_{index}", triangles)
            UsdShade.MaterialBindingAPI.Apply(subset.GetPrim()).Bind(material)


def _material(stage: Any, path: Any, material: Material | None, folder: Path) -> Any:
    """A preview surface for the material, or for the display colour if there is none."""

    def shader(kind: str, **inputs: tuple[Any, Any]) -> Any:
        node = UsdShade.Shader.Define(stage, path.AppendChild(kind))
        node.CreateIdAttr(kind)
        for name, (value_type, value) in inputs.items():
            socket = node.CreateInput(name, value_type)
            socket.ConnectToSource(value) if isinstance(value, UsdShade.Output) else socket.Set(value)
        return node

    result = UsdShade.Material.Define(stage, path)
    if material is None:
        reader = shader("UsdPrimvarReader_float3", varname=(Types.String, "displayColor"))
        color = reader.CreateOutput("result", Types.Float3)
    elif texture := material.texture:
        reader = shader("UsdPrimvarReader_float2", varname=(Types.String, "st"))
        color = shader(
            "UsdUVTexture",
            file=(Types.Asset, f"./{write_texture(folder, texture)}"),
            st=(Types.Float2, reader.CreateOutput("result", Types.Float2)),
            wrapS=(Types.Token, texture.wrap_u.name),
            wrapT=(Types.Token, texture.wrap_v.name),
            scale=(Types.Float4, Gf.Vec4f(*material.color, 1)),
            sourceColorSpace=(Types.Token, "sRGB"),
        ).CreateOutput("rgb", Types.Float3)
    else:
        color = Gf.Vec3f(*material.color)
    surface = shader(
        "UsdPreviewSurface", diffuseColor=(Types.Color3f, color), roughness=(Types.Float, ROUGHNESS)
    )
    result.CreateSurfaceOutput().ConnectToSource(surface.CreateOutput("surface", Types.Token))
    return result
