"""The quality figures in plain words, and how high each may go before the run warns."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

CHECK_PAIRING = (
    "Look at the Segments and Checker layers in report.html. If parts are mismatched, pick a few markers "
    "there and rerun with dataset.markers."
)
FINER_CAGE = "Raise rig.cage_vertices or rig.cage_refinements."
DIAGONAL, AREA, HEIGHT = "% of the diagonal", "% of the area", "% of body height"


@dataclass(frozen=True)
class Term:
    title: str
    unit: str
    meaning: str
    limit: float | None = None
    remedy: str = ""
    baseline: str = ""  # the inputs' own figure. The limit counts on top of it.

    def bound(self, quality: Mapping[str, float]) -> float | None:
        return None if self.limit is None else self.limit + quality.get(self.baseline, 0.0)


MAP_TERMS = {
    "target_gap_p99": Term(
        "Gap to the target",
        DIAGONAL,
        "99% of the mapped surface and the real target are closer than this.",
        1.0,
        CHECK_PAIRING,
    ),
    "target_gap_max": Term(
        "Widest gap to the target",
        DIAGONAL,
        "The worst spot, often the tip of an ear or a horn.",
        5.0,
        "The Fit error layer in report.html shows where. A marker on that part pulls the map onto it.",
    ),
    "source_gap_p99": Term(
        "Gap to the source",
        DIAGONAL,
        "The same on the source, whose triangles the morph keeps.",
        0.1,
        "Check the source for loose or stray triangles.",
    ),
    "flipped": Term(
        "Flipped area", AREA, "Triangles that face against the target's surface.", 2.0, CHECK_PAIRING
    ),
    "vanished": Term(
        "Vanished area", AREA, "Triangles with no area on one side, as where a loose part has no partner."
    ),
    "anisotropy_median": Term(
        "Typical distortion",
        "to 1",
        "A triangle's largest stretch over its smallest. 1 keeps all angles.",
        3.0,
        CHECK_PAIRING,
    ),
    "anisotropy_p95": Term("High distortion", "to 1", "95% of the surface is distorted less than this."),
    "cage_error": Term(
        "Cage error",
        DIAGONAL,
        "How far the cages alone miss the inputs (RMS, worst frame). The rest is carried as detail.",
        1.5,
        FINER_CAGE,
    ),
}
MOTION_TERMS = {
    "collapsed": Term(
        "Collapsed area",
        AREA,
        "Surface that shrinks to under half of what it is in either input, in the worst frame.",
        2.0,
        CHECK_PAIRING,
    ),
    "source_end_error": Term(
        "Error at the source's end",
        DIAGONAL,
        "How far the result is from the source where both weights are 0.",
    ),
    "target_end_error": Term(
        "Error at the target's end",
        DIAGONAL,
        "How far the result is from the target where both weights are 1.",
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
        "Keep schedule.plant_feet on, and slow the change with more schedule.frames.",
        "input_foot_sliding",
    ),
    "ground_penetration": Term(
        "Ground penetration",
        HEIGHT,
        "The deepest that the body sinks into the ground.",
        1.0,
        "Keep schedule.plant_feet on, and check dataset.source_up and dataset.target_up.",
        "input_ground_penetration",
    ),
}
TERMS = MAP_TERMS | MOTION_TERMS


def score(quality: Mapping[str, float]) -> float:
    """The mean of the figures, each as a share of the value at which it warns. Lower is better."""
    bounds = {key: TERMS[key].bound(quality) for key in quality if key in TERMS}
    return round(fmean(quality[key] / bound for key, bound in bounds.items() if bound), 5)


def amount(value: float) -> str:
    return f"{value:.2f}" if value < 10 else f"{value:.1f}"


def quality_rows(quality: Mapping[str, float], terms: Mapping[str, Term] = TERMS) -> list[dict[str, str]]:
    """A table for people. `verdict` is "good", "high", or empty for a figure without a limit."""
    return [
        {
            "figure": term.title,
            "value": amount(quality[key]),
            "unit": term.unit,
            "inputs": amount(quality[term.baseline]) if term.baseline in quality else "",
            "verdict": ""
            if (bound := term.bound(quality)) is None
            else "good"
            if quality[key] <= bound
            else "high",
            "meaning": term.meaning,
            "key": key,
        }
        for key, term in terms.items()
        if key in quality
    ]
