"""The source's clips on the target's own bones, wired."""

from dataclasses import dataclass
from typing import Any

from prefect import unmapped

from flows.correspond import SIDES, Rigged
from tasks.blend.retarget.casting import Casting
from tasks.blend.retarget.task import cast_bones, retarget_clip
from tasks.load.settings import DatasetSettings
from tasks.load.task import submit_bone_clips
from tasks.model.armature import BoneClip, Retargeted
from tasks.model.errors import require
from tasks.model.rig import Pose
from tasks.model.schedule import ScheduleSettings
from tasks.model.surface import SurfacePoints
from tasks.rig.task import sort_bones
from tasks.runtime.shared import shared
from tasks.runtime.submit import gather, named, result_of


@dataclass(frozen=True)
class Retargets:
    casting: Casting
    clips: tuple[Retargeted, ...]  # the run's own clip comes first


def has_own_rig(rigged: Rigged, side: int) -> bool:
    return rigged.anatomies[side].bound


def has_nodes(rigged: Rigged, side: int) -> bool:
    """Its rig is in use, and is a glTF's."""
    skin = rigged.sequences[side].skin
    return has_own_rig(rigged, side) and skin is not None and len(skin.nodes) > 0


def source_clips(rigged: Rigged, dataset: DatasetSettings) -> tuple[BoneClip, ...]:
    """The run's own clip and then the further ones, or none if the source's bones do not move it."""
    played = result_of(submit_bone_clips(dataset, rigged.sequences[0])) if has_nodes(rigged, 0) else ()
    require(
        bool(played) or not dataset.source_clips,
        "dataset.source_clips needs a glTF or FBX source that its bones move. Leave the key out.",
    )
    return played


def retarget(
    rigged: Rigged,
    poses: tuple[Pose, ...],
    on_source: SurfacePoints,
    frames: range | None,
    scale: float,
    dataset: DatasetSettings,
    schedule: ScheduleSettings,
) -> Retargets:
    """The result plays these `frames` of the source's `poses`, or all. `on_source` has the target's."""
    source, sequences = rigged.sequences[0], shared(rigged.sequences)
    played: tuple[Any, ...] = source_clips(rigged, dataset)
    armatures = gather(
        named(sort_bones, f"bones-{name}").submit(
            shared(rigged.sequences[side]), rigged.anatomies[side], rigged.rigs[side], own
        )
        for side, (name, own) in enumerate(zip(SIDES, (bool(played), has_own_rig(rigged, 1)), strict=True))
    )
    played = played or (shared((poses, rigged.rigs[0].rest)),)
    casting = result_of(cast_bones.submit(armatures, sequences, rigged.rigs, on_source, played[0], scale))
    each: Any = named(retarget_clip, lambda given: f"retarget-{getattr(given['played'], 'name', 'frames')}")
    ranges = [frames, *[None] * (len(played) - 1)]
    constants = shared(casting), shared(source), schedule.plant_feet
    return Retargets(casting, gather(each.map(played, ranges, *map(unmapped, constants))))
