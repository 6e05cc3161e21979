"""A USD mesh: what moves it, when it shows, and its values at any time."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from pxr import UsdGeom

from tasks.load.checks import MAX_FRAMES
from tasks.load.primvars import Corners
from tasks.load.scene_clip import SceneMesh, Track
from tasks.load.usd_materials import UsdMaterials
from tasks.load.usd_primvars import Rest, usd_appearance
from tasks.load.visibility import SHOWN, Switch
from tasks.model.appearance import Appearance
from tasks.model.arrays import Floats, Ints


class UsdMesh(SceneMesh):
    rest: Rest  # taken before skins are baked, which poses the points but not all normals

    def __init__(self, prim: Any, skeleton: Any, materials: UsdMaterials) -> None:
        """`skeleton` is the query of the one that it is bound to, if any."""
        self.usd, self.skeleton, self.materials = UsdGeom.Mesh(prim), skeleton, materials
        self.place, self.name, self.rate = str(prim.GetPath()), prim.GetName(), _rate(prim)
        self.visibility = visibility(prim)
        self.is_clockwise = self.usd.GetOrientationAttr().Get() == UsdGeom.Tokens.leftHanded
        self._faces = self.usd.GetFaceVertexCountsAttr(), self.usd.GetFaceVertexIndicesAttr()
        self.polygons_vary = any(attribute.ValueMightBeTimeVarying() for attribute in self._faces)

    def code(self, time: float) -> float:
        return round(time * self.rate, 9)

    @cached_property
    def animation(self) -> Any:
        """The prim that animates its skeleton, or None."""
        query = self.skeleton and self.skeleton.GetAnimQuery()
        return query.GetPrim() if query else None

    @cached_property
    def posing(self) -> list[Any]:
        """The keyed attributes that place it or its bones."""
        attributes = list(_transform_attributes(self.usd.GetPrim()))
        if self.skeleton:
            attributes += _transform_attributes(self.skeleton.GetPrim())
        if self.animation:
            names = ("translations", "rotations", "scales", "blendShapeWeights")
            attributes += map(self.animation.GetAttribute, names)
        return [own for own in attributes if own and (own.GetNumTimeSamples() or own.HasSpline())]

    def tracks(self) -> list[Track]:
        return [_track(attribute) for attribute in (self.usd.GetPointsAttr(), *self.posing)]

    def points(self, time: float) -> Floats:
        return np.asarray(self.usd.GetPointsAttr().Get(self.code(time)) or np.empty((0, 3)))

    def matrix(self, time: float) -> Floats:
        return np.array(self.usd.ComputeLocalToWorldTransform(self.code(time)))

    def polygons(self, time: float) -> tuple[Ints, Ints]:
        return self._integers(self._faces[0], time), self._integers(self._faces[1], time)

    def holes(self, time: float) -> Ints:
        return self._integers(self.usd.GetHoleIndicesAttr(), time)

    def appearance(self, corners: Corners, time: float) -> Appearance:
        self.materials.time = self.code(time)
        return usd_appearance(self.usd, self.rest, corners, self.materials)

    def _integers(self, attribute: Any, time: float) -> Ints:
        return np.array(attribute.Get(self.code(time)) or [], np.int64)


def played_codes(stage: Any) -> tuple[float, float]:
    start, end = stage.GetStartTimeCode(), stage.GetEndTimeCode()
    return (start, end) if stage.HasAuthoredTimeCodeRange() and start < end else (-np.inf, np.inf)


def visibility(prim: Any) -> Switch:
    switch = SHOWN
    for own in _lineage(prim):
        if (shape := UsdGeom.Imageable(own)) and (attribute := shape.GetVisibilityAttr()).HasAuthoredValue():
            codes = attribute.GetTimeSamples()
            values = [attribute.Get(code) != UsdGeom.Tokens.invisible for code in codes or [0]]
            switch = switch.under(Switch(np.array(codes) / _rate(prim), np.array(values)))
    return switch


def _rate(prim: Any) -> float:
    return float(prim.GetStage().GetTimeCodesPerSecond())


def _lineage(prim: Any) -> Iterator[Any]:
    while not prim.IsPseudoRoot():
        yield prim
        prim = prim.GetParent()


def _transform_attributes(prim: Any) -> Iterator[Any]:
    for placed in filter(None, map(UsdGeom.Xformable, _lineage(prim))):
        yield from (step.GetAttr() for step in placed.GetOrderedXformOps())
        if placed.GetResetXformStack():
            return


def _track(attribute: Any) -> Track:
    codes = attribute.GetTimeSamples() or _spline_codes(attribute)
    values = map(attribute.Get, codes)
    first = next(values, None)
    return Track(np.array(codes) / _rate(attribute), any(value != first for value in values))


def _spline_codes(attribute: Any) -> list[float]:
    """Every frame in which a spline can change. Past its knots it may loop, or go on along a slope."""
    knots = list(attribute.GetSpline().GetKnots().keys()) if attribute.HasSpline() else []
    if not knots:
        return []
    stage, ends = attribute.GetStage(), [min(knots), max(knots)]
    for side, limit in enumerate(played_codes(stage)):
        if np.isfinite(limit):
            beyond = np.linspace(ends[side], limit, 14).tolist()
            is_inside = limit < ends[1] if side else limit > ends[0]
            if is_inside or len(set(map(attribute.Get, beyond))) > 1:
                ends[side] = limit
    frames = np.ceil((ends[1] - ends[0]) / _rate(attribute) * stage.GetFramesPerSecond() - 1e-6)
    # One frame past the limit is enough to be refused.
    return np.linspace(ends[0], ends[1], int(np.clip(frames, 0, MAX_FRAMES)) + 1).tolist()
