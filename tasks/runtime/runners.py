"""Prefect's task runner for each value of `runner=`."""

import contextlib
import functools
import multiprocessing.connection
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Any

from prefect.context import FlowRunContext, SettingsContext, get_settings_context
from prefect.task_runners import ProcessPoolTaskRunner, TaskRunner, ThreadPoolTaskRunner

from tasks.model.errors import MeshmorphError
from tasks.runtime.settings import RunnerKind, RunnerSettings

_CONNECT_SECONDS = 10


def task_runner(runner: RunnerSettings, scratch: Path) -> TaskRunner[Any]:
    if runner.kind is RunnerKind.threads:
        return ThreadPoolTaskRunner(runner.worker_count())
    if runner.kind is RunnerKind.processes:
        relay: Any = functools.partial(_relay_under, get_settings_context().serialize())
        return ProcessPoolTaskRunner(runner.worker_count(), [relay], initializer=follow_parent)
    try:
        from prefect_dask import DaskTaskRunner
    except ImportError:
        raise MeshmorphError(
            "runner=dask needs prefect-dask: install meshmorph with its [dask] extra."
        ) from None
    local: dict[str, Any] = {
        "n_workers": runner.worker_count(),
        "threads_per_worker": 1,
        "memory_limit": 0,  # results are in the cache too, so there is nothing to spill
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
        "silence_logs": "CRITICAL",
        "local_directory": str(scratch),
    }
    return DaskTaskRunner(
        address=runner.address,
        cluster_kwargs=None if runner.address else local,
        client_kwargs={"timeout": _CONNECT_SECONDS},
    )


def _relay_under(settings: dict[str, Any]) -> Callable[[str, Any], tuple[str, Any]]:
    """The thread that passes on the workers' events must know our server, or it starts a temporary one."""
    SettingsContext(**settings).__enter__()
    return lambda kind, message: (kind, message)


def follow_parent() -> None:
    """A worker leaves Ctrl-C to the flow's process, and ends when that ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent

    def follow() -> None:
        multiprocessing.connection.wait([parent.sentinel])
        os._exit(0)

    threading.Thread(target=follow, daemon=True).start()


@contextlib.contextmanager
def explained_workers(runner: RunnerSettings) -> Iterator[None]:
    """Inside a flow: workers that cannot be reached, or that die, are one clear error."""
    deaths: tuple[type[Exception], ...] = (BrokenExecutor,)
    options: contextlib.AbstractContextManager[Any] = contextlib.nullcontext()
    if runner.kind is RunnerKind.dask:
        import dask
        from distributed import KilledWorker

        deaths = (KilledWorker,)
        # A mesh that goes to one task alone is sent with it, which Dask would warn of.
        options = dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
        _await_dask(runner)
    try:
        with options:
            yield
    except deaths:
        raise MeshmorphError(
            "A worker died, perhaps for lack of memory. Run again to continue, with fewer runner.workers "
            "if it recurs."
        ) from None


def _await_dask(runner: RunnerSettings) -> None:
    context: Any = FlowRunContext.get()
    try:
        client = context.task_runner.client
        client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise MeshmorphError(
            f"Dask at {runner.address or 'this machine'} cannot be used: {str(error).splitlines()[0]}. "
            "Start its scheduler and workers, or correct runner.address."
        ) from error
    if not runner.address:
        client.run(follow_parent)
