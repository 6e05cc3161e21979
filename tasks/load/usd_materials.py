"""The diffuse colours of USD meshes: preview surfaces, their textures, and display colours."""

from dataclasses import replace
from typing import Any

import numpy as np
from pxr import Ar, UsdGeom, UsdShade

from tasks.load.textures import decode_texture
from tasks.model.appearance import WHITE, Appearance, Material, Wrap
from tasks.model.arrays import Floats, Ints


class UsdMaterials:
    def __init__(self, time: float, notes: list[str]) -> None:
        self.time, self.notes = time, notes
        self._known: dict[Any, Material | None] = {}

    def appearance(self, mesh: Any, sizes: Ints, indices: Ints, corners: Ints) -> Appearance:
        polygon = np.repeat(np.arange(len(sizes)), sizes)[corners]
        places = {"constant": 0 * corners, "uniform": polygon, "faceVarying": corners}
        places |= dict.fromkeys(("vertex", "varying"), indices[corners])
        primvars = UsdGeom.PrimvarsAPI(mesh)
        uv_sets = [p for p in primvars.GetPrimvarsWithValues() if p.GetTypeName().role == "TextureCoordinate"]
        uvs = self._at_corners(next(filter(None, [primvars.GetPrimvar("st"), *uv_sets]), None), places, 2)

        bound, polygon_material = [self._bound(mesh.GetPrim())], np.zeros(len(sizes), np.int64)
        for subset in UsdShade.MaterialBindingAPI(mesh).GetMaterialBindSubsets():
            members = np.array(subset.GetIndicesAttr().Get(self.time) or [], np.int64)
            polygon_material[np.isin(np.arange(len(sizes)), members)] = len(bound)
            bound.append(self._bound(subset.GetPrim()))
        if any(bound):
            return Appearance(tuple(m or Material() for m in bound), polygon_material[polygon[:, 0]], uvs)
        colors = self._at_corners(primvars.FindPrimvarWithInheritance("displayColor"), places, 3)
        return Appearance(uvs=uvs, colors=colors)

    def _at_corners(self, primvar: Any, places: dict[str, Ints], width: int) -> Floats | None:
        if not primvar or not primvar.HasAuthoredValue():
            return None
        values = np.array(primvar.ComputeFlattened(self.time) or [], np.float32, ndmin=2)
        rows = places.get(primvar.GetInterpolation())
        if rows is None or values.shape[1] < width or rows.max() >= len(values):
            self.notes.append(
                f"The primvar {primvar.GetPrimvarName()} does not fit its mesh, and is left out."
            )
            return None
        return np.nan_to_num(values[:, :width], posinf=0, neginf=0)[rows]

    def _bound(self, prim: Any) -> Material | None:
        material, _ = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()
        if material and material.GetPath() not in self._known:
            self._known[material.GetPath()] = self._diffuse(material.ComputeSurfaceSource()[0])
        return self._known[material.GetPath()] if material else None

    def _diffuse(self, surface: Any) -> Material | None:
        """None where the surface leaves its colour to a primvar, or is no preview surface."""
        socket = surface.GetInput("diffuseColor") if surface else None
        for source in socket.GetValueProducingAttributes() if socket else ():
            if (color := source.Get(self.time)) is not None:
                return Material(_rgb(color))
            shader = UsdShade.Shader(source.GetPrim())
            if shader and shader.GetShaderId() == "UsdUVTexture":
                return self._textured(shader)
        return None

    def _textured(self, shader: Any) -> Material:
        def value(name: str) -> Any:
            sources = socket.GetValueProducingAttributes() if (socket := shader.GetInput(name)) else ()
            return sources[0].Get(self.time) if sources else None

        file = value("file")
        found = getattr(file, "resolvedPath", "")
        asset = Ar.GetResolver().OpenAsset(Ar.ResolvedPath(found)) if found else None
        data = bytes(asset.GetBuffer()) if asset else None
        texture = decode_texture(data, getattr(file, "path", "of a material"), self.notes)
        if texture is None:
            return Material()
        wrap_u, wrap_v = (Wrap.__members__.get(value(name), Wrap.repeat) for name in ("wrapS", "wrapT"))
        return Material(_rgb(value("scale") or WHITE), replace(texture, wrap_u=wrap_u, wrap_v=wrap_v))


def _rgb(color: Any) -> tuple[float, ...]:
    return tuple(np.nan_to_num(np.resize(np.array(color, float), 3)).clip(0, 1).tolist())
