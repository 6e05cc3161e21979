"""The threads of a run. They take whole tasks, and also parts of a long one, so that none idles beside it."""

import contextvars
import itertools
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from enum import IntEnum
from functools import partial
from queue import PriorityQueue
from typing import Any, TypeVar

from tasks.runtime.futures import settle

R = TypeVar("R")

_LEAST_RANGE, _MOST_RANGES = 4000, 16


class Urgency(IntEnum):
    part = 0
    task = 1
    frame = 2  # they are many and short, so they fill the gaps beside the long chain of other tasks


class Threads:
    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count, "task")
        self._waiting: PriorityQueue[tuple[Urgency, int, Callable[[], Any]]] = PriorityQueue()
        self._numbers = itertools.count()

    def submit(self, urgency: Urgency, action: Callable[[], Any]) -> None:
        """Once they are stopped, the most urgent action is called at once instead."""
        self._waiting.put((urgency, next(self._numbers), action))
        try:
            self._pool.submit(self._next)
        except RuntimeError:
            self._next()

    def stop(self) -> None:
        self._pool.shutdown(wait=False)

    def _next(self) -> None:
        self._waiting.get()[2]()


current_threads: contextvars.ContextVar[Threads] = contextvars.ContextVar("threads")


def side_by_side(function: Callable[..., R], *columns: Iterable[Any]) -> list[R]:
    """Like `map`, with the help of any idle thread of the run. The calls must not depend on their order."""
    calls: list[tuple[Future[R], tuple[Any, ...]]] = [(Future(), row) for row in zip(*columns, strict=True)]
    untaken, threads = iter(calls), current_threads.get(None)

    def work() -> None:
        for result, row in untaken:
            settle(result, partial(function, *row))

    if threads:
        for _ in range(min(threads.count, len(calls)) - 1):
            threads.submit(Urgency.part, partial(contextvars.copy_context().run, work))
    work()
    return [result.result() for result, _ in calls]


def in_ranges(function: Callable[..., None], count: int, *arguments: Any) -> None:
    """`function(first, last, *arguments)` for ranges that cover `count` items, side by side."""
    bounds = [*range(0, count, max(_LEAST_RANGE, -(-count // _MOST_RANGES))), count]
    side_by_side(lambda first, last: function(first, last, *arguments), bounds[:-1], bounds[1:])
