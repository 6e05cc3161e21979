"""The pairs on which maps are scored, with vertex pairs that are known to match."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tasks.geometry.nearest import nearest_rows
from tasks.load.dataset import BUNDLED_FOLDER
from tasks.load.sequence import read_sequence
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.sequence import MeshSequence
from tests.creatures import resample

FOOT_HEIGHT = 0.15


@dataclass(frozen=True, eq=False)
class Case:
    source: MeshSequence
    target: MeshSequence
    markers: Ints  # [k, 2] never shown to a tool
    exact: bool  # otherwise they only tell a wrong limb

    def backwards(self) -> "Case":
        return Case(self.target, self.source, self.markers[:, ::-1], self.exact)


def extremities(standing: Floats) -> Ints:
    """The four feet and the rearmost point of an animal that stands on Y and faces along +Z."""
    x, y, z = standing.T
    low = y < y.min() + FOOT_HEIGHT * np.ptp(y)
    feet = []
    for half in _halves(low, z):
        feet += [int(np.where(foot, y, np.inf).argmin()) for foot in _halves(half, x)]
    return np.array([*feet, z.argmin()])


def _halves(chosen: Mask, along: Floats) -> list[Mask]:
    beyond = along > (along[chosen].min() + along[chosen].max()) / 2
    return [chosen & beyond, chosen & ~beyond]


def _labelled(source: str, target: str, markers: str, folder: Path) -> Case:
    clips = [read_sequence(folder / f"{name}.npz") for name in (source, target)]
    pairs = np.loadtxt(folder / f"{markers}.csv", np.int64, delimiter=",", skiprows=1)
    return Case(clips[0], clips[1], pairs, markers.endswith("markers"))


def _by_extremities(source: str, target: str, folder: Path) -> Case:
    """A set of poses starts with the standing one; a gait stands on average."""
    clips = [read_sequence(folder / f"{name}.npz") for name in (source, target)]
    ends = [
        extremities(clip.vertices[0] if name.endswith("poses") else clip.vertices.mean(axis=0))
        for name, clip in zip((source, target), clips, strict=True)
    ]
    return Case(clips[0], clips[1], np.stack(ends, axis=1), False)


def _lion_to_elephant(folder: Path) -> Case:
    """By way of the horse, since the elephant's feet cross its midline."""
    first, second = _by_extremities("lion_poses", "horse_poses", folder), PAIRS["horse-elephant"](folder)
    horse = first.target.vertices[0]
    rows = nearest_rows(horse[first.markers[:, 1]], horse[second.markers[:, 0]])
    return Case(first.source, second.target, np.c_[first.markers[rows, 0], second.markers[:, 1]], False)


def _remeshed(name: str, folder: Path) -> Case:
    """The first half of the poses, and a remeshed copy in the other half."""
    clip = read_sequence(folder / f"{name}.npz")
    copy, half = resample.remeshed(clip), len(clip.vertices) // 2
    target = replace(copy.sequence, vertices=copy.sequence.vertices[half:])
    return Case(replace(clip, vertices=clip.vertices[:half]), target, copy.markers, True)


BUNDLED = "bundled"
PAIRS: dict[str, Callable[[Path], Case]] = {
    "horse-camel": lambda folder: _labelled("horse_poses", "camel_poses", "horse_camel_markers", folder),
    "cat-lion": lambda folder: _labelled("cat_poses", "lion_poses", "cat_lion_markers", folder),
    "horse-elephant": lambda folder: _labelled(
        "horse_gallop", "elephant_gallop", "horse_elephant_tips", folder
    ),
    "samba-crane": lambda folder: _labelled("samba", "crane", "samba_crane_tips", folder),
    "horse-remeshed": lambda folder: _remeshed("horse_poses", folder),
    "cat-remeshed": lambda folder: _remeshed("cat_poses", folder),
    "gallops": lambda folder: _labelled("horse_gallop", "camel_gallop", "horse_camel_markers", folder),
    "cat-horse": lambda folder: _by_extremities("cat_poses", "horse_poses", folder),
    "lion-elephant": _lion_to_elephant,
    BUNDLED: lambda _: _by_extremities("horse", "camel", BUNDLED_FOLDER),
}
