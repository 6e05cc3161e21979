"""Which files to read, and what the user knows about them."""

import re
from dataclasses import dataclass, field

from tasks.model.errors import require

UNSET = "???"  # OmegaConf's mark for a required key


@dataclass
class DatasetSettings:
    name: str = "custom"  # a label for the run
    source: str = UNSET  # a file, a folder of frames or a glob; bundled:NAME ships with the package
    target: str = UNSET  # likewise, for what the source turns into
    source_clip: str | None = None  # the glTF animation, by its full name or the part after its last |
    target_clip: str | None = None  # likewise for the target
    source_rest: int | None = None  # a frame in the same pose as target_rest; found if not given
    target_rest: int | None = None  # a frame in the same pose as source_rest; found if not given
    # Parts to leave out, by the names that flows.parts lists: [Sword,'*Shield']
    source_exclude: list[str] = field(default_factory=list)
    target_exclude: list[str] = field(default_factory=list)  # likewise for the target
    source_skin: bool = True  # false ignores the rig in the file, and finds the limbs by shape and motion
    target_skin: bool = True  # likewise for the target
    markers: str | None = None  # a CSV of matching vertices or points
    source_up: str | None = None  # an axis such as y, +z or -x, in place of the automatic guess
    target_up: str | None = None  # likewise for the target
    source_forward: str | None = None  # the axis that the source faces along
    target_forward: str | None = None  # likewise for the target
    rig: str | None = None  # a rig file from flows.rig, perhaps edited
    download_from: str | None = None  # the address where a missing folder data/NAME is published as NAME.zip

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
