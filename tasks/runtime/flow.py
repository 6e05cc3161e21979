"""Calling a flow with the runner, the cache and the server that the settings choose."""

import contextlib
import contextvars
import functools
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import httpx
from prefect import Flow, get_run_logger
from prefect.context import FlowRunContext
from prefect.logging.handlers import APILogHandler, PrefectConsoleHandler
from prefect.runtime import flow_run

from tasks.model.errors import MeshmorphError
from tasks.runtime import journal
from tasks.runtime.cache import SERIALIZER, store_of
from tasks.runtime.connection import Connection, cause_of, connect, server_answers
from tasks.runtime.environment import FOR_WORKERS, exported, kernel_folder, one_blas_thread
from tasks.runtime.runners import explained_workers, task_runner
from tasks.runtime.store import Store
from tasks.runtime.tally import tallied
from tasks.runtime.telling import publish_settings
from tasks.runtime.watcher import current_watcher

R = TypeVar("R")


@dataclass
class _Call:
    name: str
    connection: Connection
    cleanup: contextlib.ExitStack
    results: list[Any] = field(default_factory=list)
    error: Exception | None = None

    @functools.cached_property
    def entry(self) -> journal.Entry:
        return self.cleanup.enter_context(
            journal.begun(flow_run.id, self.connection.url, self.connection.ours)
        )


_call: contextvars.ContextVar[_Call] = contextvars.ContextVar("call")


def run_flow(flow: Flow[..., R], run_name: str, settings: Any) -> R:
    """`flow(settings)`, for a `recorded` flow. `settings` has `runner`, `cache` and `output.dir`."""
    if not any(kernel_folder().glob("*/*.nbi")):
        current_watcher().note(
            "The first run compiles its loops and sets up Prefect. Later ones are much quicker."
        )
    folder = settings.cache.folder()
    with contextlib.ExitStack() as stack:
        for manager in (one_blas_thread(), exported(FOR_WORKERS), _quiet_console()):
            stack.enter_context(manager)
        call = _Call(run_name, stack.enter_context(connect()), stack)
        stack.callback(_call.reset, _call.set(call))
        stack.callback(store_of.cache_clear)
        stack.callback(Store(folder).prune, settings.cache.max_gb * 1e9)
        configured = flow.with_options(
            flow_run_name=_enter_and_name,
            task_runner=task_runner(settings.runner, folder),
            result_storage=folder,
            result_serializer=SERIALIZER,
            persist_result=False,
            validate_parameters=False,
        )
        try:
            return configured(settings)
        except httpx.HTTPError as error:
            if call.error:
                raise call.error from None
            if not call.results:
                raise MeshmorphError(f"The Prefect server refused the run: {cause_of(error)}") from error
            if server_answers():
                current_watcher().note(f"Note: Prefect did not record the run's end: {cause_of(error)}")
            return call.results[0]
        finally:
            if not call.connection.lost:
                APILogHandler().flush()


def _enter_and_name() -> str:
    """Prefect asks for the name before it marks the run as running, so no kill can come between."""
    call = _call.get()
    _ = call.entry
    return call.name


def recorded(function: Callable[[Any], R]) -> Callable[[Any], R]:
    """For a flow's function: its tasks are counted, and its end is known even if the server misses it."""

    @functools.wraps(function)
    def body(settings: Any) -> R:
        return _record(function, settings)

    return body


def _record(function: Callable[[Any], R], settings: Any) -> R:
    call = _call.get()
    with tallied() as tally:
        try:
            publish_settings(settings)
            with explained_workers(settings.runner):
                call.results.append(function(settings))
        except Exception as error:
            call.error = error
            call.entry.end(tally.done, failure=str(error))
            raise
        except BaseException:
            current_watcher().interrupted()
            raise
        finally:
            server_answers()
        call.entry.end(tally.done)
    get_run_logger().info("The results are in %s", Path(settings.output.dir).absolute())
    return call.results[-1]


@contextlib.contextmanager
def _quiet_console() -> Iterator[None]:
    """Prefect's lines for each task go to the UI alone, unless this is part of someone else's flow."""
    consoles = [one for one in logging.getLogger().handlers if isinstance(one, PrefectConsoleHandler)]
    with contextlib.ExitStack() as stack:
        for console in [] if FlowRunContext.get() else consoles:
            stack.callback(console.setLevel, console.level)
            console.setLevel(logging.CRITICAL)
        yield
