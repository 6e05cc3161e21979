"""Whole processes timed in turn with the peer, as median ratios. See docs/speed.md.

python -m benchmarks.speed FOLDER           the main figures; FOLDER holds the scans as NPZ files
python -m benchmarks.speed FOLDER --wide    also each schedule, runner, reader and writer, a sweep and errors
python -m benchmarks.speed FOLDER --scale   also ten times the frames and the vertices, and two workers
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median

from flows.compose import defaults
from tasks.runtime.environment import prepare

prepare()

# ruff: noqa: E402
import numpy as np

import tests.inline  # noqa: F401
from benchmarks.processes import Bench, Cost
from flows.correspond import carry, parameterize, rig, segment
from tasks.load.sequence import read_sequence
from tasks.load.settings import DatasetSettings
from tasks.model.rig_settings import RigSettings
from tasks.model.sequence import MeshSequence
from tasks.parameterize.settings import ParameterizeSettings
from tasks.runtime.settings import RunnerSettings
from tasks.segment.settings import SegmentSettings
from tests.creatures.resample import subdivided

FAST = "output=fast"
Jobs = dict[str, Callable[[], Cost]]


def plain_functions(source: MeshSequence, target: MeshSequence) -> Cost:
    start = time.perf_counter()
    rigged = rig(source, target, None, defaults(DatasetSettings), defaults(RigSettings))
    carry(rigged, defaults(RunnerSettings))
    parameterize(rigged, segment(rigged, defaults(SegmentSettings)), defaults(ParameterizeSettings))
    return Cost(time.perf_counter() - start, np.nan)


def show(jobs: Jobs, rounds: int, peer: Callable[[], Cost] | None = None) -> None:
    """Each round runs the peer and then every job."""
    turns = [
        ((peer() if peer else Cost(np.nan, np.nan)), [job() for job in jobs.values()]) for _ in range(rounds)
    ]
    rows = {name: [(costs[i], yardstick) for yardstick, costs in turns] for i, name in enumerate(jobs)}
    if peer:
        rows = {"peer": [(cost, cost) for cost, _ in turns]} | rows
    for name, runs in rows.items():
        seconds, megabytes = (median(values) for values in zip(*(cost for cost, _ in runs), strict=True))
        ratio = median(cost.seconds / yardstick.seconds for cost, yardstick in runs)
        print(
            f"| {name} | {seconds:.1f} | {ratio:.2f} | {megabytes:.0f} |".replace("| nan ", "| "), flush=True
        )


def wide_jobs(bench: Bench, morph: Callable[..., Cost]) -> Jobs:
    jobs: Jobs = {"--help": partial(bench.time, "flows.morph", "--help")}
    jobs["a misspelt key"] = partial(bench.time, "flows.morph", "shedule=mix", status=2)
    missing = "dataset=custom", "dataset.source=absent.obj", "dataset.target=absent.obj"
    jobs["a missing file"] = partial(bench.time, "flows.morph", *missing, status=1)
    jobs["the bundled animals, default outputs"] = partial(bench.time, "flows.morph", "cache.dir=bundled")
    for word in ("schedule=shape", "schedule=transition", "schedule=mix"):
        jobs[f"{word}, warm map"] = partial(morph, FAST, word, cache="warm")
    for word in ("usd", "obj", "ply", "pc2", "mdd", "mp4"):
        jobs[f"output.formats=[{word}], all cached"] = partial(
            morph, FAST, f"output.formats=[{word}]", cache="warm"
        )
    for word in ("runner=processes", "runner=dask"):
        jobs[word] = partial(morph, FAST, word)
    jobs["a sweep of three DTW settings"] = partial(morph, FAST, "--multirun", "timewarp.max_slope=1.5,2.5,3")
    return jobs


def reader_jobs(bench: Bench, source: Path, target: Path) -> Jobs:
    """The source in each format that we can write, through the whole flow."""
    jobs: Jobs = {}
    for suffix in ("glb", "usd", "obj", "ply", "pc2", "mdd"):
        path = bench.folder / suffix / f"source.{suffix}"
        bench.time("flows.convert", f"source={source}", f"to={path}")
        jobs[f"from {suffix}"] = partial(
            bench.morph, path if path.exists() else path.parent / "*/*", target, FAST
        )
    return jobs


def scale_jobs(bench: Bench, clips: Sequence[MeshSequence]) -> Jobs:
    def saved(label: str, change: Callable[[MeshSequence], MeshSequence]) -> tuple[Path, Path]:
        paths = [bench.folder / f"{label}-{side}.npz" for side in range(2)]
        for path, clip in zip(paths, map(change, clips), strict=True):
            np.savez(path, vertices=clip.vertices, faces=clip.faces)
        return paths[0], paths[1]

    longer = saved("long", lambda clip: MeshSequence(np.tile(clip.vertices, (10, 1, 1)), clip.faces))
    finer = saved("fine", lambda clip: subdivided(clip, 10 * clip.vertices.shape[1]).sequence)
    jobs: Jobs = {
        "ten times the frames": partial(bench.morph, *longer, FAST, "schedule.frames=490"),
        "ten times the vertices": partial(bench.morph, *finer, FAST),
        "ten times the vertices, default outputs": partial(bench.morph, *finer),
    }
    for frames, workers in product((1000, 4000), (1, 2)):
        words = f"schedule.frames={frames}", f"runner.workers={workers}"
        jobs[f"ten times the vertices, {' '.join(words)}"] = partial(bench.morph, *finer, FAST, *words)
    return jobs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--wide", action="store_true")
    parser.add_argument("--scale", action="store_true")
    options = parser.parse_args()
    gallops = [options.folder / f"{animal}_gallop.npz" for animal in ("horse", "camel")]
    poses = [str(options.folder / f"{animal}_poses.npz") for animal in ("horse", "camel")]
    clips = [read_sequence(path) for path in gallops]
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        morph, peer = partial(bench.morph, *gallops), partial(bench.time, "benchmarks.speed_peer", *poses)
        print("| Job | Seconds | Of the peer | Peak MB |\n|---|---|---|---|")
        show({"first run ever, default outputs": partial(morph, cache="warm")}, 1)
        plain_functions(*clips)
        alone: Jobs = {
            "own server": partial(morph, FAST),
            "plain functions": partial(plain_functions, *clips),
        }
        show(alone, options.rounds, peer)
        lengths = iter(range(40, 1000))
        served: Jobs = {
            "server running": partial(morph, FAST),
            "another schedule": lambda: morph(FAST, f"schedule.frames={next(lengths)}", cache="warm"),
            "default outputs": morph,
        }
        with bench.server():
            show(served, options.rounds, peer)
            if options.wide:
                show(wide_jobs(bench, morph) | reader_jobs(bench, *gallops), 1)
            if options.scale:
                show(scale_jobs(bench, clips), 1)


if __name__ == "__main__":
    main()
