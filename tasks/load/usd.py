"""USD stages: time-sampled points and transforms, and UsdSkel skins and blend shapes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Sdf, Tf, Usd, UsdGeom, UsdSkel, UsdUtils

from tasks.load.bind_pose import upright
from tasks.load.checks import bad_file, check_faces, check_size, cut_off
from tasks.load.keyframes import sample_times
from tasks.load.merge import merge_appearances
from tasks.load.polygons import triangle_corners
from tasks.load.primvars import Corners
from tasks.load.usd_materials import UsdMaterials
from tasks.load.usd_primvars import Rest, usd_appearance
from tasks.load.usd_skin import read_skin
from tasks.model.arrays import Floats, Ints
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
        stage = _open(path)
        meshes = _visible_meshes(path, stage, notes)
        times, fps = _times(path, stage, notes)
        counts = [len(mesh.GetPointsAttr().Get(times[0])) for mesh in meshes]
        check_size(path, len(times), sum(counts))
        skin = read_skin(stage, meshes, times[0])
        rests = [Rest.of(mesh, times[0]) for mesh in meshes]  # baking poses the points, but not all normals
        if not UsdSkel.BakeSkinning(stage.Traverse()):
            raise bad_file(path, "its skinning cannot be evaluated")

        vertices = np.empty((len(times), sum(counts), 3), np.float32)
        materials, faces, looks, start = UsdMaterials(times[0], notes), [], [], 0
        for mesh, count, rest in zip(meshes, counts, rests, strict=True):
            own = vertices[:, start : start + count]
            _fill_points(path, mesh, times, own)
            sizes, indices, corners = _polygons(path, mesh, times, own[0])
            looks.append(usd_appearance(mesh, rest, Corners(sizes, indices, corners), materials))
            faces.append(indices[corners] + start)
            start += count
        parts = tuple(mesh.GetPrim().GetName() for mesh in meshes)
    triangle_counts, triangles = [len(part) for part in faces], np.concatenate(faces)
    up_axis, unit = UsdGeom.GetStageUpAxis(stage).lower(), UsdGeom.GetStageMetersPerUnit(stage)
    if up_axis not in ("y", "z") or not 0 < unit < np.inf:
        raise bad_file(path, f"its upAxis is {up_axis!r} and its metersPerUnit {unit:g}")
    return Character(
        vertices,
        triangles,
        fps,
        merge_appearances(looks, triangle_counts),
        up_axis,
        unit,
        tuple(notes),
        parts,
        np.repeat(np.arange(len(parts)), triangle_counts),
        skin and upright(skin, triangles, vertices, vertices[0]),
    )


def _open(path: Path) -> Any:
    """Every change goes to the session layer, which is never saved."""
    stage = Usd.Stage.Open(str(path.absolute()))
    for error in stage.GetCompositionErrors():
        cause = f"a part of it cannot be found ({str(error).strip().splitlines()[0][:200]})"
        raise bad_file(path, cause, "Put the missing file in place, or export the stage flattened.")
    stage.SetEditTarget(stage.GetSessionLayer())
    # Skins cannot be baked into instances.
    while instances := [prim for prim in stage.Traverse() if prim.IsInstance()]:
        for prim in instances:
            prim.SetInstanceable(False)
    return stage


def _visible_meshes(path: Path, stage: Any, notes: list[str]) -> list[Any]:
    meshes, others = [], set()
    first = Usd.TimeCode.EarliestTime()
    prims = iter(Usd.PrimRange.Stage(stage))
    for prim in prims:
        if prim.IsA(UsdGeom.PointInstancer):
            prims.PruneChildren()
        elif not prim.IsA(UsdGeom.Gprim):
            continue
        shape = UsdGeom.Imageable(prim)
        if shape.ComputePurpose() not in ("default", "render"):
            continue
        if shape.ComputeVisibility(first) == "invisible":
            if shape.GetVisibilityAttr().ValueMightBeTimeVarying():
                notes.append(f"{prim.GetPath()} is hidden at first, and is left out.")
            continue
        mesh = UsdGeom.Mesh(prim)
        if mesh and mesh.GetPointsAttr().Get(first) and mesh.GetFaceVertexCountsAttr().Get(first):
            meshes.append(mesh)
        else:
            others.add("Mesh without faces" if mesh else prim.GetTypeName())
    if not meshes:
        only = f", only: {', '.join(sorted(others))}" if others else ""
        raise bad_file(
            path, f"it holds no visible mesh with faces{only}", "Export a surface, not a point cloud."
        )
    if others:
        notes.append(f"Only meshes are read. Left out: {', '.join(sorted(others))}.")
    return meshes


def _times(path: Path, stage: Any, notes: list[str]) -> tuple[list[float], float]:
    """The time codes to sample, within the stage's own range, and the frame rate."""
    keys: set[float] = set()
    for prim in stage.Traverse():
        is_skeletal = prim.IsA(UsdSkel.Animation)
        if is_skeletal or prim.IsA(UsdGeom.Xform) or prim.IsA(UsdGeom.Boundable):
            for attribute in prim.GetAuthoredAttributes():
                name = attribute.GetName()
                if is_skeletal or name == "points" or name.startswith("xformOp:"):
                    keys.update(attribute.GetTimeSamples())
    codes, rate = np.array(sorted(keys)), stage.GetTimeCodesPerSecond()
    if not 0 < rate < np.inf:
        raise bad_file(path, f"its timeCodesPerSecond is {rate:g}")
    if stage.HasAuthoredTimeCodeRange() and stage.GetStartTimeCode() < stage.GetEndTimeCode():
        codes = codes.clip(stage.GetStartTimeCode(), stage.GetEndTimeCode())
    seconds, fps = sample_times(path, codes / rate, notes)
    return np.round(seconds * rate, 9).tolist(), fps


