"""The panes and charts, packed for the page's script."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from tasks.geometry.full_size import first_pose
from tasks.geometry.mesh import lengths
from tasks.geometry.nearest import nearest_rows
from tasks.geometry.topology import compact
from tasks.model.appearance import to_srgb
from tasks.model.arrays import Floats
from tasks.model.markers import Markers
from tasks.model.report import Display, DisplayMesh, Scene
from tasks.model.sequence import MeshSequence
from tasks.report.charts import chart_data, listed
from tasks.report.framing import Framing, frame_clip, glimpse, view_of
from tasks.report.packing import Packer
from tasks.report.palette import COST, HEAT, segment_colors
from tasks.report.panes import Pane, Show
from tasks.report.textures import Textures, compressed

_AROUND = np.array([*np.ndindex(3, 3, 3)]) - 1  # the farthest points in these directions frame a body
DISTORTION_TOP, ERROR_TOP = 4.0, 0.5  # the hot ends of the heat maps
TEXTURE_SIDE = 1024


def pack_scene(show: Show, shapes: Floats, markers: Markers | None) -> Scene:
    """`shapes` [2, K, k, 3] is the excerpt's `originals` with the shape weight held at 0 and at 1."""
    view, frames, timeline = view_of(show.rigs[0]), show.excerpt.frames, show.morph.timeline
    panes, packer, skeleton = show.panes(), Packer(), show.rigs[0].embedding.skeleton
    framings = {
        name: frame_clip(pane.points, frames / timeline.fps if name == "morph" else None, view.axes)
        for name, pane in panes.items()
    }
    size = max(framing.size for framing in framings.values())
    framings = {name: replace(framing, size=size) for name, framing in framings.items()}
    home = panes["source"].home
    checker = Framing(view.axes, (home @ view.axes.T).mean(axis=0)[None], framings["source"].size)
    packed = {name: _pack(packer, pane, framings[name], checker) for name, pane in panes.items()}
    slot, originals = compact(show.excerpt.display.original)
    faces = slot[show.excerpt.display.mesh.faces]
    packed["morph"] |= {
        "shapes": [packer.track(framings["morph"].place_all(shape), faces) for shape in shapes],
        "originals": packer.indices(originals),
        "originalOf": packer.indices(slot),
    }
    for side, name in enumerate(("source", "target")):
        given = None if markers is None else (markers.source, markers.target)[side]
        packed[name] |= _for_picking(packer, show.sequences[side], panes[name].display.mesh, given)
    textures, shown = Textures(show.sequences), show.morph.shown
    layout = {
        "panes": packed,
        "yaw": view.yaw,
        "fps": float(timeline.fps),
        "frames": frames.tolist(),
        "shape": listed(timeline.shape_weight[frames]),
        "motion": listed(timeline.motion_weight[frames]),
        "shown": None if shown is None else shown[frames].tolist(),
        "textures": {
            "files": [
                packer.array(np.frombuffer(compressed(image), np.uint8), "uint8")
                for image in textures.images(TEXTURE_SIDE)
            ],
            "wraps": textures.wraps().tolist(),
        },
        "times": {
            "source": listed(timeline.source_time[frames]),
            "target": listed(timeline.target_time[frames]),
        },
        "parents": skeleton.parents.tolist(),
        "segments": {"names": skeleton.names[: skeleton.bones], "colors": segment_colors(skeleton).tolist()},
        "scales": {"heat": HEAT, "cost": COST, "distortion": DISTORTION_TOP, "error": ERROR_TOP},
        "charts": chart_data(timeline, show.motion, frames),
    }
    # The JSON goes inside a script element, which only "<" can end.
    text = json.dumps(layout, separators=(",", ":")).replace("<", "\\u003c")
    return Scene(text, packer.finish(), tuple(_limits(show, panes)))


def _pack(packer: Packer, pane: Pane, framing: Framing, checker: Framing) -> dict[str, Any]:
    points, guides = framing.place_all(pane.points), (pane.display.mesh.faces, pane.display.original)
    extent = glimpse(points).reshape(-1, 3)
    heat = np.c_[np.log(pane.heat[:, 0]) / np.log(DISTORTION_TOP), pane.heat[:, 1] / ERROR_TOP]
    return {
        **_pack_look(packer, pane.display),
        "points": packer.track(points, *guides),
        "outline": listed(extent[(_AROUND @ extent.T).argmax(axis=1)]),
        "travel": listed((framing.origins - framing.origins[0])[:, ::2] / framing.size),
        "joints": packer.track(framing.place_all(pane.joints)),
        "cages": [
            {"points": packer.track(framing.place_all(cage), walls), "faces": packer.array(walls, "uint16")}
            for cage, walls in pane.cages
        ],
        "sections": {
            "starts": pane.section_starts.tolist(),
            "faces": packer.array(pane.sections.face, "uint32"),
            "shares": packer.array(pane.sections.bary, "float32"),
        },
        "segments": packer.array(pane.segments, "uint16"),
        "home": packer.track(checker.place_all(pane.home[None]), *guides),
        "heat": packer.array(255 * heat.clip(0, 1) + 0.5, "uint8"),
    }


def _pack_look(packer: Packer, display: Display) -> dict[str, Any]:
    wedges = display.wedges
    return {
        "faces": packer.indices(wedges.faces),
        "vertex": packer.indices(wedges.vertex),
        "layer": packer.array(display.layer, "uint8"),
        "groups": packer.indices(wedges.groups.T),
        "shares": packer.array(255 * wedges.shares.T + 0.5, "uint8"),
        "looks": [
            {
                "colors": packer.array(255 * to_srgb(paint[:, :3].T) + 0.5, "uint8"),
                "texels": packer.array(paint[:, 3:], "float32") if (paint[:, 5] >= 0).any() else None,
            }
            for paint in wedges.paint
        ],
    }


def _for_picking(
    packer: Packer, sequence: MeshSequence, mesh: DisplayMesh, given: Floats | None
) -> dict[str, Any]:
    """The input's own vertex numbers, and the run's markers, so that a new file keeps them."""
    entry: dict[str, Any] = {"numbers": packer.array(mesh.kept, "uint32"), "given": []}
    if given is not None:
        first, used = first_pose(sequence), np.unique(sequence.faces)
        numbers = used[nearest_rows(first[used], given)]
        exact = lengths(first[numbers] - given) == 0
        entry["given"] = [
            {"vertex": int(vertex), "number": int(number) if is_vertex else None, "point": point.tolist()}
            for vertex, number, is_vertex, point in zip(
                nearest_rows(first[mesh.kept], given), numbers, exact, given, strict=True
            )
        ]
        if not exact.all():
            entry["firstFrame"] = packer.array(first[mesh.kept], "float32")
    return entry


def _limits(show: Show, panes: dict[str, Pane]) -> Iterator[str]:
    frames, count = show.excerpt.frames, len(show.morph.sequence.vertices)
    if len(frames) < count:
        yield f"{len(frames):,} of the {count:,} frames"
    for name, sequence in zip(
        panes, (show.sequences[0], show.morph.sequence, show.sequences[1]), strict=True
    ):
        if (mesh := panes[name].display.mesh).coarser:
            yield f"a coarser {name} ({len(mesh.kept):,} of {sequence.vertices.shape[1]:,} vertices)"
        if panes[name].display.blurred:
            yield f"the {name}'s colours at its vertices only"
