"""How exact the ends are, and what opens in between: the pixel figures of report.json for many pairs.

python -m benchmarks.layers PAIRS.csv                    its pairs
python -m benchmarks.layers PAIRS.csv --drawn 12         other pairs, directions and clips of its characters
python -m benchmarks.layers PAIRS.csv --keep FOLDER      also writes each run and its inputs as NPZ files
"""

import argparse
from pathlib import Path

from tasks.runtime.environment import prepare

prepare()

# ruff: noqa: E402
import numpy as np

from benchmarks.characters import drawn_pairs, listed_pairs
from tasks.export.npz import write_correspondence, write_npz
from tasks.load.parts import without_scenery
from tasks.load.sequence import read_sequence
from tasks.report.look_quality import look_figures
from tests.blend.staging import Pair


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("--drawn", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path)
    options, rows = parser.parse_args(), []
    pairs = (
        drawn_pairs(options.table, options.drawn, options.seed)
        if options.drawn
        else listed_pairs(options.table)
    )
    for number, clips in enumerate(pairs):
        source, target = (without_scenery(read_sequence(clip.path, clip.name)) for clip in clips)
        pair = Pair.of(source, target)
        animated = pair.animate()
        morph = animated.morph
        figures = look_figures((source, target), animated.motion.warp.playbacks, pair.surface, morph)
        rows.append(figures | {"vertices": morph.sequence.vertices.shape[1]})
        print(
            f"{clips[0]!s:28}{clips[1]!s:28}", *(f"{value:8.2f}" for value in rows[-1].values()), flush=True
        )
        if folder := options.keep and options.keep / str(number):
            folder.mkdir(parents=True)
            write_correspondence(folder / "correspondence.npz", pair.surface)
            write_npz(folder / "morph.npz", morph.sequence, morph.timeline)
            write_npz(folder / "source.npz", source)
            write_npz(folder / "target.npz", target)
    for name in rows[0]:
        values = [row[name] for row in rows]
        print(f"{name:32}median {np.median(values):.2f}, worst {max(values):.2f}")


if __name__ == "__main__":
    main()
