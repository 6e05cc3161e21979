"""Score which body part goes to which, against the skin weights that the characters' artists painted.

python -m benchmarks.pairing PAIRS.csv              its pairs
python -m benchmarks.pairing PAIRS.csv --drawn 48   other pairs, directions and clips of its characters
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tasks.runtime.environment import prepare

prepare()

# ruff: noqa: E402
import numpy as np

from benchmarks.characters import FORMS, LIMBS, Clip, drawn_pairs, limbs_of, listed_pairs, outer_part
from tasks.geometry.mesh import vertex_areas
from tasks.model.arrays import Ints, Mask
from tasks.model.errors import MeshmorphError
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap
from tasks.report.findings import SURE
from tests.rig.mapping import Mapping

SMALLEST_PART = 0.002  # of the area


class Score(NamedTuple):
    wrong: list[str]  # the head and the outer limbs that have under half their area on their like
    section_error: float
    confidence: float = 0.0


def score_parts(surface: SurfaceMap, clips: tuple[MeshSequence, ...], parts: tuple[Ints, ...]) -> Score:
    places, names, areas = [], [], []
    for where, clip, part in zip((surface.on_source, surface.on_target), clips, parts, strict=True):
        points = where.interpolate(clip.faces, clip.vertices[0].astype(float))
        area = vertex_areas(points, surface.faces)
        places.append(points / np.sqrt(area.sum()))
        names.append(part[where.nearest_vertex(clip.faces)])
        areas.append(area / area.sum() + 1e-15)

    def on_both(masks: list[Mask]) -> bool:
        return all(area[mask].sum() > SMALLEST_PART for area, mask in zip(areas, masks, strict=True))

    wrong, errors = [], []
    for limb in (limb for limb in LIMBS if limb != "tail"):
        outer = [outer_part(name, limb) for name in names]
        if on_both(outer):
            kept = [
                np.average(limbs_of(names[1 - s][outer[s]]) == limb, weights=areas[s][outer[s]])
                for s in (0, 1)
            ]
            wrong += [limb] * bool(min(kept) < 0.5)
    for section in (name for name in np.unique(names[0]) if name.endswith(("head", ":lower", ":end"))):
        masks = [name == section for name in names]
        for place, area in zip(places, areas, strict=True) if on_both(masks) else ():
            one, other = (np.average(place[mask], axis=0, weights=area[mask]) for mask in masks)
            errors.append(np.linalg.norm(one - other))
    return Score(wrong, float(np.mean(errors)))


def score_pair(form: str, pair: tuple[Clip, Clip]) -> Score:
    clips, parts = zip(*(clip.read(form) for clip in pair), strict=True)
    try:
        mapping = Mapping(*clips)
        return score_parts(mapping.surface, clips, parts)._replace(confidence=mapping.pairing.confidence)
    except MeshmorphError as error:
        return Score([f"refused: {error}"], np.nan)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path, help="source, source_clip, target and target_clip of each pair")
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=FORMS)
    parser.add_argument(
        "--drawn", type=int, default=0, help="how many pairs to draw, in place of those listed"
    )
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    pairs = (
        drawn_pairs(options.table, options.drawn, options.seed)
        if options.drawn
        else listed_pairs(options.table)
    )
    rows = []
    with ProcessPoolExecutor() as pool:
        for form in options.forms:
            scores = list(pool.map(partial(score_pair, form), pairs))
            for (source, target), (wrong, error, sure) in zip(pairs, scores, strict=True):
                print(f"{form} {source} to {target}: {error:.3f}, {sure:.0%} sure", *wrong, flush=True)
            right = sum(not score.wrong for score in scores)
            misled = sum(bool(score.wrong) and score.confidence >= SURE for score in scores)
            error = float(np.nanmean([score.section_error for score in scores]))
            rows.append(f"| {form} | {right} of {len(pairs)} | {misled} | {error:.3f} |")
    print(
        f"\n| Inputs | No wrong part | Wrong and {SURE:.0%} sure | Section error |\n|---|---|---|---|",
        *rows,
        sep="\n",
    )


if __name__ == "__main__":
    main()
