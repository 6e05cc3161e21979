"""The load step."""

import logging
from pathlib import Path

from tasks.load.checks import bad_file
from tasks.load.dataset import animation_paths, input_paths
from tasks.load.locate import locate, suffix
from tasks.load.sequence import explained_os_errors, read_located, sequence_files
from tasks.load.settings import DatasetSettings
from tasks.model.armature import BoneClip, RiggedFile
from tasks.model.character import Character
from tasks.runtime.digest import file_digest
from tasks.runtime.submit import Pending, named, submit_here
from tasks.runtime.task import step_task


@step_task("load", unkeyed=("files", "animation", "sources"))
def load(
    files: tuple[Path, ...],
    clip: str | None,
    animation: Path | None,
    sources: tuple[Path, ...],
    content: tuple[str, str],
) -> Character:
    """`content` stands for the files in the cache key, so that renaming them recomputes nothing.

    It is the file types, and the digest of the `sources`: `files`, `animation` and all that they refer to.
    """
    logging.getLogger(__name__).info("Reading %s", files[0])
    character = read_located(files, clip, animation)
    with explained_os_errors(files[0]):
        if file_digest(sources) != content[1]:
            raise bad_file(files[0], "it changed while it was read", "Run again when it has been saved.")
    return character


def submit_load(side: str, path: Path, clip: str | None, animation: Path | None = None) -> Pending[Character]:
    with explained_os_errors(path):
        files, sources = tuple(locate(path)[0]), tuple(sequence_files(path, animation))
        content = "".join(suffix(own) for own in (files[0], animation) if own), file_digest(sources)
    return submit_here(named(load, side), files, clip, animation, sources, content)


@step_task("load", cached=False)
def load_bone_clips(
    path: Path, character: Character, first: str | None, others: list[str], animation: Path | None
) -> tuple[BoneClip, ...]:
    from tasks.load.gltf.bone_clips import read_bone_clips

    with explained_os_errors(path):
        return read_bone_clips(path, character, first, others, animation)


def submit_bone_clips(settings: DatasetSettings, source: Character) -> Pending[tuple[BoneClip, ...]]:
    path = locate(input_paths(settings)[0])[0][0]
    return submit_here(
        load_bone_clips,
        path,
        source,
        settings.source_clip,
        settings.source_clips,
        animation_paths(settings)[0],
    )


@step_task("load", cached=False)
def load_target_file(settings: DatasetSettings) -> RiggedFile:
    from tasks.load.gltf.packed import read_packed

    path = locate(input_paths(settings)[1])[0][0]
    with explained_os_errors(path):
        return read_packed(path)


def submit_loads(settings: DatasetSettings) -> tuple[Pending[Character], Pending[Character]]:
    """The source and the target. Pass their results to `tasks.load.dataset.pair_inputs`."""
    clips = settings.source_clip, settings.target_clip
    source, target = map(
        submit_load, ("source", "target"), input_paths(settings), clips, animation_paths(settings)
    )
    return source, target
