"""The rig step's tasks."""

from dataclasses import replace

from tasks.geometry.level import axis_named
from tasks.model.anatomy import Anatomy
from tasks.model.armature import Armature
from tasks.model.character import Character
from tasks.model.rig import Pose, Rig, SkeletonEmbedding
from tasks.model.rig_settings import RigSettings
from tasks.model.sequence import MeshSequence
from tasks.rig.anatomy import survey
from tasks.rig.cage.build import build_rig
from tasks.rig.cage.carry import carry_rig
from tasks.rig.skin.armature import artists_armature, common_armature
from tasks.runtime.task import step_task


@step_task("rig")
def survey_body(
    character: Character,
    use_skin: bool,
    settings: RigSettings,
    rest: int | None,
    up: str | None,
    forward: str | None = None,
) -> Anatomy:
    character = character if use_skin else replace(character, skin=None)
    return survey(character, settings, rest, axis_named(up), axis_named(forward))


@step_task("rig")
def build_cage(
    sequence: MeshSequence, anatomy: Anatomy, embedding: SkeletonEmbedding, settings: RigSettings
) -> Rig:
    return build_rig(sequence, anatomy, embedding, settings)


@step_task("rig")
def sort_bones(character: Character, anatomy: Anatomy, rig: Rig, artists: bool) -> Armature:
    if artists and character.skin:
        return artists_armature(character, character.skin, anatomy, rig)
    return common_armature(character, anatomy, rig)


@step_task("rig")
def carry_to_frames(frames: range, sequence: MeshSequence, rig: Rig) -> tuple[Pose, ...]:
    return tuple(carry_rig(rig, sequence.vertices[frame]) for frame in frames)
