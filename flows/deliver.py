"""The end of a morph, wired: its files, its report, and what it tells the terminal and the Prefect UI."""

import re
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import numpy as np

from flows.animate import Animated
from flows.correspond import SIDES, Mapped, Rigged, part
from flows.folders import sole_writer
from flows.morph_settings import MorphSettings
from flows.results import MorphResult
from tasks.export.extras import SkeletonTrack
from tasks.export.outputs import Rigging, check_outputs
from tasks.export.settings import Format, OutputSettings
from tasks.export.task import export
from tasks.load.dataset import BUNDLED_PREFIX, Inputs
from tasks.load.settings import DatasetSettings
from tasks.model.report import Invocation
from tasks.model.rig import Pose
from tasks.model.sequence import MeshSequence
from tasks.report import task as report
from tasks.report.glossary import quality_rows
from tasks.runtime.artifacts import Artifact, Picture, Table
from tasks.runtime.task import gather, tell_user

Poses = tuple[Future[tuple[Pose, ...]], ...]


def names_of(dataset: DatasetSettings) -> tuple[str, str]:
    """What to call the source and the target."""

    def name(given: str, clip: str | None) -> str:
        path = Path(given.removeprefix(BUNDLED_PREFIX)).absolute()
        stem = path.parent.name if re.search(r"[*?]", path.name) else path.stem
        return f"{stem} {clip}" if clip else stem

    return name(dataset.source, dataset.source_clip), name(dataset.target, dataset.target_clip)


def check_folder(folder: Path, output: OutputSettings, inputs: list[Path]) -> None:
    check_outputs(folder, output, inputs, report.FILES if output.report else [report.SUMMARY])


def deliver(
    folder: Path,
    settings: MorphSettings,
    files: list[Path],
    inputs: Inputs,
    rigged: Rigged,
    poses: Poses,
    mapped: Mapped,
    animated: Animated,
) -> MorphResult:
    output, pair, surface = settings.output, rigged.sequences, mapped.surface_map
    fit = report.measure_map.submit(pair, rigged.proxies, surface)
    findings = report.assess.submit(
        pair,
        rigged.proxies,
        rigged.rigs,
        rigged.pairing,
        mapped.segments,
        surface,
        fit,
        animated.morph,
        animated.motion,
    )
    pictures, scene, plot = (
        _illustrate(inputs, rigged, poses, mapped, animated) if output.report else [None] * 3
    )

    morph, motion, rigs = animated.morph.result(), animated.motion.result(), gather(rigged.rigs)
    rigging = _rigging(rigged, poses, animated) if output.extras else None
    video = (
        report.video_frames(pair, rigs[0], surface.result(), morph) if Format.mp4 in output.formats else None
    )
    with sole_writer(folder):
        check_folder(folder, output, files)
        # It is written last, so a folder that has it holds the whole of one run.
        (folder / report.SUMMARY).unlink(missing_ok=True)
        written = export.named("files").submit(
            folder, output, animated.morph, surface, *pair, files, rigging, video
        )
        notes = inputs.notes, rigged.notes, part(written, lambda done: done.notes), _left_over(folder, output)
        warp_plot = plot.result() if plot else None
        invocation = Invocation(names_of(settings.dataset), settings.overrides)
        done = report.write_report.named("write").submit(folder, invocation, findings, notes, pictures, scene)
        paths, summary = (*written.result().paths, *done.result().paths), done.result().summary
    _tell(summary)
    return MorphResult(folder, paths, morph, surface.result(), motion, *pair, rigs, summary, warp_plot)


def _illustrate(
    inputs: Inputs, rigged: Rigged, poses: Poses, mapped: Mapped, animated: Animated
) -> list[Any]:
    """Futures of the preview, the page's scene and the time-warp plot."""
    pair, surface, morph, motion = rigged.sequences, mapped.surface_map, animated.morph, animated.motion
    pictures = report.draw_preview.submit(pair, rigged.rigs[0], surface, morph)
    excerpt = report.choose_excerpt.submit(pair, morph)
    shapes = animated.reshape(part(excerpt, lambda e: e.frames), part(excerpt, lambda e: e.mesh.kept))
    scene = report.build_scene.submit(
        pair, rigged.proxies, rigged.rigs, poses, surface, morph, motion, excerpt, shapes, inputs.markers
    )
    return [pictures, scene, report.draw_time_warp.submit(part(motion, lambda m: m.warp))]


def _rigging(rigged: Rigged, poses: Poses, animated: Animated) -> Rigging:
    rigs, motion, fps = gather(rigged.rigs), animated.motion.result(), animated.morph.result().sequence.fps
    parents = rigs[0].embedding.skeleton.parents
    skeletons = {"morph": SkeletonTrack(motion.joints, parents, fps)}
    cages = {"morph": MeshSequence(motion.cages[0].astype(np.float32), rigs[0].cage_faces, fps)}
    for side, clip, rig, frames in zip(SIDES, rigged.sequences, rigs, gather(poses), strict=True):
        skeletons[side] = SkeletonTrack(np.stack([pose.joints for pose in frames]), parents, clip.fps)
        cages[side] = MeshSequence(
            np.array([pose.cage for pose in frames], np.float32), rig.cage_faces, clip.fps
        )
    return Rigging(skeletons, cages)


def _left_over(folder: Path, output: OutputSettings) -> tuple[str, ...]:
    names = [name for name in report.FILES if name != report.SUMMARY and (folder / name).exists()]
    if output.report or not names:
        return ()
    return (f"output.report is off, so these show an earlier run: {', '.join(names)}.",)


def _tell(summary: dict[str, Any]) -> None:
    pairing = summary["pairing"]
    tell_user(f"Limb pairing: {pairing['confidence']:.0%} sure. Runner-up: {pairing['runner_up']}.")
    for warning in summary["warnings"]:
        kind = "Warning" if warning["remedy"] else "Note"
        tell_user(f"{kind}: {warning['text']} {warning['remedy']}".strip())


def artifacts_of(result: MorphResult) -> Iterator[Artifact]:
    columns = "figure", "value", "unit", "verdict", "meaning"
    yield Table("quality", [{name: row[name] for name in columns} for row in quality_rows(result.quality)])
    if (preview := result.folder / report.PREVIEW) in result.files:
        yield Picture("preview", "image/gif", preview.read_bytes())
    if result.warp_plot:
        yield Picture("time-warp", "image/png", result.warp_plot)
