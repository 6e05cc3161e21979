"""List a character's parts, and what a morph would do with each."""

from dataclasses import dataclass

from flows.command import Command
from flows.launch import main
from flows.terminal import printable, say
from tasks.load.settings import UNSET


@dataclass
class PartsSettings:
    source: str = UNSET  # a file, a folder of frames or a glob
    clip: str | None = None  # the glTF animation, by its full name or the part after its last |


def list_parts(settings: PartsSettings) -> None:
    from tasks.load.dataset import resolve_path
    from tasks.load.parts import with_named_parts, without_scenery
    from tasks.load.sequence import read_sequence
    from tasks.model.rig_settings import RigSettings
    from tasks.report.parts import part_facts
    from tasks.rig.anatomy import posed_proxy

    character = without_scenery(with_named_parts(read_sequence(resolve_path(settings.source), settings.clip)))
    parts = part_facts(character, posed_proxy(character, RigSettings.proxy_vertices)[0])
    print(f"{'Triangles':>9}  {'Binding':10}  Part")
    for part in parts:
        print(f"{part.triangles:9,}  {part.binding.name:10}  {printable(part.name)}")
    for note in character.notes:
        say(f"Note: {note}")


COMMAND = Command(
    "parts",
    PartsSettings,
    list_parts,
    outputs=lambda _: [],
    summary="List a character's parts. dataset.source_exclude and dataset.target_exclude take these names.",
    examples=("source=knight.glb clip=Run",),
)

if __name__ == "__main__":
    main(COMMAND)
