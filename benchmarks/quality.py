"""Score the marker-free map beside trimesh's registrations, and the patent's class rule beside its opposite.

python -m benchmarks.quality          the bundled animals
python -m benchmarks.quality FOLDER   also the published scans, as horse_poses.npz, horse_camel_markers.csv...
--tools meshmorph no-segment-maps no-registration   what each of the two adds to the map
"""

import argparse
import time
from collections.abc import Callable, Iterable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

from tasks.runtime.environment import prepare

prepare()

# ruff: noqa: E402
import numpy as np

from benchmarks.map_score import WRONG_LIMB, Mesh, Overlay
from benchmarks.quality_pairs import BUNDLED, PAIRS, Case
from tasks.geometry.nearest import Surface
from tasks.model.errors import MeshmorphError
from tasks.model.segmentation import Method, Segment, SegmentResult
from tasks.parameterize.draft import Draft
from tasks.parameterize.segment_map import SegmentMap
from tests.creatures import bodies
from tests.rig.mapping import Mapping

OURS, OPPOSITE, PEERS = "meshmorph", "opposite", ("nricp_amberg", "nricp_sumner")
COLUMNS = (
    "marker_error",
    "wrong limb",
    "target_gap_p99 / max",
    "source_gap_p99",
    "flipped",
    "vanished",
    "anisotropy median / p95",
    "CPU s",
)


def ours(case: Case) -> Overlay:
    return Mapping(case.source, case.target).overlay


def opposite(case: Case) -> Overlay:
    methods = {"class1": Method.template_fit, "class2": Method.quad_domain}
    return Mapping(case.source, case.target, parameterize=methods).overlay


def without_segment_maps(case: Case) -> Overlay:
    with patch("tasks.parameterize.task.map_segment", _as_registered):
        return ours(case)


def _as_registered(segment: Segment, method: Method) -> SegmentMap:
    """Step 2-3 skipped: each vertex stays at the point of the target's piece that the registration gives."""
    source, target = (Surface.of(piece.points, piece.faces) for piece in (segment.source, segment.target))
    where, own = target.nearest(segment.registered), source.face_at(np.arange(len(source.points)))
    under = segment.source.proxy_face[own], segment.target.proxy_face[where.face]
    result = SegmentResult(segment.name, segment.branches, segment.kind, method, 0, 0.0, "")
    return SegmentMap(Draft(source.faces, source.points, target.at(where), *under), result)


def without_registration(case: Case) -> Overlay:
    return Mapping(case.source, case.target, parameterize={"registration_weight": 0}).overlay


def peer(name: str, case: Case) -> Overlay:
    """With default settings, on frame 0 of both inputs, centred and scaled to unit area."""
    import trimesh

    meshes = [trimesh.Trimesh(*Mesh.of(clip), process=False) for clip in (case.source, case.target)]
    for mesh in meshes:
        mesh.vertices = (mesh.vertices - mesh.centroid) / np.sqrt(mesh.area)
    source, target = (Mesh(np.array(mesh.vertices), np.array(mesh.faces)) for mesh in meshes)
    fitted = np.array(getattr(trimesh.registration, name)(*meshes))
    if not np.isfinite(fitted).all():
        raise RuntimeError("the result is not finite")
    return Overlay(source, target, source, Mesh(fitted, source.faces))


ABLATIONS = {"no-segment-maps": without_segment_maps, "no-registration": without_registration}
TOOLS: dict[str, Callable[[Case], Overlay]] = (
    {OURS: ours, OPPOSITE: opposite} | ABLATIONS | {name: partial(peer, name) for name in PEERS}
)


def cells(tool: str, case: Case) -> list[str]:
    start = time.process_time()
    try:
        overlay = TOOLS[tool](case)
    except Exception as error:  # a failure is a result too
        return [f"failed: {error!r}", *[""] * (len(COLUMNS) - 1)]
    seconds = time.process_time() - start
    figures, errors = overlay.figures(), overlay.marker_errors(case.markers)
    return [
        f"{errors.mean():.3f}" if case.exact else "",
        f"{np.count_nonzero(~(errors <= WRONG_LIMB))} of {len(errors)}",
        "{target_gap_p99:.2f} / {target_gap_max:.2f}".format_map(figures),
        *(f"{figures[name]:.2f}" for name in ("source_gap_p99", "flipped", "vanished")),
        "{anisotropy_median:.2f} / {anisotropy_p95:.2f}".format_map(figures),
        f"{seconds:.1f}",
    ]


def show_row(row: Iterable[str]) -> None:
    print(f"| {' | '.join(row)} |", flush=True)


def show_head(title: str, column: str) -> None:
    print(f"\n### {title}\n")
    show_row(["Pair", column, *COLUMNS])
    show_row(["---"] * (len(COLUMNS) + 2))


def compare(cases: dict[str, Case], tools: list[str]) -> None:
    if OURS in tools or OPPOSITE in tools:
        # Loads the compiled loops, which no row should pay for.
        _ = Mapping(bodies.bar(0), bodies.bar(60, rings=41)).surface
    own = {}
    show_head("Maps without markers", "Tool")
    for name, case in cases.items():
        for tool in (tool for tool in tools if tool != OPPOSITE):
            row = cells(tool, case)
            show_row([name, tool, *row])
            if tool == OURS:
                own[name] = row
    if OPPOSITE in tools:
        show_head("The patent's class rule and its opposite", "Rule")
        for name, case in cases.items():
            show_row([name, "patent", *(own.get(name) or cells(OURS, case))])
            show_row([name, OPPOSITE, *cells(OPPOSITE, case)])


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?", help="holds the scans and their vertex pairs")
    parser.add_argument("--pairs", nargs="+", choices=PAIRS, metavar="PAIR", help=", ".join(PAIRS))
    parser.add_argument(
        "--tools", nargs="+", choices=TOOLS, default=[tool for tool in TOOLS if tool not in ABLATIONS]
    )
    parser.add_argument("--no-peers", action="store_true", help="skip trimesh, which takes most of the time")
    parser.add_argument("--direction", choices=("forwards", "backwards", "both"), default="both")
    options = parser.parse_args(arguments)
    names = options.pairs or (list(PAIRS) if options.folder else [BUNDLED])
    tools = [tool for tool in options.tools if not (options.no_peers and tool in PEERS)]
    if options.folder is None and names != [BUNDLED]:
        parser.error("these pairs need the folder of scans")
    if set(tools) & set(PEERS) and not (find_spec("trimesh") and find_spec("rtree")):
        parser.error("the peers need `uv sync --group benchmarks`; or pass --no-peers")

    cases = {}
    for name in names:
        try:
            case = PAIRS[name](options.folder)
        except (MeshmorphError, OSError) as error:
            parser.error(f"{name}: {error}")
        if options.direction != "backwards":
            cases[name] = case
        if options.direction != "forwards":
            cases[f"{name}, backwards"] = case.backwards()
    compare(cases, tools)


if __name__ == "__main__":
    main()
