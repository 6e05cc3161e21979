"""The layers of a morph, each with the look and shading of the input that it subdivides."""

from dataclasses import replace

import numpy as np

from tasks.export.carry import carry_across, carry_within
from tasks.export.clip import Clip, Layer, Parents
from tasks.export.colors import with_fade
from tasks.export.corners import turned
from tasks.export.settings import Colors
from tasks.model.appearance import FLAT, Appearance, Shading
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.sequence import MeshSequence
from tasks.model.surface import Subdivision, SurfaceMap

SIDES = ("source", "target")


def dress(
    sequence: MeshSequence,
    weight: Floats,
    shown: Mask | None,
    surface_map: SurfaceMap,
    inputs: tuple[MeshSequence, MeshSequence],
    colors: Colors,
) -> Clip:
    """For frames of the compatible mesh with this shape `weight` [T]. `shown` is as in a Morph."""
    shown = np.ones((len(weight), 2), bool) if shown is None else shown
    if not surface_map.layered and (surface_map.source_parent >= 0).any():
        layer = _only_layer(surface_map, inputs, weight)
        if colors is Colors.target:
            look = carry_across(inputs[1], surface_map.on_target, layer.faces)
            layer = replace(layer, look=replace(look, shading=layer.look.shading))
        elif colors is Colors.fade:
            layer = with_fade(layer, weight, surface_map.on_target, *inputs)
        return Clip(sequence, (layer,))
    layers = []
    for side, (name, mesh) in enumerate(zip(SIDES, inputs, strict=True)):
        if not (side or surface_map.layered):  # it is the target's own mesh
            continue
        faces, own = _subdivision(surface_map, side, mesh)
        if colors.value == SIDES[1 - side]:
            look = carry_across(inputs[1 - side], (surface_map.on_target, surface_map.on_source)[side], faces)
        else:
            look = carry_within(mesh.appearance or Appearance(), own.parent, own.bary)
        parents = _parents(mesh, faces, own, weight if side else 1 - weight)
        layers.append(Layer(faces, look, shown[:, side], name * surface_map.layered, parents))
    return Clip(sequence, tuple(layers))


def _only_layer(surface_map: SurfaceMap, inputs: tuple[MeshSequence, MeshSequence], weight: Floats) -> Layer:
    """The source's look, also on the target's loose parts, each of which is one point on the source."""
    (source, target), faces, shown = inputs, surface_map.faces.copy(), np.ones(len(weight), bool)
    if source.appearance is None:
        return Layer(faces, Appearance(), shown)
    own_faces, own = _subdivision(surface_map, 0, source)
    point = surface_map.on_source[faces[:, 0]]
    parent, bary = point.face, np.repeat(point.bary[:, None].astype(np.float32), 3, axis=1)
    faces[own.rows], parent[own.rows], bary[own.rows] = own_faces, own.parent, own.bary
    look, shading = carry_within(source.appearance, parent, bary), source.appearance.shading
    if shading is None:
        return Layer(faces, look, shown)
    if (shading.groups == FLAT).all():
        return Layer(faces, replace(look, shading=Shading(np.full(faces.shape, FLAT))), shown)
    likeness = np.ones(len(weight)) if np.array_equal(source.faces, target.faces) else 1 - weight
    parents = _with_loose_parts(_parents(source, own_faces, own, likeness), faces, own.rows)
    return Layer(faces, look, shown, parents=parents)


def _subdivision(surface_map: SurfaceMap, side: int, mesh: MeshSequence) -> tuple[Ints, Subdivision]:
    """With its triangles, which are wound outward unless the input's look needs the file's winding."""
    own = surface_map.subdivision(side, mesh.faces)
    flip = _is_turned(own)[own.parent] & bool(mesh.appearance and mesh.appearance.keeps_winding)
    return turned(surface_map.faces[own.rows], flip), own._replace(bary=turned(own.bary, flip))


def _is_turned(own: Subdivision) -> Mask:
    """For each of the input's triangles, whether those in it are wound the other way."""
    return np.bincount(own.parent, np.linalg.det(own.bary)) < 0


def _parents(mesh: MeshSequence, faces: Ints, own: Subdivision, likeness: Floats) -> Parents:
    used, parent = np.unique(own.parent, return_inverse=True)
    flip, shading = _is_turned(own)[used], (mesh.appearance or Appearance()).shading
    coarse, bary = (
        turned(mesh.faces[used], flip),
        np.where(flip[parent, None, None], own.bary[..., ::-1], own.bary),
    )
    # Each of the input's vertices is the layer's vertex that lies nearest to it.
    order, vertex = np.argsort(bary.max(axis=2).ravel()), np.zeros(mesh.vertices.shape[1], np.int64)
    vertex[coarse[parent[:, None], bary.argmax(axis=2)].ravel()[order]] = faces.ravel()[order]
    shading = shading and shading.with_corners(lambda values: turned(values[used], flip))
    return Parents(vertex[coarse], shading, parent, bary, likeness)


def _with_loose_parts(own: Parents, faces: Ints, rows: Ints) -> Parents:
    """`own` is for these `rows` of the faces. Each of the others is smooth, and its own parent."""
    loose = np.setdiff1d(np.arange(len(faces)), rows)
    parent, bary = np.empty(len(faces), np.int64), np.tile(np.eye(3, dtype=np.float32), (len(faces), 1, 1))
    parent[rows], parent[loose], bary[rows] = own.parent, len(own.faces) + np.arange(len(loose)), own.bary
    padded = own.shading and own.shading.with_corners(
        lambda values: np.concatenate([values, np.zeros((len(loose), *values.shape[1:]), values.dtype)])
    )
    return Parents(np.concatenate([own.faces, faces[loose]]), padded, parent, bary, own.likeness)
