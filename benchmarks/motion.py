"""The figures and the picture of docs/motion.md.

python -m benchmarks.motion                  the bundled animals and the bar
python -m benchmarks.motion --scans FOLDER   also the published scans, as NPZ files
python -m benchmarks.motion --large vertices (or frames)
"""

import argparse
import resource
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from tasks.runtime.environment import prepare

prepare()

# ruff: noqa: E402
import numpy as np
from PIL import Image, ImageDraw, ImageFont

import data
from tasks.blend.frame import pose_frame
from tasks.geometry.mesh import face_areas, signed_volume
from tasks.model.arrays import Floats
from tasks.report.camera import aim
from tasks.report.palette import INK, PAPER
from tasks.report.render import Renderer
from tests.blend import staging
from tests.blend.staging import TRANSFER, Pair, between, collapsed, framed, pose_error, read
from tests.creatures import bodies, damage, resample

BUNDLED = Path(data.__file__).parent
PANEL, COAT = (420, 340), np.array([0.55, 0.3, 0.13])


def show(name: str, **figures: float) -> None:
    print(f"{name:44}" + "  ".join(f"{key} {value:.2f}" for key, value in figures.items()), flush=True)


def plain_blend(pair: Pair, run: Any, warped: bool) -> Any:
    """Vertex interpolation through the same map, of clips placed alike, with or without the time warp."""
    source, target, timeline = pair.compatible(0), pair.compatible(1), run.timeline
    target = target @ run.motion.target_placement[:3, :3].T + run.motion.target_placement[:3, 3]
    if not warped:
        frames = np.arange(len(run.vertices))
        timeline = replace(timeline, source_time=frames % len(source), target_time=frames % len(target))
    one = np.array([between(source, time) for time in timeline.source_time])
    other = np.array([between(target, time) for time in timeline.target_time])
    vertices = one + timeline.shape_weight[:, None, None] * (other - one)
    return SimpleNamespace(vertices=vertices, faces=run.faces, timeline=timeline, motion=run.motion)


def least_leg(pair: Pair, run: Any) -> Floats:
    """For each frame, the least area of any leg, in % of the weighted mean of its areas in the two inputs."""
    timeline, placement = run.timeline, run.motion.target_placement
    rig, proxy = pair.rigged.rigs[0], pair.rigged.anatomies[0].proxy
    skeleton, surface = rig.embedding.skeleton, pair.surface
    corner = pair.rigged.sequences[0].faces[surface.on_source.face[surface.faces[:, 0]], 0]
    limb = skeleton.limb[rig.embedding.sections.labels[proxy.vertex_near(corner)]]
    legs = limb[:, None] == [skeleton.limb[j] for j, name in enumerate(skeleton.names) if "leg-tip" in name]
    inputs, least = (pair.compatible(0), pair.compatible(1) @ placement[:3, :3].T), []
    for frame, weight, *times in zip(
        run.vertices, timeline.shape_weight, timeline.source_time, timeline.target_time, strict=True
    ):
        own, one, other = (face_areas(x, surface.faces) @ legs for x in (frame, *map(between, inputs, times)))
        least.append((own / (one + weight * (other - one))).min())
    return 100 * np.array(least)


def bundled(picture: Path | None) -> None:
    pair = Pair.of(read(BUNDLED / "horse.npz"), read(BUNDLED / "camel.npz"))
    run = pair.play()
    plain, warped = plain_blend(pair, run, False), plain_blend(pair, run, True)
    for name, played in (("meshmorph", run), ("plain", plain), ("plain with the warp", warped)):
        show(
            f"horse to camel, {name}",
            collapsed=collapsed(pair, played),
            least_leg=least_leg(pair, played).min(),
        )
    for schedule in ({}, {"plant_feet": False}, {"frames": 120}, {"shape": 0.5, "motion": 0.5}, TRANSFER):
        show(f"  {schedule}"[:43], **pair.play(**schedule).motion.figures())
    if picture:
        rows = {"plain vertex interpolation": plain.vertices, "meshmorph": run.vertices}
        draw(picture, rows, run.faces, int(least_leg(pair, plain).argmin()))

    bar = Pair.of(bodies.bar(0).sequence, bodies.bar(120).sequence)
    run = bar.play(frames=3)
    for name, middle in (
        ("meshmorph", run.vertices[1]),
        ("plain", (bar.compatible(0) + bar.compatible(1))[0] / 2),
    ):
        volume = signed_volume(middle, run.faces) / signed_volume(run.vertices[0], run.faces)
        show(
            f"bar halfway, {name}",
            degrees=staging.bend(middle),
            length=50 * staging.axis_length(middle),
            volume=100 * volume,
        )


