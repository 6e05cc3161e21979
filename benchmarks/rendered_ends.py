"""Can a shot cut from the source to a morph, and from the morph to the target? Render both, and compare.

python -m benchmarks.rendered_ends DATA                 every pair of DATA/characters/pairs.csv
python -m benchmarks.rendered_ends DATA --rows 6 12 --viewers blender:glb blender:usd three:glb --keep FOLDER

docs/formats.md says how to install the viewers.
"""

import argparse
import csv
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from tasks.runtime.environment import prepare

prepare()

# ruff: noqa: E402
import numpy as np
from PIL import Image

from benchmarks.characters import Clip
from benchmarks.three_render import render_in_three
from flows.compose import defaults
from tasks.export.outputs import write_outputs
from tasks.export.settings import Format, OutputSettings
from tasks.geometry.mesh import unit, vertex_areas
from tasks.geometry.rotations import best_rotation
from tasks.load.sequence import read_sequence
from tasks.model.arrays import Floats
from tasks.model.morph import Morph
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap
from tests.blend.staging import Pair

PIXELS = 256
DIFFERENT = 0.08  # of white, in any sRGB channel
VIEWS = unit(np.array([[1.0, 0.35, 0.8], [-1.0, 0.2, -0.6]]))  # toward the cameras
Shot = dict[str, Any]


def render_in_blender(shots: list[Shot]) -> None:
    command = [os.environ["MESHMORPH_BPY_PYTHON"], "-m", "benchmarks.blender_render"]
    root = Path(__file__).parents[1]
    subprocess.run(
        command, input=json.dumps(shots), text=True, cwd=root, stdout=subprocess.DEVNULL, check=True
    )


VIEWERS = {"blender": render_in_blender, "three": render_in_three}


def shot(clip: Clip, frame: int, fps: float, points: Floats, out: Path, matrix: Floats | None = None) -> Shot:
    """Pictures of a file, moved by `matrix`, from cameras that frame `points`. Y is up."""
    cameras = []
    for k, back in enumerate(VIEWS):
        right = unit(np.cross([0, 1, 0], back))
        axes = np.stack([right, np.cross(back, right), back], axis=1)
        low, high = (points @ axes).min(axis=0), (points @ axes).max(axis=0)
        width, pose = 1.05 * float((high - low).max()), np.eye(4)
        pose[:3, :3], pose[:3, 3] = axes, axes @ ((low + high) / 2 + [0, 0, 2 * width])
        cameras.append({"pose": pose.tolist(), "width": width, "out": f"{out}_{k}.png"})
    return {
        "file": str(clip.path.absolute()),
        "clip": clip.name,
        "frame": frame,
        "fps": fps,
        "matrix": (np.eye(4) if matrix is None else matrix).tolist(),
        "cameras": cameras,
        "pixels": PIXELS,
    }


def differing(one: Shot, other: Shot) -> float:
    """The % of the pixels that either covers, which differ over a white sky."""
    rgba = (
        np.array([[np.asarray(Image.open(c["out"])) for c in own["cameras"]] for own in (one, other)]) / 255
    )
    colors, covered = 1 + rgba[..., 3:] * (rgba[..., :3] - 1), (rgba[..., 3] > 0).any(axis=0)
    return float(100 * (np.abs(colors[0] - colors[1]).max(axis=-1) > DIFFERENT)[covered].mean())


def similarity(moving: Floats, fixed: Floats, weights: Floats) -> Floats:
    """[4, 4]"""
    centres = [np.average(points, axis=0, weights=weights) for points in (moving, fixed)]
    moving, fixed, matrix = moving - centres[0], fixed - centres[1], np.eye(4)
    scale = np.sqrt((weights @ fixed**2).sum() / (weights @ moving**2).sum())
    matrix[:3, :3] = scale * best_rotation(moving, fixed, weights)
    matrix[:3, 3] = centres[1] - matrix[:3, :3] @ centres[0]
    return matrix


def end_differences(
    viewer: str,
    result: Path,
    morph: Morph,
    surface: SurfaceMap,
    inputs: tuple[MeshSequence, ...],
    originals: list[Clip],
) -> list[float]:
    """At the first frame and the last. The pictures are left beside the `result`."""
    shots, timeline = [], morph.timeline
    for side, (mesh, original) in enumerate(zip(inputs, originals, strict=True)):
        frame = side * (len(timeline.shape_weight) - 1)
        own_frame = round((timeline.source_time, timeline.target_time)[side][frame])
        points, matrix = mesh.vertices[own_frame], None
        if side:  # the result has the source's units, place and heading
            goal = surface.on_target.interpolate(mesh.faces, points)
            matrix = similarity(morph.sequence.vertices[frame], goal, vertex_areas(goal, surface.faces))
        out = result.with_name(f"{viewer}_{result.suffix[1:]}_{side}")
        shots.append(shot(original, own_frame, mesh.fps, points, Path(f"{out}_input")))
        shots.append(shot(Clip(result, None), frame, timeline.fps, points, Path(f"{out}_result"), matrix))
    VIEWERS[viewer](shots)
    return [differing(*shots[:2]), differing(*shots[2:])]


def measure(originals: list[Clip], viewers: list[str], folder: Path) -> list[str]:
    source, target = (read_sequence(clip.path, clip.name) for clip in originals)
    pair, cells = Pair.of(source, target), []
    morph, formats = pair.animate().morph, [Format[viewer.partition(":")[2]] for viewer in viewers]
    write_outputs(folder, defaults(OutputSettings, formats=formats), morph, pair.surface, source, target)
    for viewer, kind in (viewer.split(":") for viewer in viewers):
        result = folder / f"morph.{kind}"
        first, last = end_differences(viewer, result, morph, pair.surface, (source, target), originals)
        cells.append(f"{first:.2f} / {last:.2f} ({result.stat().st_size / 1e6:.0f} MB)")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pairs", type=Path, help="another list than DATA/characters/pairs.csv")
    parser.add_argument("--rows", type=int, nargs="+", help="of the list, counted from 0")
    parser.add_argument(
        "--viewers", nargs="+", default=["blender:glb"], choices=["blender:glb", "blender:usd", "three:glb"]
    )
    parser.add_argument("--keep", type=Path, help="a folder for the results and their pictures")
    options = parser.parse_args()
    with (options.pairs or options.data / "characters" / "pairs.csv").open() as file:
        rows = list(csv.DictReader(file))
    print("| % of pixels, first / last frame |", " | ".join(options.viewers), "|")
    for number in options.rows or range(len(rows)):
        row = rows[number]
        clips = [Clip(options.data / row[side], row[f"{side}_clip"] or None) for side in ("source", "target")]
        with tempfile.TemporaryDirectory() as scratch:
            cells = measure(clips, options.viewers, (options.keep or Path(scratch)).absolute() / str(number))
        print(f"| {clips[0]} to {clips[1]} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
