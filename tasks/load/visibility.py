"""Meshes that come and go during a clip."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tasks.load.checks import bad_file
from tasks.model.arrays import Floats, Ints, Mask

ROUNDING = 1e-6  # seconds: a frame this little before a key is on it


class Switch(NamedTuple):
    """Whether something is shown. Each value holds until the next key, and the first also before its own."""

    keys: Floats  # [k] seconds; none if it never changes
    values: Mask  # [k], or one

    def at(self, times: Floats) -> Mask:
        return self.values[(np.searchsorted(self.keys, times + ROUNDING) - 1).clip(0)]

    def under(self, parent: "Switch") -> "Switch":
        keys = np.union1d(self.keys, parent.keys)
        times = keys if len(keys) else np.zeros(1)
        return Switch(keys, self.at(times) & parent.at(times))

    def shows_within(self, start: float, end: float) -> bool:
        return bool(self.at(np.append(self.keys, start).clip(start, end)).any())

    @property
    def appearances(self) -> Floats:
        return self.keys[np.diff(self.values.astype(int), prepend=0) > 0] if len(self.keys) else self.keys


SHOWN = Switch(np.empty(0), np.ones(1, bool))


def take_turns(path: Path, shown: Mask, layouts: Sequence[Hashable], counts: Ints) -> Ints:
    """Meshes of one layout that never show together are the frames of one part.

    From `shown` [meshes, frames] and their vertex counts, to [parts, frames]: which mesh shows, or -1.
    """
    parts: list[Ints] = []
    alike: dict[Hashable, list[Ints]] = {}
    for mesh, (own, layout) in enumerate(zip(shown, layouts, strict=True)):
        earlier = [] if own.all() else alike.setdefault(layout, [])
        part = next((part for part in earlier if (part[own] < 0).all()), None)
        if part is None:
            parts.append(part := np.full(len(own), -1))
            earlier.append(part)
        part[own] = mesh
    turns = np.array(parts)
    sizes = np.where(turns < 0, 0, counts[turns])
    total, kept = sizes.sum(axis=0), np.minimum(sizes[:, 1:], sizes[:, :-1]).sum(axis=0)
    if (replaced := 2 * kept < np.minimum(total[1:], total[:-1])).any():
        raise bad_file(
            path,
            f"in frame {1 + replaced.argmax()} it shows another mesh, whose connectivity differs",
            "Every frame needs the same vertices and faces. Export without remeshing.",
        )
    return turns


def collapse_hidden(parts: Sequence[Floats], shown: Mask) -> None:
    """Where a part [frames, n, 3] is hidden, it becomes a point on what shows, near where it was seen."""
    for part, own in zip(parts, shown, strict=True):
        seen = np.flatnonzero(own)
        for frame in np.flatnonzero(~own):
            centre = part[seen[np.abs(seen - frame).argmin()]].mean(axis=0)
            others = [other[frame] for other, shows in zip(parts, shown[:, frame], strict=True) if shows]
            places = np.concatenate(others or [centre[None]])
            part[frame] = places[((places - centre) ** 2).sum(axis=1).argmin()]


def hiding_notes(names: Sequence[str], shown: Mask) -> list[str]:
    kinds = {"at first": ~shown[:, 0], "later": shown[:, 0] & ~shown.all(axis=1)}
    causes = [
        f"{', '.join(np.compress(chosen, names))} {'is' if chosen.sum() == 1 else 'are'} hidden {when}. "
        for when, chosen in kinds.items()
        if chosen.any()
    ]
    return ["".join(causes) + "While a mesh is hidden, it is collapsed to a point."] * bool(causes)