def _differs(path: Path, mesh: Any, frame: int, time: float) -> Exception:
    return bad_file(
        path,
        f"the connectivity of {mesh.GetPath()} differs from frame {frame} on (time code {time:g})",
        "Every frame needs the same vertices and faces. Export without remeshing.",
    )


def _fill_points(path: Path, mesh: Any, times: list[float], out: Floats) -> None:
    for frame, time in enumerate(times):
        points = np.asarray(mesh.GetPointsAttr().Get(time))
        if points.shape != out.shape[1:]:
            raise _differs(path, mesh, frame, time)
        matrix = np.array(mesh.ComputeLocalToWorldTransform(time))
        out[frame] = points if (matrix == np.eye(4)).all() else points @ matrix[:3, :3] + matrix[3, :3]


def _polygons(path: Path, mesh: Any, times: list[float], points: Floats) -> tuple[Ints, Ints, Ints]:
    """Each face's size, the vertex at every corner, and the corners of each triangle."""
    attributes = mesh.GetFaceVertexCountsAttr(), mesh.GetFaceVertexIndicesAttr()
    first = [attribute.Get(times[0]) for attribute in attributes]
    if any(attribute.ValueMightBeTimeVarying() for attribute in attributes):
        for frame, time in enumerate(times):
            if [attribute.Get(time) for attribute in attributes] != first:
                raise _differs(path, mesh, frame, time)
    sizes, indices = (np.array(values or [], np.int64) for values in first)
    if sizes.sum() != len(indices):
        raise bad_file(path, f"{mesh.GetPath()} claims {sizes.sum():,} corners but holds {len(indices):,}")
    corners = triangle_corners(path, sizes, indices, points)
    check_faces(path, indices[corners], len(points))
    mirrored = mesh.ComputeLocalToWorldTransform(times[0]).GetDeterminant() < 0
    is_left_handed = mesh.GetOrientationAttr().Get() == UsdGeom.Tokens.leftHanded
    return sizes, indices, corners[:, [0, 2, 1]] if mirrored != is_left_handed else corners
