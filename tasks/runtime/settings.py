"""Where tasks run, and where their results are kept."""

import os
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from tasks.model.errors import require

# Past this many tasks in one stage, the graph is unreadable and each further task is only overhead.
MOST_TASKS_IN_A_STAGE = 200


class RunnerKind(Enum):
    threads = "threads"
    processes = "processes"
    dask = "dask"


@dataclass
class RunnerSettings:
    kind: RunnerKind
    workers: int | None
    frames_per_task: int | None
    address: str | None

    def __post_init__(self) -> None:
        require(self.workers is None or self.workers >= 1, "runner.workers must be at least 1.")
        require(
            self.frames_per_task is None or self.frames_per_task >= 1,
            "runner.frames_per_task must be at least 1.",
        )
        require(self.address is None or self.kind is RunnerKind.dask, "runner.address needs runner=dask.")

    def worker_count(self) -> int:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self.workers or cores or 1

    def batches(self, frames: int) -> list[range]:
        """The frames of each task."""
        size = self.frames_per_task or max(1, -(-frames // MOST_TASKS_IN_A_STAGE))
        return [range(first, min(first + size, frames)) for first in range(0, frames, size)]


@dataclass
class CacheSettings:
    dir: str
    max_gb: float

    def __post_init__(self) -> None:
        require(bool(self.dir), "cache.dir must name a folder.")
        require(self.max_gb >= 0, "cache.max_gb must not be negative.")

    def folder(self) -> Path:
        return Path(self.dir).expanduser().absolute()
