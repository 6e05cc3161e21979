"""List a character's parts, and what a morph would do with each."""

from dataclasses import dataclass

import hydra
from omegaconf import DictConfig

from flows.command import Command
from flows.compose import defaults
from flows.jobs import run_job
from flows.launch import launch
from flows.schema import CONF
from flows.terminal import printable, say


@dataclass
class PartsSettings:
    source: str
    clip: str | None
    animation: str | None


def list_parts(settings: PartsSettings) -> None:
    from tasks.load.dataset import resolve_path
    from tasks.load.parts import with_named_parts, without_scenery
    from tasks.load.sequence import read_sequence
    from tasks.model.rig_settings import RigSettings
    from tasks.report.parts import part_facts
    from tasks.rig.anatomy import posed_proxy

    character = without_scenery(
        with_named_parts(read_sequence(resolve_path(settings.source), settings.clip, settings.animation))
    )
    parts = part_facts(character, posed_proxy(character, defaults(RigSettings).proxy_vertices)[0])
    print(f"{'Triangles':>9}  {'Binding':10}  Part")
    for part in parts:
        print(f"{part.triangles:9,}  {part.binding.name:10}  {printable(part.name)}")
    for note in character.notes:
        say(f"Note: {note}")


COMMAND = Command("parts", PartsSettings, lambda settings, _: list_parts(settings), lambda _: [])


@hydra.main(str(CONF), COMMAND.name, version_base="1.3")
def main(config: DictConfig) -> float:
    return run_job(COMMAND, config)


if __name__ == "__main__":
    launch(COMMAND, main)
