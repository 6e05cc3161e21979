from dataclasses import dataclass

import hydra
from hydra.core.config_store import ConfigStore

from flows.command import Command
from flows.jobs import run_job
from flows.rig_settings import RigOutputSettings
from flows.schema import CONF
from tasks.load.settings import DatasetSettings
from tasks.runtime.settings import CacheSettings, RunnerSettings


@dataclass
class ToySettings:
    frames: int
    size: int
    gain: float
    gate: str | None
    dataset: DatasetSettings
    output: RigOutputSettings
    runner: RunnerSettings
    cache: CacheSettings


def _job(settings, job):
    from tests.runtime.toy.flow import toy

    return toy(settings, job)


FILES = ["command", "dataset/custom", "runner/threads", "cache/default"]
DEFAULTS = {"frames": 12, "size": 5000, "gain": 1.0, "gate": None, "output": {"dir": "out"}}
OPTIONS = [{"dataset": "horse_camel"}, {"runner": "threads"}]
ConfigStore.instance().store("toy", {"defaults": [*FILES, *OPTIONS, "_self_"], **DEFAULTS})
COMMAND = Command(
    "toy",
    ToySettings,
    _job,
    lambda shown: [shown.folder],
    prefect=True,
    compare=lambda shown: shown,
    score=lambda shown: (shown.figures["gain"] - 2) ** 2,
)


@hydra.main(str(CONF), COMMAND.name, version_base="1.3")
def main(config):
    return run_job(COMMAND, config)
