"""Convert a mesh sequence from one format to another."""

from dataclasses import dataclass
from pathlib import Path

from flows.command import Command, main
from flows.terminal import say
from tasks.load.settings import UNSET


@dataclass
class ConvertSettings:
    source: str = UNSET  # a file, a folder of frames or a glob
    clip: str | None = None  # the glTF animation, by its full name or the part after its last |
    to: str = UNSET  # a file ending in .npz .glb .usd .usda .usdc .obj .ply .pc2 .mdd or .mp4


def convert(settings: ConvertSettings) -> Path:
    """Returns the file that was written, or the folder of OBJ or PLY frames."""
    from tasks.export.clip import Clip
    from tasks.export.formats import destinations, format_of, write_clip
    from tasks.export.ownership import check_replaceable
    from tasks.load.dataset import resolve_path
    from tasks.load.sequence import read_sequence, sequence_files

    source, path = resolve_path(settings.source), Path(settings.to).expanduser()
    format_of(path)
    sequence = read_sequence(source, settings.clip)
    is_still = len(sequence.vertices) == 1
    places = destinations(path, single_file=is_still)
    check_replaceable(places, sequence_files(source))
    for note in (*sequence.notes, *write_clip(path, Clip(sequence), single_file=is_still)):
        say(f"Note: {note}")
    frames, count, _ = sequence.vertices.shape
    say(f"{frames:,} frames at {sequence.fps:g} fps, {count:,} vertices, {len(sequence.faces):,} triangles")
    return places[0]


COMMAND = Command(
    "convert",
    ConvertSettings,
    convert,
    outputs=lambda path: [path],
    summary="Convert a mesh sequence to another format. An NPZ holds it exactly as the morph reads it.",
    examples=("source=horse.glb clip=Gallop to=horse.npz", "source='frames/walk_*.obj' to=walk.glb"),
)

if __name__ == "__main__":
    main(COMMAND)
