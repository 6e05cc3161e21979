"""Opening a USD stage, and mending what USD would pass over. Changes go to the unsaved session layer."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Sdf, Tf, Usd, UsdGeom, UsdSkel

from tasks.load.checks import bad_file

EARLIEST = Usd.TimeCode.EarliestTime()
ARRAYS = {
    "Mesh": ("points", "normals", "faceVertexCounts", "faceVertexIndices", "holeIndices"),
    "Skeleton": ("bindTransforms", "restTransforms"),
    "SkelAnimation": ("translations", "rotations", "scales", "blendShapeWeights"),
    "BlendShape": ("offsets", "pointIndices"),
}


def _check_rates(path: Path, root: Any) -> None:
    """USD hangs if any layer has a rate of 0, so this comes before they are composed."""
    layers = [root]
    for layer in layers:
        for key in ("framesPerSecond", "timeCodesPerSecond"):  # the second defaults to the first
            if not 0 < (rate := getattr(layer, key)) < np.inf:
                whose = "its" if layer == root else f"{layer.GetDisplayName()}'s"
                raise bad_file(path, f"{whose} {key} is {rate:g}", "Give it a positive rate.")
        for name in filter(None, layer.GetCompositionAssetDependencies()):
            with suppress(Tf.ErrorException):  # composing reports those that matter
                if (other := Sdf.Layer.FindOrOpenRelativeToLayer(layer, name)) and other not in layers:
                    layers.append(other)


def open_stage(path: Path, notes: list[str]) -> Any:
    if not (root := Sdf.Layer.FindOrOpen(str(path.absolute()))):
        raise bad_file(path, "USD cannot open it")
    _check_rates(path, root)
    stage = Usd.Stage.Open(root)
    for error in stage.GetCompositionErrors():
        text = str(error).strip().splitlines()[0]
        if ".mtlx@" in text.lower():
            notes.append("MaterialX files are not read, so their materials are left out.")
        else:
            cause = f"a part of it cannot be found ({text[:200]})"
            raise bad_file(path, cause, "Put the missing file in place, or export the stage flattened.")
    stage.SetEditTarget(stage.GetSessionLayer())
    # Skins cannot be baked into instances.
    while instances := [prim for prim in stage.Traverse() if prim.IsInstance()]:
        for prim in instances:
            prim.SetInstanceable(False)
    for prim in list(stage.Traverse()):
        for name in ARRAYS.get(prim.GetTypeName(), ()):
            _mend_type(path, prim.GetAttribute(name))
        _mend_binding(prim, notes)
    return stage


def _mend_type(path: Path, attribute: Any) -> None:
    """Numbers of another precision are converted. USD would take them for no value at all."""
    value, wanted = attribute.Get(EARLIEST), attribute.GetTypeName()
    kind = wanted.type.pythonClass
    if value is None or isinstance(value, kind):
        return
    like = np.asarray(kind(1))
    samples = {time: attribute.Get(time) for time in attribute.GetTimeSamples() or [Usd.TimeCode.Default()]}
    for time, sample in samples.items():
        given = np.asarray(sample)
        fits = given.ndim == like.ndim and given.shape[1:] == like.shape[1:]
        if not (fits and np.can_cast(given.dtype, like.dtype, "same_kind")):
            found = attribute.GetPropertyStack(EARLIEST)[-1].typeName
            raise bad_file(path, f"{attribute.GetPath()} is of the type {found}, but must be {wanted}")
        attribute.Set(kind.FromNumpy(np.ascontiguousarray(given, like.dtype)), time)


def _mend_binding(prim: Any, notes: list[str]) -> None:
    """Older exporters leave out the schema, without which USD now ignores a skin."""
    names = prim.GetAuthoredPropertyNames()
    if not any(name.startswith(("skel:", "primvars:skel:")) for name in names):
        return
    if not prim.HasAPI(UsdSkel.BindingAPI):
        UsdSkel.BindingAPI.Apply(prim)
    if prim.IsA(UsdGeom.Mesh) and not UsdSkel.Root.Find(prim):
        notes.append(f"{prim.GetPath()} is under no SkelRoot, so no skeleton moves it. Put it under one.")
