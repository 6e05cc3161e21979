import json
from dataclasses import dataclass, field
from pathlib import Path

from hydra.core.config_store import ConfigStore

from flows.command import Command
from flows.comparison import Shown
from flows.folders import run_folder
from tasks.runtime.files import write_text
from tasks.runtime.settings import CacheSettings, RunnerSettings


@dataclass
class Output:
    dir: str | None = "out"


@dataclass(frozen=True)
class ToySettings:
    frames: int = 12  # how many poses
    size: int = 5000
    gain: float = 1.0
    gate: str | None = None
    output: Output = field(default_factory=Output)
    runner: RunnerSettings = field(default_factory=RunnerSettings)
    cache: CacheSettings = field(default_factory=CacheSettings)


def wiring(settings, folder):
    from tasks.runtime.task import step_counts
    from tests.runtime.toy.task import model, pose, save

    body = model.named("body").submit(settings.size)
    poses = pose.named("frame").map(range(settings.frames), body, settings.gain, settings.gate)
    save.submit(folder / "poses.npy", poses).result()
    write_text(folder / "report.json", json.dumps({"steps": step_counts()}))
    return Shown(folder, {"gain": settings.gain})


def toy(settings):
    from tasks.runtime.flow import run_flow

    with run_folder(settings.output.dir, "toy") as folder:
        return run_flow("toy", lambda _: wiring(settings, folder), settings, run_name=Path.cwd().name)


ConfigStore.instance().store("toy", {"defaults": ["toy_schema", {"runner": "threads"}, "_self_"]})
COMMAND = Command(
    "toy", ToySettings, toy, lambda shown: [shown.folder], "A toy.", prefect=True, compare=lambda shown: shown
)
