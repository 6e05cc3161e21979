"""The rig command's settings. Nothing heavy is imported, so that help and errors are quick."""

from dataclasses import dataclass

from flows.command import Config
from flows.schema import as_typed
from tasks.load.settings import DatasetSettings
from tasks.model.errors import require
from tasks.model.rig_settings import RigSettings
from tasks.runtime.settings import CacheSettings, RunnerSettings


@dataclass
class RigOutputSettings:
    dir: str | None

    def __post_init__(self) -> None:
        require(self.dir != "", "output.dir is empty. Name a folder, or leave the key out for a new one.")


@dataclass
class RigFlowSettings:
    dataset: DatasetSettings
    output: RigOutputSettings
    rig: RigSettings
    runner: RunnerSettings
    cache: CacheSettings
    overrides: tuple[str, ...] = as_typed()


CONFIG = Config("rig", RigFlowSettings)
