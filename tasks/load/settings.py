"""Which files to read, and what the user knows about them."""

import re
from dataclasses import dataclass

from tasks.model.errors import require

BUNDLED_PREFIX = "bundled:"


@dataclass
class DatasetSettings:
    name: str
    source: str
    target: str
    source_clip: str | None
    target_clip: str | None
    source_animation: str | None
    target_animation: str | None
    source_clips: list[str]
    source_rest: int | None
    target_rest: int | None
    source_exclude: list[str]
    target_exclude: list[str]
    source_skin: bool
    target_skin: bool
    markers: str | None
    source_up: str | None
    target_up: str | None
    source_forward: str | None
    target_forward: str | None
    rig: str | None
    download_from: str | None

    def __post_init__(self) -> None:
        for side in ("source", "target"):
            require(bool(getattr(self, side)), f"dataset.{side} is empty. Give a file, a folder or a glob.")
            rest = getattr(self, f"{side}_rest")
            require(rest is None or rest >= 0, f"dataset.{side}_rest is {rest}, but frames count from 0.")
            axes = {key: getattr(self, key) for key in (f"{side}_up", f"{side}_forward")}
            for key, axis in axes.items():
                require(
                    axis is None or bool(re.fullmatch("[+-]?[xyzXYZ]", axis)),
                    f"dataset.{key} is {axis!r}. Give an axis, such as y, +z or -x.",
                )
            up, forward = axes.values()
            require(
                not (up and forward) or up[-1].lower() != forward[-1].lower(),
                f"dataset.{side}_up and dataset.{side}_forward lie along one axis. Give two different axes.",
            )
