"""The report step's tasks. Drawing is imported only when it is needed."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from tasks.geometry.full_size import first_pose
from tasks.model.arrays import Floats, Ints
from tasks.model.markers import Markers
from tasks.model.morph import Morph
from tasks.model.motion import Motion
from tasks.model.proxy import Proxy
from tasks.model.report import Excerpt, Findings, Invocation, Measured, Pictures, Report, Scene
from tasks.model.rig import Pose, Rig
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap
from tasks.model.timing import TimeWarp
from tasks.report.findings import gather_findings
from tasks.report.look_quality import look_figures
from tasks.report.map_quality import map_figures
from tasks.report.summary import summarize
from tasks.runtime.files import write_bytes, write_text
from tasks.runtime.task import step_task

FILES = SUMMARY, PAGE, PREVIEW, STRIP = "report.json", "report.html", "preview.gif", "filmstrip.png"
Sequences = tuple[MeshSequence, MeshSequence]

assess = step_task("report")(gather_findings)


@step_task("report")
def measure_map(sequences: Sequences, proxies: tuple[Proxy, Proxy], surface_map: SurfaceMap) -> Measured:
    source, target = ((first_pose(sequence), sequence.faces) for sequence in sequences)
    return map_figures(source, target, surface_map, proxies[1].inward)


@step_task("report")
def measure_looks(
    sequences: Sequences, warp: TimeWarp, surface_map: SurfaceMap, morph: Morph
) -> dict[str, float]:
    return look_figures(sequences, warp.playbacks, surface_map, morph)


@step_task("report")
def draw_preview(sequences: Sequences, rig: Rig, surface_map: SurfaceMap, morph: Morph) -> Pictures:
    from tasks.report.film import Footage

    return Footage.of(sequences, rig, surface_map, morph).pictures()


def draw_thumbnail(sequences: Sequences, rig: Rig, surface_map: SurfaceMap, morph: Morph) -> bytes:
    """A small PNG of the first, middle and last frames."""
    from tasks.report.film import Footage

    return Footage.of(sequences, rig, surface_map, morph).thumbnail()


def video_frames(sequences: Sequences, rig: Rig, surface_map: SurfaceMap, morph: Morph) -> Iterator[Ints]:
    """An RGB image of every frame, drawn as it is asked for."""
    from tasks.report.film import Footage

    yield from Footage.of(sequences, rig, surface_map, morph).video()


@step_task("report")
def draw_time_warp(warp: TimeWarp) -> bytes:
    from tasks.report.warp_plot import warp_png

    return warp_png(warp)


@step_task("report")
def draw_rigs(sequences: Sequences, proxies: tuple[Proxy, Proxy], rigs: tuple[Rig, Rig]) -> bytes:
    """A PNG of both characters with their segments, sections, skeleton and limb names."""
    from tasks.report.rig_picture import rigs_png

    return rigs_png(sequences, proxies, rigs)


@step_task("report")
def choose_excerpt(sequences: Sequences, surface_map: SurfaceMap, morph: Morph) -> Excerpt:
    from tasks.report import panes

    return panes.choose_excerpt(sequences, surface_map, morph)


@step_task("report")
def build_scene(
    sequences: Sequences,
    proxies: tuple[Proxy, Proxy],
    rigs: tuple[Rig, Rig],
    poses: tuple[tuple[Pose, ...], ...],
    surface_map: SurfaceMap,
    morph: Morph,
    motion: Motion,
    excerpt: Excerpt,
    shapes: Floats,
    markers: Markers | None,
) -> Scene:
    from tasks.report.panes import Show
    from tasks.report.scene import pack_scene

    return pack_scene(
        Show(sequences, proxies, rigs, poses, surface_map, morph, motion, excerpt), shapes, markers
    )


@step_task("report", cached=False)
def write_report(
    folder: Path,
    invocation: Invocation,
    findings: Findings,
    steps: dict[str, dict[str, float]],
    notes: Sequence[Sequence[str]] = (),
    pictures: Pictures | None = None,
    scene: Scene | None = None,
) -> Report:
    """`notes` are those that `findings` lacks."""
    summary = summarize(invocation, findings, (note for group in notes for note in group), steps)
    paths = []
    if pictures and scene:
        from tasks.report.page import render_page

        paths += [folder / PAGE, folder / PREVIEW, folder / STRIP]
        write_text(folder / PAGE, render_page(invocation, summary, scene, pictures))
        write_bytes(folder / PREVIEW, pictures.preview)
        write_bytes(folder / STRIP, pictures.strip)
    write_text(folder / SUMMARY, json.dumps(summary, indent=1) + "\n")
    return Report((*paths, folder / SUMMARY), summary)
