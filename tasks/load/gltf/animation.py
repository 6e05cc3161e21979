"""Choosing a clip, and sampling its channels."""

import re
from collections import Counter
from collections.abc import Container
from copy import copy

import numpy as np

from tasks.load.checks import bad_file
from tasks.load.gltf.document import VISIBILITY, Document, Item, is_still
from tasks.load.keyframes import sample_times
from tasks.model.arrays import Floats

MOST_LISTED_CLIPS = 60
KEY_ROUNDING = 1e-4  # seconds
NODE_POINTER = re.compile(
    rf"/nodes/([0-9]+)/(?:extensions/{VISIBILITY}/)?(translation|rotation|scale|weights|visible)"
)


def clip_names(document: Document) -> list[str]:
    names = [clip.get("name") or f"animation_{k}" for k, clip in enumerate(document.all("animations"))]
    repeats = Counter(names)
    return [name if repeats[name] == 1 else f"{name}#{k}" for k, name in enumerate(names)]


def choose_clip(document: Document, wanted: str | None) -> Item | None:
    clips = document.all("animations")
    if wanted is None and len(clips) < 2:
        return clips[0] if clips else None
    if not clips:
        raise bad_file(
            document.path, f"it has no animation, so there is no clip {wanted!r}", "Leave the clip out."
        )
    names = clip_names(document)
    endings = [name.rpartition("|")[2] for name in names]
    if wanted in names:
        return clips[names.index(wanted)]
    if wanted and endings.count(wanted) == 1:
        return clips[endings.index(wanted)]
    cause = f"{'several clips are' if wanted in endings else 'no clip is'} called {wanted!r}"
    choices = [end if endings.count(end) == 1 else name for name, end in zip(names, endings, strict=True)]
    listed = ", ".join(choices[:MOST_LISTED_CLIPS]) + ", ..." * (len(choices) > MOST_LISTED_CLIPS)
    raise bad_file(
        document.clips_path,
        f"it has {len(clips)} clips and none was chosen" if wanted is None else cause,
        f"Set dataset.source_clip, dataset.target_clip or (to convert) clip to one of: {listed}.",
    )


class Animation:
    """One clip at even times. With no clip there is a single frame.

    Its length and rate are those of the channels that change a node in `movers`, or any node.
    """

    def __init__(
        self, document: Document, clip: Item | None, notes: list[str], movers: Container[int] | None = None
    ) -> None:
        self.document = document
        self.samplers: dict[tuple[int, str], Item] = {}
        for channel in clip["channels"] if clip else ():
            target = channel["target"]
            pointer = target.get("extensions", {}).get("KHR_animation_pointer", {}).get("pointer", "")
            named = NODE_POINTER.fullmatch(pointer)
            if clip and (named or "node" in target):
                key = (int(named[1]), named[2]) if named else (target["node"], target["path"])
                self.samplers[key] = clip["samplers"][channel["sampler"]]
        moving = [sampler for (node, _), sampler in self.samplers.items() if movers is None or node in movers]
        timed = [sampler for sampler in moving if self._changes(sampler)] or moving
        self.times, self.fps = sample_times(document.clips_path, self._keys(timed), notes)

    def _keys(self, samplers: list[Item]) -> Floats:
        """A few steps, as when a mesh comes on between two frames, may add length but set no rate."""
        times = {sampler["input"]: self.document.array(sampler["input"]).ravel() for sampler in samplers}
        most = max(map(len, times.values()), default=0)
        paced = {
            own["input"]
            for own in samplers
            if own.get("interpolation") != "STEP" or 2 * len(times[own["input"]]) > most
        }
        keys, every = (np.concatenate([[], *(times[index] for index in chosen)]) for chosen in (paced, times))
        return np.r_[keys, every[(every < keys.min()) | (every > keys.max())]] if len(keys) else every

    def _changes(self, sampler: Item) -> bool:
        values = self.document.array(sampler["output"])
        values = values.reshape(self.document.item("accessors", sampler["input"])["count"], -1)
        if sampler.get("interpolation") == "CUBICSPLINE":
            incoming, values, outgoing = np.split(values, 3, axis=1)
            return bool(incoming[1:].any() or outgoing[:-1].any()) or not is_still(values)
        return not is_still(values)

    def during(self, frames: slice) -> "Animation":
        part = copy(self)
        part.times = self.times[frames]
        return part

    def values(self, node: int, path: str, rest: list[float]) -> Floats:
        """A node's property: [T, width], or [1, width] where it is not animated."""
        sampler = self.samplers.get((node, path))
        if sampler is None:
            return np.array([rest], float)
        keys = self.document.array(sampler["input"]).ravel().astype(float)
        if (np.diff(keys) < 0).any():
            raise bad_file(self.document.path, f"the keys of node {node} go back in time")
        mode = sampler.get("interpolation", "LINEAR")
        values = self.document.array(sampler["output"]).astype(float)
        values = values.reshape(len(keys), 3 if mode == "CUBICSPLINE" else 1, len(rest))
        return interpolate(keys, values, mode, self.times, path == "rotation")


def interpolate(keys: Floats, values: Floats, mode: str, times: Floats, is_rotation: bool) -> Floats:
    """glTF 2.0, appendix C. `values` is [keys, 1, width], or [keys, 3, width] with a spline's tangents."""
    if mode == "STEP":  # a sample that falls a rounding error before its key must not miss the step
        return values[(np.searchsorted(keys, times + KEY_ROUNDING, side="right") - 1).clip(0), 0]
    before = np.searchsorted(keys, times, side="right") - 1
    before, after = before.clip(0), (before + 1).clip(max=len(keys) - 1)
    span = (keys[after] - keys[before])[:, None]
    t = np.where(span > 0, (times - keys[before])[:, None] / np.where(span > 0, span, 1), 0)
    if mode == "CUBICSPLINE":
        rise = t * t * (3 - 2 * t)
        slopes = t * (1 - t) * ((1 - t) * values[before, 2] - t * values[after, 0])
        return (1 - rise) * values[before, 1] + rise * values[after, 1] + span * slopes
    if mode != "LINEAR":
        raise ValueError(f"unknown interpolation {mode}")
    start, end = values[before, 0], values[after, 0]
    if not is_rotation:
        return start + t * (end - start)
    start, end = (q / np.linalg.norm(q, axis=1, keepdims=True) for q in (start, end))
    cosine = (start * end).sum(axis=1, keepdims=True)
    half_turns = np.arccos(np.abs(cosine).clip(max=1)) / np.pi
    # Slerp, up to its length. With sinc it also holds where the two keys are equal.
    return (1 - t) * np.sinc((1 - t) * half_turns) * start + np.copysign(t, cosine) * np.sinc(
        t * half_turns
    ) * end
