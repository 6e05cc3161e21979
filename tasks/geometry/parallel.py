"""Loops whose parts run side by side, so that no core idles beside one long task."""

import contextlib
import contextvars
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

R = TypeVar("R")

_LEAST_RANGE, _MOST_RANGES = 4000, 16

_helpers: contextvars.ContextVar[tuple[ThreadPoolExecutor, int]] = contextvars.ContextVar("helpers")


@contextlib.contextmanager
def loop_threads(count: int) -> Iterator[None]:
    """Loops in the block, and in the threads that inherit its context, use up to so many threads."""
    pool = ThreadPoolExecutor(max(1, count - 1), "loop")
    token = _helpers.set((pool, count - 1))
    try:
        yield
    finally:
        _helpers.reset(token)
        pool.shutdown(wait=False)


def side_by_side(function: Callable[..., R], *columns: Iterable[Any]) -> list[R]:
    """Like `map`, with the help of any idle loop thread. The calls must not depend on their order."""
    calls: list[tuple[Future[R], tuple[Any, ...]]] = [(Future(), row) for row in zip(*columns, strict=True)]
    untaken = iter(calls)

    def work() -> None:
        for result, row in untaken:
            try:
                result.set_result(function(*row))
            except Exception as error:
                result.set_exception(error)

    if helpers := _helpers.get(None):
        pool, count = helpers
        for _ in range(min(count, len(calls) - 1)):
            pool.submit(contextvars.copy_context().run, work)
    work()
    return [result.result() for result, _ in calls]


def in_ranges(function: Callable[..., None], count: int, *arguments: Any) -> None:
    """`function(first, last, *arguments)` for ranges that cover `count` items, side by side."""
    bounds = [*range(0, count, max(_LEAST_RANGE, -(-count // _MOST_RANGES))), count]
    side_by_side(lambda first, last: function(first, last, *arguments), bounds[:-1], bounds[1:])
