"""How many tasks each step has, how many came from the cache, and how long they took."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class StepCount:
    tasks: int = 0
    done: int = 0
    cached: int = 0
    seconds: float = 0.0  # summed over tasks, so parallel ones add up to more than the clock shows


Watcher = Callable[[str, StepCount], None]


class Tally:
    def __init__(self, watcher: Watcher | None = None) -> None:
        self._watcher = watcher
        self._counts: dict[str, StepCount] = {}
        self._lock = threading.Lock()

    def submitted(self, step: str) -> None:
        with self._lock:
            count = self._counts.get(step, StepCount())
            self._set(step, replace(count, tasks=count.tasks + 1))

    def finished(self, step: str, cached: bool, seconds: float) -> None:
        with self._lock:
            count = self._counts[step]
            self._set(
                step, StepCount(count.tasks, count.done + 1, count.cached + cached, count.seconds + seconds)
            )

    def steps(self) -> dict[str, dict[str, float]]:
        with self._lock:
            return {
                step: {"tasks": count.tasks, "cached": count.cached, "seconds": round(count.seconds, 3)}
                for step, count in self._counts.items()
            }

    def _set(self, step: str, count: StepCount) -> None:
        self._counts[step] = count
        if self._watcher:
            self._watcher(step, count)