def draw(path: Path, rows: dict[str, Floats], faces: Floats, worst: int) -> None:
    chosen = worst + np.array([-4, -2, 0, 2])
    size = 1 / np.linalg.norm(np.ptp(rows["meshmorph"][24], axis=0))
    camera = aim(size * rows["meshmorph"][chosen].reshape(-1, 3), -1.35, PANEL)
    renderer, font = Renderer(faces, rows["meshmorph"].shape[1], camera), ImageFont.load_default(22)
    sheet = Image.new("RGB", (PANEL[0] * len(chosen), (PANEL[1] + 30) * len(rows)), PAPER)
    for row, (name, frames) in enumerate(rows.items()):
        top = row * (PANEL[1] + 30)
        for column, frame in enumerate(frames[chosen]):
            sheet.paste(
                Image.fromarray(renderer.shoot(size * frame, COAT).rgb()), (column * PANEL[0], top + 30)
            )
        ImageDraw.Draw(sheet).text((16, top + 10), name, INK, font)
    sheet.save(path, optimize=True)


def scans(folder: Path) -> None:
    def clip(name: str) -> Any:
        return read(folder / f"{name}.npz")

    gallop = clip("horse_gallop")
    for name, source, truth in (
        ("horse poses onto camel", clip("horse_poses"), clip("camel_poses")),
        ("cat poses onto lion", clip("cat_poses"), clip("lion_poses")),
        ("horse gallop onto a remeshed horse", gallop, damage.moved(resample.remeshed(gallop), 1).sequence),
    ):
        pair = Pair.of(source, framed(truth, truth.vertices[:1]), source_rest=0)
        run = pair.play(**TRANSFER)
        show(name, pose_error=pose_error(run.vertices, pair.compatible(1, truth.vertices), run.faces))

    for name, count in (("samba", 70), ("crane", 110)):
        copy, times = staging.uneven_copy(clip(name), count)
        timeline = Pair.of(clip(name), damage.moved(resample.remeshed(copy), 3).sequence).play().timeline
        errors = np.interp(timeline.target_time, np.arange(count), times) - timeline.source_time
        show(f"{name} against its warped copy", frames_off=np.abs(errors).mean())
    show("samba to crane", **Pair.of(clip("samba"), clip("crane")).play().motion.figures())

    pair = Pair.of(gallop, clip("camel_gallop"))
    run = pair.play()
    offsets = (run.timeline.source_time - run.timeline.target_time) % 24
    roughness = [staging.roughness(x).max() for x in (run.vertices, pair.compatible(0), pair.compatible(1))]
    show(
        "horse gallop to camel gallop",
        offset_error=np.abs(offsets - 5).max(),
        collapsed=collapsed(pair, run),
        roughness_ratio=roughness[0] / max(roughness[1:]),
    )
    show(f"  one frame of {run.vertices.shape[1]} vertices", cpu_ms=frame_milliseconds(pair))


def frame_milliseconds(pair: Pair) -> float:
    """The median CPU time of the per-frame task, as a plain function."""
    times = []

    def timed(*args: Any, **kwargs: Any) -> Any:
        start = time.process_time()
        result = pose_frame(*args, **kwargs)
        times.append(time.process_time() - start)
        return result

    with patch("tasks.blend.task.pose_frame", timed):
        pair.play()
    return 1000 * float(np.median(times))


def large(kind: str) -> None:
    """Rigged on one stride, which is then repeated and played as if it did not loop."""
    clips = [read(BUNDLED / f"{name}.npz") for name in ("horse", "camel")]
    count = 100 if kind == "vertices" else 5000
    pair = Pair.of(
        *(resample.subdivided(clip, 400_000 if kind == "vertices" else 10_000).sequence for clip in clips)
    )
    for side, clip in enumerate(pair.rigged.sequences):
        pair = pair.with_frames(side, clip.vertices[np.arange(count) % len(clip.vertices)])
    start = time.process_time()
    animated = pair.animate({"source_loops": False, "target_loops": False}, frames=count)
    arrays = sum(x.vertices.nbytes for x in (*pair.rigged.sequences, animated.morph.sequence))
    peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    show(f"many {kind}", cpu_s=time.process_time() - start, arrays_gb=arrays / 1e9, peak_gb=peak / 1e9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scans", type=Path, help="a folder with horse_gallop.npz, samba.npz and so on")
    parser.add_argument("--picture", type=Path, help="where to draw the comparison")
    parser.add_argument("--large", choices=("vertices", "frames"))
    options = parser.parse_args()
    if options.large:
        return large(options.large)
    bundled(options.picture)
    if options.scans:
        scans(options.scans)


if __name__ == "__main__":
    main()
