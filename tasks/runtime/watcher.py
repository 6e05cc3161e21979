"""Who is told of a run's progress."""

import contextlib
import contextvars
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class StepCount:
    tasks: int = 0
    done: int = 0
    cached: int = 0
    seconds: float = 0.0  # summed over tasks, so parallel ones add up to more than the clock shows


class Watcher:
    """This one does nothing."""

    def counted(self, step: str, count: StepCount) -> None: ...

    def note(self, text: str) -> None: ...

    def interrupted(self) -> None:
        """Prefect is about to wait for the tasks that are under way."""

    def server_lost(self) -> None:
        """At exit, Prefect will try each unsent event for seconds."""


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
