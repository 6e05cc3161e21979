"""One flow run's tasks: each starts when its inputs are ready, and is looked up before it is computed."""

import contextvars
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from tasks.runtime.call import Call
from tasks.runtime.futures import after, leaves, resolve, settle
from tasks.runtime.settings import RunnerSettings
from tasks.runtime.store import Miss, Store
from tasks.runtime.tally import Tally

_active: contextvars.ContextVar["Run | None"] = contextvars.ContextVar("run", default=None)


def active_run() -> "Run | None":
    return _active.get()


class Run:
    def __init__(self, runner: RunnerSettings, store: Store, tally: Tally) -> None:
        self.runner, self.store, self.tally = runner, store, tally
        self._threads = ThreadPoolExecutor(runner.worker_count(), "task")

    def __enter__(self) -> "Run":
        self._token = _active.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _active.reset(self._token)
        self._threads.shutdown(cancel_futures=True)

    def submit(self, call: Call) -> Future:
        future: Future = Future()
        context = contextvars.copy_context()
        self.tally.submitted(call.definition.step)
        inputs = [leaf for leaf in leaves(call.arguments) if isinstance(leaf, Future)]
        after(inputs, lambda: self._threads.submit(context.run, settle, future, lambda: self._perform(call)))
        return future

    def _perform(self, call: Call) -> Any:
        call = replace(call, arguments=resolve(call.arguments))
        started, cached = time.perf_counter(), False
        if call.definition.cache:
            key = call.key(self.store.digests)
            try:
                value, cached = self.store.get(key), True
            except Miss:
                value = self.store.put(key, call.compute())
        else:
            value = call.compute()
        self.tally.finished(call.definition.step, cached, time.perf_counter() - started)
        return value
