"""Everything that a run writes to its folder, but for the report."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tasks.export.clip import Clip
from tasks.export.extras import SkeletonTrack, bone_mesh, compatible
from tasks.export.formats import destinations, frame_folder, write_clip
from tasks.export.layers import dress
from tasks.export.npz import write_arrays, write_correspondence, write_npz
from tasks.export.ownership import check_replaceable
from tasks.export.settings import Format, OutputSettings
from tasks.export.video import write_mp4
from tasks.model.arrays import Ints
from tasks.model.morph import Morph
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap

CORRESPONDENCE = "correspondence.npz"
EXTRAS_FOLDER = "extras"
SkinnedWriter = Callable[[Path], list[str]]  # it returns notes for the user


@dataclass(frozen=True, eq=False)
class Rigging:
    """What `output.extras` exports beside the compatible pair, by "source", "target" or "morph"."""

    skeletons: Mapping[str, SkeletonTrack] = field(default_factory=dict)
    cages: Mapping[str, MeshSequence] = field(default_factory=dict)


@dataclass(frozen=True)
class Written:
    paths: tuple[Path, ...]
    notes: tuple[str, ...] = ()


def _morph_path(folder: Path, kind: Format) -> Path:
    return folder / ("skinned.glb" if kind is Format.skinned else f"morph.{kind.value}")


def _extra_paths(folder: Path, settings: OutputSettings, name: str) -> list[Path]:
    kinds = [kind for kind in settings.formats if kind not in (Format.mp4, Format.skinned)] or [Format.npz]
    return [folder / EXTRAS_FOLDER / f"{name}.{kind.value}" for kind in kinds]


def check_outputs(
    folder: Path, settings: OutputSettings, inputs: Iterable[Path], report_files: Sequence[str] = ()
) -> None:
    """Refuse, before any work, a run that could not write its results or would overwrite the user's files."""
    paths = [_morph_path(folder, kind) for kind in settings.formats]
    if settings.extras:
        sides, parts = ("source", "target", "morph"), ("compatible", "skeleton", "cage")
        paths += [
            path
            for side in sides
            for part in parts
            for path in _extra_paths(folder, settings, f"{side}_{part}")
        ]
    reports = [folder / name for name in report_files]
    planned = [folder / CORRESPONDENCE, *(place for path in paths for place in destinations(path)), *reports]
    check_replaceable(planned, inputs)


def write_outputs(
    folder: Path,
    settings: OutputSettings,
    morph: Morph,
    surface_map: SurfaceMap,
    source: MeshSequence,
    target: MeshSequence,
    inputs: Iterable[Path] = (),
    rigging: Rigging | None = None,
    video_frames: Iterable[Ints] | None = None,
    skinned: SkinnedWriter | None = None,
    correspondence: SurfaceMap | None = None,  # on the files, if `source` or `target` was simplified
) -> Written:
    """`inputs` are the files that the run read. `video_frames` are needed for MP4: an RGB image a frame."""
    check_outputs(folder, settings, inputs)
    paths, notes = [folder / CORRESPONDENCE], _left_over(folder, settings)
    write_correspondence(paths[0], correspondence or surface_map)
    sequence = replace(
        morph.sequence,
        up_axis=morph.sequence.up_axis or source.up_axis,
        meters_per_unit=morph.sequence.meters_per_unit or source.meters_per_unit,
    )
    weight, clip = morph.timeline.shape_weight, None
    for kind in settings.formats:
        path = _morph_path(folder, kind)
        paths.append(destinations(path)[0])
        if kind is Format.npz:
            write_npz(path, sequence, morph.timeline)
        elif kind is Format.skinned:
            assert skinned, "skinned.glb needs its writer"
            notes += skinned(path)
        elif kind is not Format.mp4:
            clip = clip or dress(
                sequence, weight, morph.shown, surface_map, (source, target), settings.colors
            )
            notes += write_clip(path, clip)
        elif video_frames is None:
            raise ValueError("MP4 needs video_frames")
        else:
            write_mp4(path, video_frames, sequence.fps)
    if settings.extras:
        rigging = rigging or Rigging()
        owners = {"source": source, "target": target, "morph": sequence}
        notes += _write_extras(folder, settings, _extra_meshes(surface_map, owners, rigging), rigging)
        paths.append(folder / EXTRAS_FOLDER)
    return Written(tuple(paths), tuple(dict.fromkeys(notes)))


def _left_over(folder: Path, settings: OutputSettings) -> list[str]:
    paths = [_morph_path(folder, kind) for kind in Format if kind not in settings.formats]
    places = [place for path in paths for place in (path, frame_folder(path)) if place.name != "morph.obj"]
    names = ", ".join(place.name for place in places if place.exists())
    return [f"Not from this run, and left as they were in its folder: {names}."] if names else []


def _extra_meshes(
    surface_map: SurfaceMap, owners: Mapping[str, MeshSequence], rigging: Rigging
) -> Iterator[tuple[str, Clip]]:
    """One at a time, as each may be as large as an input."""
    for number, side in enumerate(("source", "target")):
        yield f"{side}_compatible", compatible(surface_map, (owners["source"], owners["target"]), number)
    bones = {side: bone_mesh(skeleton) for side, skeleton in rigging.skeletons.items()}
    for part, meshes in (("skeleton", bones), ("cage", rigging.cages)):
        for side, mesh in meshes.items():
            owner = owners[side]
            yield (
                f"{side}_{part}",
                Clip(replace(mesh, up_axis=owner.up_axis, meters_per_unit=owner.meters_per_unit)),
            )


def _write_extras(
    folder: Path, settings: OutputSettings, meshes: Iterable[tuple[str, Clip]], rigging: Rigging
) -> list[str]:
    notes = []
    for name, clip in meshes:
        side, part = name.split("_")
        for path in _extra_paths(folder, settings, name):
            if part == "skeleton" and path.suffix == ".npz":
                skeleton = rigging.skeletons[side]
                write_arrays(path, joints=skeleton.joints, parents=skeleton.parents, fps=skeleton.fps)
            else:
                notes += write_clip(path, clip)
    return notes
