"""How many tasks each step has, and how many came from the cache."""

import contextlib
import contextvars
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tasks.runtime.watcher import StepCount, current_watcher


class Tally:
    """Kept by the flow's own thread. A task run that it waits for twice counts once."""

    def __init__(self) -> None:
        self._counts: dict[str, StepCount] = {}
        self._expected: dict[int, object] = {}  # held, so that no id is used again
        self._finished: set[int] = set()

    @property
    def done(self) -> int:
        return len(self._finished)

    def expect(self, step: str, runs: Iterable[object]) -> None:
        new = {id(run): run for run in runs if id(run) not in self._expected}
        self._expected |= new
        count = self._counts.get(step, StepCount())
        self._set(step, replace(count, tasks=count.tasks + len(new)))

    def finished(self, step: str, run: object, cached: bool, seconds: float) -> bool:
        """Whether that is news."""
        if id(run) in self._finished:
            return False
        self._finished.add(id(run))
        old = self._counts[step]
        self._set(step, StepCount(old.tasks, old.done + 1, old.cached + cached, old.seconds + seconds))
        return True

    def steps(self, last: str) -> dict[str, dict[str, float]]:
        """`steps` of report.json, with the task of the step `last` that is about to write them."""
        counts = self._counts | {last: self._counts.get(last, StepCount())}
        return {
            step: {"tasks": n.tasks + (step == last), "cached": n.cached, "seconds": round(n.seconds, 3)}
            for step, n in counts.items()
        }

    def _set(self, step: str, count: StepCount) -> None:
        self._counts[step] = count
        current_watcher().counted(step, count)


_tally: contextvars.ContextVar[Tally] = contextvars.ContextVar("tally")


def current_tally() -> Tally:
    return _tally.get(Tally())


@contextlib.contextmanager
def tallied() -> Iterator[Tally]:
    token = _tally.set(tally := Tally())
    try:
        yield tally
    finally:
        _tally.reset(token)
