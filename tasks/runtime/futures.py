"""Futures inside arguments, and waiting for them without holding a thread."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

R = TypeVar("R")


class Derived(Future):
    """A future made from others, which the graph of the run shows in its place."""

    def __init__(self, sources: Sequence[Future]) -> None:
        super().__init__()
        self.sources = sources


def finished(value: R) -> "Future[R]":
    future: Future[R] = Future()
    future.set_result(value)
    return future


def leaves(value: Any) -> Iterator[Any]:
    """Whatever is in plain lists, tuples and dicts, at any depth."""
    if type(value) in (list, tuple, dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def resolve(value: Any) -> Any:
    """The value with each future replaced by its result."""
    if isinstance(value, Future):
        return value.result()
    if type(value) in (list, tuple):
        return type(value)(resolve(item) for item in value)
    if type(value) is dict:
        return {name: resolve(item) for name, item in value.items()}
    return value


def settle(future: "Future[R]", compute: Callable[[], R]) -> None:
    try:
        future.set_result(compute())
    except BaseException as error:
        # It will be raised again in everything downstream, and each time its traceback would grow.
        future.set_exception(error.with_traceback(vars(error).setdefault("_origin", error.__traceback__)))


def after(futures: Sequence[Future], action: Callable[[], Any]) -> None:
    """Calls `action` once all the futures are done, on the thread that finishes the last."""
    remaining = len(futures) + 1
    lock = threading.Lock()

    def count(_: Any) -> None:
        nonlocal remaining
        with lock:
            remaining -= 1
            last = remaining == 0
        if last:
            action()

    for future in futures:
        future.add_done_callback(count)
    count(None)


def when_done(futures: Sequence[Future], compute: Callable[[], R]) -> "Future[R]":
    """The future of a cheap `compute()` that needs these futures' results. It is not a task."""
    derived = Derived(futures)
    after(futures, lambda: settle(derived, compute))
    return derived
