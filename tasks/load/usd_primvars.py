"""What a USD mesh holds at its corners: UV sets, display colours, normals and bound materials."""

from typing import Any, NamedTuple

import numpy as np
from pxr import UsdGeom, UsdShade

from tasks.load.primvars import Corners, Primvar
from tasks.load.shading import authored_shading, polygon_shading
from tasks.load.usd_materials import UsdMaterials
from tasks.model.appearance import FLAT, WHITE, Appearance, Material, Shading
from tasks.model.arrays import Floats


def _primvar(primvar: Any, time: float) -> Primvar | None:
    if not primvar or not primvar.HasAuthoredValue():
        return None
    values = np.array(primvar.ComputeFlattened(time) or [], np.float32)
    values = values.reshape(len(values), -1) if values.size else np.empty((0, 0), np.float32)
    return Primvar(primvar.GetPrimvarName(), primvar.GetInterpolation(), values)


class Rest(NamedTuple):
    """A mesh before it is skinned."""

    points: Floats
    normals: Primvar | None
    linear: Floats  # [3, 3] of its transform

    @staticmethod
    def of(mesh: Any, time: float) -> "Rest":
        normals = _primvar(UsdGeom.PrimvarsAPI(mesh).GetPrimvar("normals"), time)
        if normals is None and (values := mesh.GetNormalsAttr().Get(time)):
            normals = Primvar("normals", mesh.GetNormalsInterpolation(), np.array(values, np.float32))
        linear = np.array(mesh.ComputeLocalToWorldTransform(time))[:3, :3].T
        return Rest(np.array(mesh.GetPointsAttr().Get(time)), normals, linear)


def usd_appearance(mesh: Any, rest: Rest, corners: Corners, materials: UsdMaterials) -> Appearance:
    primvars, time, notes = UsdGeom.PrimvarsAPI(mesh), materials.time, materials.notes

    def read(name: str, width: int) -> Floats | None:
        return corners.values(_primvar(primvars.FindPrimvarWithInheritance(name), time), width, notes)

    names = [
        primvar.GetPrimvarName()
        for primvar in primvars.GetPrimvarsWithValues()
        if primvar.GetTypeName().role == "TextureCoordinate" or primvar.GetTypeName() == "float2[]"
    ]
    named = {name: read(name, 2) for name in sorted(names, key=lambda name: name != "st")}
    uv_sets = {name: uvs for name, uvs in named.items() if uvs is not None}

    prims, polygon_material = [mesh.GetPrim()], np.zeros(len(corners.sizes), np.int64)
    for subset in UsdShade.MaterialBindingAPI(mesh).GetMaterialBindSubsets():
        members = np.array(subset.GetIndicesAttr().Get(time) or [], np.int64)
        polygon_material[np.isin(np.arange(len(corners.sizes)), members)] = len(prims)
        prims.append(subset.GetPrim())
    sides = mesh.GetDoubleSidedAttr()  # few files state it, and most renderers then draw both
    bound = [materials.bound(prim, tuple(uv_sets), sides.Get() or not sides.IsAuthored()) for prim in prims]
    face_material = np.repeat(polygon_material, corners.sizes - 2)

    # Display colours show where there is no material, or where it leaves its colour to a primvar.
    colors = None
    for index, surface in enumerate(bound):
        name, chosen = surface.color_primvar if surface else "displayColor", face_material == index
        if name and chosen.any() and (own := read(name, 3)) is not None:
            colors = np.where(chosen[:, None, None], own, np.float32(1) if colors is None else colors)
    plain = Material() if colors is None else Material(WHITE)
    return Appearance(
        tuple(surface.material if surface else plain for surface in bound) if any(bound) else (),
        face_material if any(bound) else None,
        colors=colors,
        uv_sets=tuple(uv_sets.values()),
        shading=_shading(mesh, rest, corners, notes),
    )


def _shading(mesh: Any, rest: Rest, corners: Corners, notes: list[str]) -> Shading | None:
    """With no normals, a subdivision surface is smooth and a polygonal mesh is flat."""
    if (normals := corners.values(rest.normals, 3, notes)) is not None:
        return authored_shading(normals, rest.points[corners.indices[corners.corners]], rest.linear)
    if mesh.GetSubdivisionSchemeAttr().Get() in (UsdGeom.Tokens.none, UsdGeom.Tokens.bilinear):
        return polygon_shading(np.full(len(corners.sizes), FLAT), corners.sizes)
    return None
