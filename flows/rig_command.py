"""The rig's command line. Nothing heavy is imported, so that help and errors are quick."""

from pathlib import Path

import hydra
from omegaconf import DictConfig

from flows.command import Command
from flows.jobs import run_job
from flows.rig_settings import CONFIG, RigFlowSettings
from flows.schema import CONF


def _job(settings: RigFlowSettings, job: str) -> tuple[Path, Path]:
    from flows.rig import run_rig

    return run_rig(settings, job)


COMMAND = Command(CONFIG.name, CONFIG.schema, _job, outputs=lambda paths: paths, prefect=True)


@hydra.main(str(CONF), COMMAND.name, version_base="1.3")
def main(config: DictConfig) -> float:
    return run_job(COMMAND, config)
