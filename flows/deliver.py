"""The end of a morph, wired: its files, its report, and what it tells the terminal and the Prefect UI."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from flows.animate import Animated
from flows.budget import check_own_file, on_the_files
from flows.correspond import SIDES, Mapped, Rigged
from flows.folders import names_of, sole_writer
from flows.morph_settings import MorphSettings
from flows.results import MorphResult
from flows.skinned import skin_result
from tasks.export.extras import SkeletonTrack
from tasks.export.outputs import Rigging, check_outputs
from tasks.export.settings import Format, OutputSettings
from tasks.export.task import export
from tasks.load.dataset import Inputs
from tasks.model.report import Invocation
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap
from tasks.report import task as report
from tasks.report.findings import sizes_of
from tasks.report.glossary import quality_rows
from tasks.runtime.shared import shared
from tasks.runtime.submit import Pending, gather, result_of, submit_here
from tasks.runtime.tally import current_tally
from tasks.runtime.telling import publish_picture, publish_table, tell_user


def check_folder(folder: Path, output: OutputSettings, inputs: list[Path]) -> None:
    check_outputs(folder, output, inputs, report.FILES if output.report else [report.SUMMARY])


def deliver(
    folder: Path,
    settings: MorphSettings,
    files: list[Path],
    inputs: Inputs,
    rigged: Rigged,
    mapped: Mapped,
    animated: Animated,
) -> MorphResult:
    output, pair, rigs, surface = settings.output, rigged.sequences, rigged.rigs, animated.surface
    morph, motion = animated.morph, animated.motion
    the_map = shared(pair), rigged.proxies, mapped.surface_map
    measured = report.measure_map.submit(*the_map)
    looks = report.measure_looks.submit(shared(pair), motion.warp, surface, shared(morph))
    drawn = _illustrate(inputs, rigged, surface, animated) if output.report else []
    if (fit := result_of(measured)).missing:  # the cache must not outlast the cause
        fit = result_of(report.measure_map.with_options(refresh_cache=True).submit(*the_map))
    assessed = report.assess.submit(
        shared(pair),
        rigged.proxies,
        rigs,
        rigged.pairing,
        mapped.segments,
        surface,
        fit,
        result_of(looks),
        shared(morph),
        motion,
        settings.schedule.plant_feet,
    )
    rigging = _rigging(rigged, animated) if output.extras else None
    video = report.video_frames(pair, rigs[0], surface, morph) if Format.mp4 in output.formats else None
    skinned = None
    if Format.skinned in output.formats:
        check_own_file(inputs, rigged, animated)
        skinned = skin_result(settings.dataset, output.colors, rigged, animated)
    delivered = animated.delivered
    with sole_writer(folder):
        check_folder(folder, output, files)
        # It is written last, so a folder that has it holds the whole of one run.
        (folder / report.SUMMARY).unlink(missing_ok=True)
        written = result_of(
            submit_here(
                export,
                folder,
                output,
                *delivered,
                *pair,
                files,
                rigging,
                video,
                skinned and skinned.write,
                on_the_files(delivered[1], inputs),
            )
        )
        findings, (pictures, scene, plot) = result_of(assessed), gather(drawn) or [None] * 3
        findings = replace(findings, sizes=findings.sizes | {"morph": sizes_of(delivered[0].sequence)})
        if skinned:
            told = (*findings.warnings, *skinned.advice)
            findings = replace(findings, quality=findings.quality | skinned.figures, warnings=told)
        notes = inputs.notes, rigged.match.notes, animated.notes, written.notes, _left_over(folder, output)
        invocation = Invocation(names_of(settings.dataset), settings.overrides)
        steps = current_tally().steps(last="report")
        done = result_of(
            submit_here(report.write_report, folder, invocation, findings, steps, notes, pictures, scene)
        )
    _tell(done.summary)
    paths = (*written.paths, *done.paths)
    return MorphResult(folder, paths, *delivered, motion, *pair, rigs, done.summary, plot)


def _illustrate(
    inputs: Inputs, rigged: Rigged, surface: SurfaceMap, animated: Animated
) -> list[Pending[Any]]:
    """The preview, the page's scene and the time-warp plot."""
    pair, morph, motion = shared(rigged.sequences), shared(animated.morph), animated.motion
    pictures = report.draw_preview.submit(pair, rigged.rigs[0], surface, morph)
    excerpt = result_of(report.choose_excerpt.submit(pair, surface, morph))
    shapes, poses = result_of(animated.reshape(excerpt.frames, excerpt.originals)), shared(animated.poses)
    scene = report.build_scene.submit(
        pair, rigged.proxies, rigged.rigs, poses, surface, morph, motion, excerpt, shapes, inputs.markers
    )
    return [pictures, scene, report.draw_time_warp.submit(motion.warp)]


def _rigging(rigged: Rigged, animated: Animated) -> Rigging:
    rigs, motion, fps = rigged.rigs, animated.motion, animated.morph.sequence.fps
    parents = rigs[0].embedding.skeleton.parents
    skeletons = {"morph": SkeletonTrack(motion.joints, parents, fps)}
    cages = {"morph": MeshSequence(motion.cages[0].astype(np.float32), rigs[0].cage_faces, fps)}
    for side, clip, rig, frames in zip(SIDES, rigged.sequences, rigs, animated.poses, strict=True):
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
        kind, level = ("Warning", logging.WARNING) if warning["remedy"] else ("Note", logging.INFO)
        tell_user(f"{kind}: {warning['text']} {warning['remedy']}".strip(), level)


def publish(result: MorphResult) -> None:
    columns = "figure", "value", "unit", "verdict", "meaning"
    rows = quality_rows(result.quality, result.report["waived"])
    publish_table("quality", [{name: row[name] for name in columns} for row in rows])
    if (preview := result.folder / report.PREVIEW) in result.files:
        publish_picture("preview", "image/gif", preview.read_bytes())
    if result.warp_plot:
        publish_picture("time-warp", "image/png", result.warp_plot)
