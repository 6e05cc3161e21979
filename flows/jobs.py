"""One job of a Hydra application: its settings, its folder and its record there."""

import contextlib
import math
import shutil
import time
import traceback
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from flows.command import Command, past_hydra
from flows.compose import checked
from flows.folders import placed
from flows.multirun import Sweep
from flows.overrides import as_people_type
from flows.resolvers import RECORD, new_folders
from flows.terminal import list_results, progress, say
from tasks.export.ownership import check_replaceable
from tasks.model.errors import MeshmorphError
from tasks.runtime.environment import prepare
from tasks.runtime.files import atomic_folder


def run_job(command: Command, config: DictConfig) -> float:
    """Returns the score. A job of a sweep that fails scores infinity, and does not stop the rest."""
    prepare()  # a launcher may have started a process for it
    hydra = HydraConfig.get()
    words = as_people_type(command.schema, list(hydra.overrides.task))
    with contextlib.chdir(hydra.runtime.cwd):
        if hydra.mode is not RunMode.MULTIRUN:
            with past_hydra():
                result = _run(command, config, words)
            list_results(command.outputs(result))
            return command.score(result)
        sweep = Sweep.under_way(hydra)
        job, score, started = sweep.job(hydra.job.num, words), math.inf, time.perf_counter()
        say(f"Job {job.number}: {job.label}")
        try:
            result = _run(command, config, words, sweep, f"job {job.number} {job.label}")
            if command.compare:
                job = replace(job, shown=command.compare(result))
            else:
                list_results(command.outputs(result))
            score = command.score(result)
        except MeshmorphError as error:
            say(f"Error: {error}")
            job = replace(job, error=str(error))
        except Exception as error:
            traceback.print_exc()
            job = replace(job, error=repr(error))
        sweep.add(replace(job, seconds=time.perf_counter() - started))
        return score


def _run(
    command: Command, config: DictConfig, words: list[str], sweep: Sweep | None = None, label: str = ""
) -> Any:
    hydra = HydraConfig.get()
    own = [source.path for source in hydra.runtime.config_sources if source.provider == "command-line"]
    folder = Path(hydra.runtime.output_dir)
    with _recorded_in(folder, hydra.output_subdir), progress():
        settings = checked(command, config, [*(f"--config-dir={path}" for path in own), *words])
        if command.prefect:
            given = settings.output.dir
            if given is None:
                settings = placed(settings, folder)
            elif sweep and given == sweep.output_dir:
                settings = placed(settings, Path(given, str(hydra.sweep.subdir)))
        return command.job(settings, label)


@contextlib.contextmanager
def _recorded_in(folder: Path, subdir: str | None) -> Iterator[None]:
    """Hydra's draft becomes the folder's .hydra if the block succeeds."""
    if not (subdir and subdir.endswith(f"-{RECORD}")):
        yield
        return
    try:
        check_replaceable([folder / RECORD], ())
        yield
        with atomic_folder(folder / RECORD) as record:
            shutil.copytree(folder / subdir, record, dirs_exist_ok=True)
    finally:
        shutil.rmtree(folder / subdir, ignore_errors=True)
        if folder.resolve() in new_folders:
            with contextlib.suppress(OSError):
                folder.rmdir()
