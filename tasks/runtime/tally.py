"""How many tasks each step has, how many came from the cache, and who is watching."""

import contextlib
import contextvars
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class StepCount:
    tasks: int = 0
    done: int = 0
    cached: int = 0
    seconds: float = 0.0  # summed over tasks, so parallel ones add up to more than the clock shows


class Watcher:
    """Told of a run's progress, from any thread. This one does nothing."""

    def counted(self, step: str, count: StepCount) -> None: ...

    def note(self, text: str) -> None: ...


_watcher: contextvars.ContextVar[Watcher] = contextvars.ContextVar("watcher")


def current_watcher() -> Watcher:
    return _watcher.get(Watcher())


@contextlib.contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


class Tally:
    def __init__(self) -> None:
        self.told: list[str] = []
        self._watcher = current_watcher()
        self._counts: dict[str, StepCount] = {}
        self._lock = threading.Lock()

    def submitted(self, step: str) -> None:
        with self._lock:
            count = self._counts.get(step, StepCount())
            self._set(step, replace(count, tasks=count.tasks + 1))

    def finished(self, step: str, cached: bool, seconds: float) -> None:
        with self._lock:
            old = self._counts[step]
            self._set(step, StepCount(old.tasks, old.done + 1, old.cached + cached, old.seconds + seconds))

    def tell(self, text: str) -> None:
        self.told.append(text)
        self._watcher.note(text)

    def steps(self) -> dict[str, dict[str, float]]:
        with self._lock:
            return {
                step: {"tasks": count.tasks, "cached": count.cached, "seconds": round(count.seconds, 3)}
                for step, count in self._counts.items()
            }

    def _set(self, step: str, count: StepCount) -> None:
        self._counts[step] = count
        self._watcher.counted(step, count)
