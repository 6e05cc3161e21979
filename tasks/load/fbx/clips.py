"""An FBX take, evaluated frame by frame into a glTF clip."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import ufbx

from tasks.load.checks import check_size
from tasks.load.fbx.library import Held, held
from tasks.load.fbx.meshes import blend_channels, shape_weights
from tasks.load.gltf.document import Document
from tasks.load.keyframes import SAME_TIME, lie_on_frames, sample_times
from tasks.model.arrays import Floats

Curves = dict[int, list[Held]]  # by element


def add_clip(document: Document, scene: Held, stack: Held) -> None:
    """A take with no keys, such as Mixamo's "Take 001", is no clip."""
    curves: Curves = defaultdict(list)
    switches: Curves = defaultdict(list)
    filming = {node.element_id for node in scene.nodes if (node.camera or node.light) and not node.children}
    shapes = [channel for mesh in scene.meshes for channel in blend_channels(mesh)]
    wanted = {element.element_id for element in (*scene.nodes, *shapes)} - filming
    for prop in (prop for layer in stack.layers for prop in layer.anim_props):
        keyed = [curve for curve in prop.anim_value.curves if curve and held(curve).keyframes]
        if keyed and (element := prop.element.element_id) in wanted:
            (switches if prop.prop_name == "Visibility" else curves)[element] += map(held, keyed)
    every = [curve for own in (*curves.values(), *switches.values()) for curve in own]
    if not every:
        return
    times = _frames(document, scene, stack, every)
    scales = _helper_scales(scene, stack)
    channels = [
        channel for node in scene.nodes for channel in _channels(document, stack, node, curves, times, scales)
    ]
    for node in scene.nodes:
        if own := switches.get(node.element_id):
            during = _during(own, times)
            shown = np.array([own[-1].raw.evaluate(time, 1.0) > 0 for time in during.tolist()], np.uint8)
            channels.append((node.typed_id, "visible", during, shown))
    document.add_clip(
        stack.name, [(node, path, at - times[0], values) for node, path, at, values in channels]
    )


def _varying(curves: list[Held]) -> list[Held]:
    return [curve for curve in curves if len({key.value for key in curve.keyframes.raw}) > 1]


def _span(curves: list[Held]) -> tuple[float, float]:
    """A curve that repeats or runs on has no end."""
    ends = [own for curve in curves for own in (curve.pre_extrapolation, curve.post_extrapolation)]
    if any(end.mode != ufbx.ExtrapolationMode.CONSTANT for end in ends):
        return -np.inf, np.inf
    return min(c.keyframes.raw[0].time for c in curves), max(
        c.keyframes.raw[len(c.keyframes) - 1].time for c in curves
    )


def _frames(document: Document, scene: Held, stack: Held, curves: list[Held]) -> Floats:
    """The take's keyed frames, at the file's rate unless its keys are baked at another."""
    curves = _varying(curves) or curves
    keys = np.unique([key.time for curve in curves for key in curve.keyframes.raw])
    first, last = keys[[0, -1]]
    if stack.time_end > stack.time_begin:
        first, last = np.clip(_span(curves), stack.time_begin, stack.time_end)
    keys = np.r_[first, keys[(first < keys) & (keys < last)], last]
    fps = scene.settings.frames_per_second
    if not (fps > 0 and lie_on_frames(keys, fps)):
        return sample_times(document.path, keys, [])[0]
    check_size(document.path, count := round((last - first) * fps) + 1, 0)
    return np.linspace(first, last, count)


def _during(curves: list[Held], times: Floats) -> Floats:
    """The frames that cover these curves, so that a prop with a longer motion does not pad the character."""
    first, last = _span(curves)
    start = max(int(np.searchsorted(times, first + SAME_TIME)) - 1, 0)
    return times[start : max(int(np.searchsorted(times, last - SAME_TIME)), start) + 1]


def _helper_scales(scene: Held, stack: Held) -> dict[int, Held]:
    """Their baked keys. `evaluate_transform` gives 0 for a helper under a node that states no scale."""
    helpers = {node.typed_id for node in scene.nodes if node.is_scale_helper}
    if not helpers:
        return {}
    baked = held(ufbx.bake_anim(scene.raw, stack.anim.raw, resample_rate=scene.settings.frames_per_second))
    return {node.typed_id: node.scale_keys for node in baked.nodes if node.typed_id in helpers}


def _channels(
    document: Document, stack: Held, node: Held, curves: Curves, times: Floats, scales: dict[int, Held]
) -> Iterator[tuple[int, str, Floats, Floats]]:
    anim, own = stack.anim.raw, curves.get(node.element_id, [])
    above = node
    while above := above.parent:
        if above.scale_helper:  # it holds the scale, which also moves the nodes beside it
            own = own + curves.get(above.scale_helper.element_id, [])
    if own and node.is_scale_helper:
        if keys := scales.get(node.typed_id):
            during = _during(own, times)
            yield (
                node.typed_id,
                "scale",
                during,
                np.array([ufbx.evaluate_baked_vec3(keys.raw, t) for t in during.tolist()]),
            )
    elif own:
        during = _during(own, times)
        poses = [ufbx.evaluate_transform(anim, node.raw, time) for time in during.tolist()]
        for path, values in zip(("translation", "rotation", "scale"), zip(*poses, strict=True), strict=True):
            yield node.typed_id, path, during, np.array(values)
    shapes = blend_channels(node.mesh) if "mesh" in document.item("nodes", node.typed_id) else []
    if own := [curve for shape in shapes for curve in curves.get(shape.element_id, [])]:
        during = _during(own, times)
        amounts = [[ufbx.evaluate_blend_weight(anim, s.raw, t) for t in during.tolist()] for s in shapes]
        yield node.typed_id, "weights", during, np.hstack(list(map(shape_weights, shapes, np.array(amounts))))
