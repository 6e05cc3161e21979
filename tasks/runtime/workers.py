"""Where results are computed: on the task's own thread, in a pool of processes, or on Dask.

Only digests travel to other processes. They read their arguments from the cache, once each, and write
their results there. Their Prefect task runs stay in the flow's process, so they need no Prefect server.
"""

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from typing import Any
from uuid import uuid4

from tasks.model.errors import MeshmorphError
from tasks.runtime.call import Call
from tasks.runtime.environment import one_blas_thread
from tasks.runtime.outcome import Outcome, observe
from tasks.runtime.remote import Order, fulfil, start_worker
from tasks.runtime.settings import RunnerKind, RunnerSettings
from tasks.runtime.store import Miss, Store

_CONNECT_SECONDS = 10


class Workers:
    """Computes on the calling thread."""

    def __init__(self, store: Store, slots: int) -> None:
        self.store = store
        self.slots = slots  # how many tasks to have under way at once

    def compute(self, call: Call, key: str) -> Outcome:
        return observe(lambda: self.store.put(key, call.compute()))


class RemoteWorkers(Workers):
    def __init__(self, store: Store, count: int, send: Callable[[Order], Future], lost: type[Exception]):
        super().__init__(store, 2 * count)  # a worker's next task is waiting when it finishes one
        self._send, self._lost = send, lost
        self._run = uuid4().hex
        self._shared: set[str] = set()

    def compute(self, call: Call, key: str) -> Outcome:
        if not call.definition.portable:
            return super().compute(call, key)
        # Another run may have pruned or cleared the cache under us, so a miss gets one more try.
        for _ in range(2):
            try:
                outcome: Outcome = self._send(self._order(call, key)).result()
                if not isinstance(outcome.error, Miss):
                    return outcome if outcome.error else replace(outcome, value=self.store.get(key))
            except Miss:
                pass
            except self._lost:
                raise MeshmorphError(
                    f"A worker died during {call.name}, perhaps for lack of memory. Run again to continue, "
                    "with fewer runner.workers if it recurs."
                ) from None
            self._shared.clear()
            self.store.forget()
        raise MeshmorphError(f"The workers cannot see {self.store.folder}. Set cache.dir to shared storage.")

    def _order(self, call: Call, key: str) -> Order:
        arguments = {name: self.store.digests.of(value) for name, value in call.arguments.items()}
        for name, digest in arguments.items():
            if digest not in self._shared:
                self.store.put(digest, call.arguments[name])
                self._shared.add(digest)
        task = call.definition
        return Order(
            self._run, self.store.folder, task.module, task.name, task.code, arguments, call.batched, key
        )


@contextlib.contextmanager
def open_workers(runner: RunnerSettings, store: Store) -> Iterator[Workers]:
    with one_blas_thread(), contextlib.ExitStack() as stack:
        if runner.kind is RunnerKind.threads:
            yield Workers(store, runner.worker_count())
        elif runner.kind is RunnerKind.processes:
            yield _process_pool(runner, store, stack)
        else:
            yield _dask(runner, store, stack)


def _process_pool(runner: RunnerSettings, store: Store, stack: contextlib.ExitStack) -> Workers:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    count, spawn = runner.worker_count(), multiprocessing.get_context("spawn")
    lifeline, held = spawn.Pipe(duplex=False)
    pool = stack.enter_context(ProcessPoolExecutor(count, spawn, start_worker, (lifeline,)))
    stack.callback(held.close)  # first, or after Ctrl-C the pool would wait for its longest task
    return RemoteWorkers(store, count, lambda order: pool.submit(fulfil, order), BrokenProcessPool)


def _dask(runner: RunnerSettings, store: Store, stack: contextlib.ExitStack) -> Workers:
    try:
        from distributed import KilledWorker
        from prefect_dask import DaskTaskRunner
    except ImportError:
        raise MeshmorphError(
            "runner=dask needs prefect-dask: install meshmorph with its [dask] extra."
        ) from None

    local: dict[str, Any] = {
        "n_workers": runner.worker_count(),
        "threads_per_worker": 1,
        "memory_limit": 0,  # Dask holds no results, so it has nothing to spill
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
        "silence_logs": "CRITICAL",
    }
    if not runner.address:
        import dask

        stack.enter_context(dask.config.set({"temporary-directory": str(store.folder)}))
    dask_runner = DaskTaskRunner(
        address=runner.address,
        cluster_kwargs=None if runner.address else local,
        client_kwargs={"timeout": _CONNECT_SECONDS},
    )
    try:
        client = stack.enter_context(dask_runner).client
        client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise MeshmorphError(
            f"Dask at {runner.address or 'this machine'} cannot be used: {str(error).splitlines()[0]}. "
            "Start its scheduler and workers, or correct runner.address."
        ) from error
    if not runner.address:
        client.run(start_worker)
    count = runner.workers or sum(client.nthreads().values())
    return RemoteWorkers(store, count, lambda order: client.submit(fulfil, order, pure=False), KilledWorker)
