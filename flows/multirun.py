"""--multirun: one job for each combination of values, all in this process, then a comparison."""

import time
import traceback
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from flows.command import Command
from flows.comparison import Job, remove_comparison, table, write_comparison
from flows.compose import compose, compose_config, expand_sweep
from flows.folders import run_folder
from flows.terminal import list_results, printable, progress, say
from tasks.model.errors import MeshmorphError


def multirun(command: Command, overrides: Sequence[str], config_dir: Path | None) -> bool:
    """Whether every job succeeded. One that fails does not stop the rest."""
    plans = expand_sweep(command, overrides, config_dir)
    swept = [place for place in range(len(overrides)) if len({plan[place] for plan in plans}) > 1]
    jobs = [
        Job(number, dict(plan[place].split("=", 1) for place in swept)) for number, plan in enumerate(plans)
    ]
    if command.compare is None:
        jobs = [
            _attempt(command, job, plan, config_dir, len(jobs)) for job, plan in zip(jobs, plans, strict=True)
        ]
        print(printable(table(jobs)))
        return all(job.error is None for job in jobs)

    own_folders = "output.dir" in jobs[0].values
    chosen = [word for word in plans[0] if word.startswith("output.dir=") and not own_folders]
    with run_folder(compose_config(command, chosen).output.dir, "sweep") as root:
        remove_comparison(root)
        for job, plan in zip(list(jobs), plans, strict=True):
            folder = [] if own_folders else [f"output.dir={root / str(job.number)}"]
            jobs[job.number] = _attempt(command, job, [*plan, *folder], config_dir, len(jobs))
        print(printable(table(jobs)))
        list_results(write_comparison(root, jobs))
    return all(job.error is None for job in jobs)


def _attempt(command: Command, job: Job, overrides: list[str], config_dir: Path | None, total: int) -> Job:
    say(f"Job {job.number} ({job.number + 1} of {total}): {job.label}")
    started = time.perf_counter()
    try:
        with progress():
            result = command.job(compose(command, overrides, config_dir))
        if command.compare:
            job = replace(job, shown=command.compare(result))
        else:
            list_results(command.outputs(result))
    except MeshmorphError as error:
        say(f"Error: {error}")
        job = replace(job, error=str(error))
    except Exception as error:
        traceback.print_exc()
        job = replace(job, error=repr(error))
    return replace(job, seconds=time.perf_counter() - started)
