"""USD stages: animated points, transforms and visibility, and UsdSkel skins and blend shapes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Gf, Sdf, Tf, Usd, UsdGeom, UsdSkel, UsdUtils

from tasks.load.bind_pose import upright
from tasks.load.checks import bad_file, cut_off
from tasks.load.scene_clip import SceneClip
from tasks.load.usd_materials import UsdMaterials
from tasks.load.usd_mesh import UsdMesh, played_codes, visibility
from tasks.load.usd_primvars import Rest
from tasks.load.usd_skin import read_skin, skeleton_queries
from tasks.load.usd_stage import EARLIEST, open_stage
from tasks.model.character import Character


@contextmanager
def _explained(path: Path, notes: list[str]) -> Iterator[None]:
    """USD prints its warnings straight to the terminal unless a delegate takes them."""
    warnings = UsdUtils.CoalescingDiagnosticDelegate()
    try:
        yield
    except Tf.ErrorException as error:
        raise cut_off(
            path, f"USD cannot read it ({error.args[0].commentary.strip().splitlines()[0][:120]})"
        ) from error
    finally:
        texts = [item.commentary.strip() for item in warnings.TakeUncoalescedDiagnostics()]
        notes += [f"USD warns: {text}" for text in dict.fromkeys(texts)][:3]
        del warnings


def usd_companions(path: Path) -> list[Path]:
    with _explained(path, []):
        layers, assets, _ = UsdUtils.ComputeAllDependencies(Sdf.AssetPath(str(path.absolute())))
    files = map(Path, [*(layer.realPath for layer in layers), *assets])
    return [file for file in files if file.is_file() and not file.samefile(path)]


def read_usd(path: Path) -> Character:
    notes: list[str] = []
    with _explained(path, notes):
        stage = open_stage(path, notes)
        up_axis, unit = UsdGeom.GetStageUpAxis(stage).lower(), UsdGeom.GetStageMetersPerUnit(stage)
        if up_axis not in ("y", "z") or not 0 < unit < np.inf:
            raise bad_file(path, f"its upAxis is {up_axis!r} and its metersPerUnit {unit:g}")
        start, end = np.divide(played_codes(stage), stage.GetTimeCodesPerSecond())
        clip = SceneClip(path, *_shapes(stage, (start, end), notes), notes, (start, end))
        notes += _unused_animations(stage, clip.meshes)
        for mesh, time in clip.parts:
            mesh.rest = Rest.of(mesh.usd, mesh.code(time))
        skin = read_skin(stage, [(mesh.usd, mesh.code(time)) for mesh, time in clip.parts])
        _bake_skins(path, stage, clip)
        character = clip.character()
    skin = skin and upright(skin, character.faces, character.vertices, character.vertices[0])
    return replace(character, up_axis=up_axis, meters_per_unit=unit, notes=tuple(notes), skin=skin)


def _shapes(stage: Any, span: tuple[float, float], notes: list[str]) -> tuple[list[UsdMesh], set[str]]:
    """The meshes that are meant to be rendered, and the kinds of the other visible shapes."""
    meshes, others = [], set()
    skeletons, materials = skeleton_queries(stage), UsdMaterials(notes)
    prims = iter(Usd.PrimRange.Stage(stage))
    for prim in prims:
        if prim.IsA(UsdGeom.PointInstancer):
            prims.PruneChildren()
        elif not prim.IsA(UsdGeom.Gprim):
            continue
        if UsdGeom.Imageable(prim).ComputePurpose() not in ("default", "render"):
            continue
        mesh = UsdGeom.Mesh(prim)
        if mesh and _is_filled(mesh.GetPointsAttr()) and _is_filled(mesh.GetFaceVertexCountsAttr()):
            meshes.append(UsdMesh(prim, skeletons.get(prim), materials))
        elif visibility(prim).shows_within(*span):
            others.add("Mesh without faces" if mesh else prim.GetTypeName())
    return meshes, others


def _is_filled(attribute: Any) -> bool:
    return bool(attribute.Get(EARLIEST) or any(map(attribute.Get, attribute.GetTimeSamples())))


def _unused_animations(stage: Any, meshes: list[UsdMesh]) -> list[str]:
    used = {mesh.animation for mesh in meshes}
    unused = [str(p.GetPath()) for p in stage.Traverse() if p.IsA(UsdSkel.Animation) and p not in used]
    note = f"Not played, as no visible mesh's skeleton has it as skel:animationSource: {', '.join(unused)}."
    return [note] * bool(unused)


def _bake_skins(path: Path, stage: Any, clip: SceneClip[UsdMesh]) -> None:
    """USD skins only at keys, and would move points straight between those. So every frame gets a key."""
    skinned = [mesh for mesh in clip.meshes if mesh.skeleton]
    if not skinned:
        return
    codes = list(map(skinned[0].code, clip.times.tolist()))
    for attribute in {own.GetPath(): own for mesh in skinned for own in mesh.posing}.values():
        for code, value in [(code, attribute.Get(code)) for code in codes]:
            if value is not None:
                attribute.Set(value, code)
    # It also skins at every frame of the stage's range, however long that is.
    stage.SetStartTimeCode(codes[0])
    stage.SetEndTimeCode(codes[-1])
    if not UsdSkel.BakeSkinning(stage.Traverse(), Gf.Interval(codes[0], codes[-1])):
        raise bad_file(path, "its skinning cannot be evaluated")
