"""The quality figures in plain words, and how high each may go before the run warns."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from statistics import fmean

DIAGONAL, AREA, HEIGHT = "% of the diagonal", "% of the area", "% of body height"
PIXELS = "% of the pixels"


@dataclass(frozen=True)
class Term:
    title: str
    unit: str
    meaning: str
    limit: float | None = None
    baseline: str = ""  # the inputs' own figure. The limit counts on top of it.

    def bound(self, quality: Mapping[str, float]) -> float | None:
        return None if self.limit is None else self.limit + quality.get(self.baseline, 0.0)


MAP_TERMS = {
    "target_gap_p99": Term(
        "Gap to the target",
        DIAGONAL,
        "99% of the mapped surface and the real target are closer than this.",
        1.0,
    ),
    "target_gap_max": Term(
        "Widest gap to the target",
        DIAGONAL,
        "The worst spot, often the tip of an ear or a horn.",
        5.0,
    ),
    "source_gap_p99": Term(
        "Gap to the source",
        DIAGONAL,
        "The same on the source, whose triangles the morph keeps.",
        0.1,
    ),
    "flipped": Term("Flipped area", AREA, "Triangles that face against the target's surface.", 2.0),
    "vanished": Term(
        "Vanished area", AREA, "Triangles with no area on one side, as where a loose part has no partner."
    ),
    "anisotropy_median": Term(
        "Typical distortion",
        "to 1",
        "A triangle's largest stretch over its smallest. 1 keeps all angles.",
        3.0,
    ),
    "anisotropy_p95": Term("High distortion", "to 1", "95% of the surface is distorted less than this."),
    "cage_error": Term(
        "Cage error",
        DIAGONAL,
        "How far the cages alone miss the inputs (RMS, worst frame). The rest is carried as detail.",
        1.5,
    ),
}
MOTION_TERMS = {
    "collapsed": Term(
        "Collapsed area",
        AREA,
        "Surface that shrinks to under half of what it is in either input, in the worst frame.",
        2.0,
    ),
    "source_end_error": Term(
        "Error at the source's end",
        DIAGONAL,
        "How far the result is from the map's place on the source where both weights are 0.",
    ),
    "target_end_error": Term(
        "Error at the target's end",
        DIAGONAL,
        "How far the result is from the map's place on the target where both weights are 1.",
    ),
    "roughness": Term(
        "Roughness",
        "% of size",
        "The sharpest jolt between frames. Compare it at the inputs' frame rate only.",
        baseline="input_roughness",
    ),
    "foot_sliding": Term(
        "Foot sliding",
        HEIGHT,
        "The farthest that a planted foot drifts.",
        1.0,
        "input_foot_sliding",
    ),
    "ground_penetration": Term(
        "Ground penetration",
        HEIGHT,
        "The deepest that the body sinks into the ground.",
        1.0,
        "input_ground_penetration",
    ),
}
LOOK_TERMS = {
    "source_end_pixels": Term(
        "Jump from the source",
        PIXELS,
        "Where the first frame shows another depth or slope than the real source, seen from eight sides.",
        0.1,
    ),
    "target_end_pixels": Term(
        "Jump to the target", PIXELS, "The same for the last frame and the real target.", 0.3
    ),
    "cracks": Term(
        "Inside shown",
        PIXELS,
        "Cracks and folds that show the back of a triangle in the worst frame, beyond what the inputs show.",
        0.3,
    ),
    "self_intersection": Term(
        "Self-intersecting area",
        AREA,
        "Triangles that pass through others, in the worst of three frames. Each layer counts by itself.",
        baseline="input_self_intersection",
    ),
    "self_intersection_pixels": Term(
        "Self-intersection in view",
        PIXELS,
        "How much of the picture those triangles fill.",
        baseline="input_self_intersection_pixels",
    ),
}
TERMS = LOOK_TERMS | MAP_TERMS | MOTION_TERMS


def score(quality: Mapping[str, float], waived: Collection[str] = ()) -> float:
    """The mean of the figures, each as a share of the value at which it warns. Lower is better."""
    bounds = {key: TERMS[key].bound(quality) for key in quality if key in TERMS and key not in waived}
    return round(fmean(quality[key] / bound for key, bound in bounds.items() if bound), 5)


def amount(value: float) -> str:
    return f"{value:.2f}" if value < 10 else f"{value:.1f}"


def quality_rows(
    quality: Mapping[str, float], waived: Collection[str] = (), terms: Mapping[str, Term] = TERMS
) -> list[dict[str, str]]:
    """A table for people. `verdict` is "good", "high", or empty for a figure without a limit here."""
    return [
        {
            "figure": term.title,
            "value": amount(quality[key]),
            "unit": term.unit,
            "inputs": amount(quality[term.baseline]) if term.baseline in quality else "",
            "verdict": ""
            if key in waived or (bound := term.bound(quality)) is None
            else "good"
            if quality[key] <= bound
            else "high",
            "meaning": term.meaning,
            "key": key,
        }
        for key, term in terms.items()
        if key in quality
    ]
