"""Score how far an eye's image lies from the other character's eye, in distances between that one's eyes.

python -m benchmarks.eyes PAIRS.csv                  its pairs in which both have eyes, and the two heads
python -m benchmarks.eyes PAIRS.csv --pairs A:B ...  any characters of eyes.csv

The truth in eyes.csv is model-labelled: read off renders of the bind pose, or the middle of a hole's rim.
"""

import argparse
import csv
from pathlib import Path

from tasks.runtime.environment import prepare

prepare()

# ruff: noqa: E402
import numpy as np

from benchmarks.characters import listed_pairs
from benchmarks.map_score import Mesh
from tasks.geometry.mesh import lengths
from tasks.geometry.topology import border
from tasks.load.sequence import read_sequence
from tasks.model.arrays import Floats
from tasks.model.character import Character
from tests.rig.mapping import Mapping

LIMIT = 0.1
HOLLOW, RIM_REACH = 0.03, 0.4  # in eye distances: a label so far off the surface is in a hole


def labelled_eyes() -> dict[str, Floats]:
    """[2, 3] for each character: the left, then the right."""
    with Path(__file__).with_name("eyes.csv").open(encoding="utf-8", newline="") as file:
        return {row[0]: np.array(row[1:], float).reshape(2, 3) for row in list(csv.reader(file))[1:]}


def eye_errors(mapping: Mapping, eyes: tuple[Floats, Floats]) -> Floats:
    """The worse eye's, from the source to the target and back, through what correspondence.npz holds."""
    surface, errors = mapping.surface, []
    shapes = [
        where.interpolate(own.faces, (own.skin.bind_pose if own.skin else own.vertices[0]).astype(float))
        for where, own in zip((surface.on_source, surface.on_target), mapping.sequences, strict=True)
    ]
    for side, parents in enumerate((surface.source_parent, surface.target_parent)):
        faces = surface.faces[parents >= 0] if surface.layered else surface.faces
        own, other = Mesh(shapes[side], faces), Mesh(shapes[1 - side], faces)
        images, apart = other.at(own.locate(eyes[side])), lengths(eyes[side][0] - eyes[side][1])
        rims = border(faces)[0]
        for eye in np.flatnonzero(own.distance(eyes[side]) > HOLLOW * apart):
            rim = rims[lengths(own.points[rims] - eyes[side][eye]) < RIM_REACH * apart]
            images[eye] = other.points[rim].mean(axis=0) if len(rim) else images[eye]
        goals = eyes[1 - side]
        errors.append(lengths(images - goals).max() / lengths(goals[0] - goals[1]))
    return np.array(errors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path, help="source, source_clip, target and target_clip of each pair")
    parser.add_argument("--pairs", nargs="+", default=[], help="as in wolf:horse")
    options = parser.parse_args()
    eyes, listed = labelled_eyes(), listed_pairs(options.table)
    clips = {clip.path.stem: clip.name for pair in listed for clip in pair}
    files = {
        path.stem: path for kind in ("npz", "glb") for path in options.table.parents[1].rglob(f"*.{kind}")
    }
    pairs = [pair.split(":") for pair in options.pairs] or [
        *(
            [clip.path.stem for clip in pair]
            for pair in listed
            if all(clip.path.stem in eyes for clip in pair)
        ),
        ["head_man", "head_woman"],
    ]
    print("| Pair | Error | Backwards | Paired |\n|---|---|---|---|")
    passed = 0
    for names in pairs:
        mapping = Mapping(*(Character.of(read_sequence(files[name], clips.get(name))) for name in names))
        errors = eye_errors(mapping, (eyes[names[0]], eyes[names[1]]))
        note = next((note for note in mapping.rigged.match.notes if note.startswith("Features")), ": .")
        paired, passed = note.partition(": ")[2].partition(".")[0], passed + (errors.max() <= LIMIT)
        print(f"| {' to '.join(names)} | {errors[0]:.3f} | {errors[1]:.3f} | {paired} |", flush=True)
    print(f"\n{passed} of {len(pairs)} are within {LIMIT} both ways.")


if __name__ == "__main__":
    main()
