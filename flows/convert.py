"""Convert a mesh sequence from one format to another."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import hydra
from omegaconf import DictConfig

from flows.command import Command
from flows.jobs import run_job
from flows.launch import launch
from flows.schema import CONF
from flows.terminal import say

if TYPE_CHECKING:
    from tasks.model.arrays import Ints
    from tasks.model.sequence import MeshSequence


@dataclass
class ConvertSettings:
    source: str
    clip: str | None
    animation: str | None
    exclude: list[str]
    to: str


def convert(settings: ConvertSettings) -> Path:
    """Returns the file that was written, or the folder of OBJ or PLY frames."""
    from tasks.export.clip import Clip
    from tasks.export.formats import destinations, format_of, write_clip
    from tasks.export.ownership import check_replaceable
    from tasks.export.settings import Format
    from tasks.export.video import write_mp4
    from tasks.load.dataset import resolve_path
    from tasks.load.locate import user_path
    from tasks.load.parts import without_parts, without_scenery
    from tasks.load.sequence import read_sequence, sequence_files

    source, path = resolve_path(settings.source), user_path(settings.to)
    kind = format_of(path)
    sequence = without_parts(
        read_sequence(source, settings.clip, settings.animation), settings.exclude, "exclude"
    )
    if kind is Format.npz:  # as the morph reads it
        sequence = without_scenery(sequence)
    frames, count, _ = sequence.vertices.shape
    places, notes = destinations(path, single_file=frames == 1), list(sequence.notes)
    check_replaceable(places, sequence_files(source, settings.animation))
    if kind is Format.mp4:
        write_mp4(path, _pictures(sequence), sequence.fps)
    else:
        notes += write_clip(path, Clip(sequence), single_file=frames == 1)
    for note in notes:
        say(f"Note: {note}")
    say(f"Frames: {frames:,} at {sequence.fps:g} fps. Vertices: {count:,}.")
    return places[0]


def _pictures(sequence: "MeshSequence") -> "Iterator[Ints]":
    """There is no rig to tell the body's heading, so the camera looks at its longer side."""
    import numpy as np

    from tasks.geometry.full_size import first_pose
    from tasks.model.morph import Morph, Timeline
    from tasks.report.display_colors import vertex_colors
    from tasks.report.film import Footage
    from tasks.report.framing import SIDE_VIEW, View

    up = "xyz".index(sequence.up_axis or "y")
    extent = np.ptp(first_pose(sequence), axis=0)
    ahead = max((axis for axis in range(3) if axis != up), key=lambda axis: extent[axis])
    axes = np.eye(3)[[ahead, up]]
    view = View(np.vstack([axes, np.cross(*axes)]), float(SIDE_VIEW))
    still = np.zeros(len(sequence.vertices))
    morph = Morph(sequence, Timeline(still, still, still, still, sequence.fps))
    return Footage(morph, view, lambda kept: [vertex_colors(sequence, 0, kept)] * 2).video()


COMMAND = Command("convert", ConvertSettings, lambda settings, _: convert(settings), lambda path: [path])


@hydra.main(str(CONF), COMMAND.name, version_base="1.3")
def main(config: DictConfig) -> float:
    return run_job(COMMAND, config)


if __name__ == "__main__":
    launch(COMMAND, main)
