"""From a data set's settings to its two sequences and their markers."""

from dataclasses import dataclass
from pathlib import Path

from tasks.geometry.full_size import full_size_frames, starts_with_stray_pose
from tasks.load.download import download_frames
from tasks.load.locate import locate, user_path
from tasks.load.markers import read_markers
from tasks.load.parts import without_parts, without_scenery
from tasks.load.sequence import animation_file, read_located, sequence_files
from tasks.load.settings import BUNDLED_PREFIX, DatasetSettings
from tasks.model.character import Character
from tasks.model.errors import require
from tasks.model.markers import Markers

BUNDLED_FOLDER = Path(__file__).resolve().parents[2] / "data"
DOWNLOAD_FOLDER = Path("data")


@dataclass(frozen=True, eq=False)
class Inputs:
    source: Character
    target: Character
    markers: Markers | None
    notes: tuple[str, ...]  # for the run's warnings


def resolve_path(given: str, download_from: str | None = None) -> Path:
    """Where an input lies on disk, after downloading it if it is published and not yet here."""
    if given.startswith(BUNDLED_PREFIX):
        return BUNDLED_FOLDER / given.removeprefix(BUNDLED_PREFIX)
    path = Path(given)
    is_published = download_from and path.parent == DOWNLOAD_FOLDER and not path.suffix
    if is_published and (not path.exists() or (path.is_dir() and not any(path.iterdir()))):
        download_frames(f"{str(download_from).rstrip('/')}/{path.name}.zip", path)
    return path


def input_paths(settings: DatasetSettings) -> tuple[Path, Path]:
    source, target = (resolve_path(p, settings.download_from) for p in (settings.source, settings.target))
    return source, target


def animation_paths(settings: DatasetSettings) -> tuple[Path | None, Path | None]:
    return animation_file(settings.source_animation), animation_file(settings.target_animation)


def input_files(settings: DatasetSettings) -> list[Path]:
    """Every file that a run reads."""
    sides = zip(input_paths(settings), animation_paths(settings), strict=True)
    files = [file for side in sides for file in sequence_files(*side)]
    return files + [user_path(path) for path in (settings.markers, settings.rig) if path]


def read_inputs(settings: DatasetSettings) -> Inputs:
    files = (locate(path)[0] for path in input_paths(settings))
    clips = settings.source_clip, settings.target_clip
    return pair_inputs(settings, *map(read_located, files, clips, animation_paths(settings)))


def pair_inputs(settings: DatasetSettings, source: Character, target: Character) -> Inputs:
    """Leave out what is not to be morphed, check the settings against the clips, and read the markers."""
    source = without_scenery(without_parts(source, settings.source_exclude, "dataset.source_exclude"))
    target = without_scenery(without_parts(target, settings.target_exclude, "dataset.target_exclude"))
    notes = []
    for side, path, sequence in zip(
        ("source", "target"), input_paths(settings), (source, target), strict=True
    ):
        rest, frames = getattr(settings, f"{side}_rest"), len(sequence.vertices)
        require(
            rest is None or rest < frames,
            f"dataset.{side}_rest is {rest}, but {path} has frames 0 to {frames - 1}.",
        )
        notes += [f"{path.name}: {note}" for note in (*locate(path)[1], *sequence.notes)]
        first, last = full_size_frames(sequence)[[0, -1]]
        if last - first + 1 < frames:
            notes.append(f"{path.name}: it is scaled down at an end, so only frames {first} to {last} play.")
        if starts_with_stray_pose(sequence):
            notes.append(
                f"{path.name}: frame 0 is a pose apart, such as a T-pose, so it is left out. "
                f"To play it, start schedule.{side}_range at 0."
            )
    markers = read_markers(settings.markers, source, target) if settings.markers else None
    return Inputs(source, target, markers, tuple(notes))
