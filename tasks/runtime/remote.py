"""What runs in a worker process. It imports no Prefect."""

import functools
import os
import signal
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from tasks.model.errors import MeshmorphError
from tasks.runtime.call import Call, Definition
from tasks.runtime.environment import one_blas_thread, prepare_libraries
from tasks.runtime.outcome import Outcome, observe
from tasks.runtime.store import Store

_ARGUMENTS_KEPT = 32


@dataclass(frozen=True)
class Order:
    run: str
    cache: Path
    module: str
    task: str
    code: str
    arguments: dict[str, str]  # each is the key of an entry in the cache
    batched: bool
    key: str


def start_worker(lifeline: Any = None) -> None:
    """Leaves Ctrl-C to the flow's process, and ends when that ends, or closes its end of the pipe."""
    import multiprocessing.connection

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent

    def follow() -> None:
        multiprocessing.connection.wait([lifeline or parent.sentinel])
        os._exit(0)

    threading.Thread(target=follow, daemon=True).start()


def fulfil(order: Order) -> Outcome:
    """The result is left in the cache."""
    store, read = _open(order.run, order.cache)

    def compute() -> None:
        declared = [getattr(item, "definition", None) for item in vars(import_module(order.module)).values()]
        definition = next((d for d in declared if isinstance(d, Definition) and d.name == order.task), None)
        if definition is None or definition.code != order.code:
            raise MeshmorphError("A worker has another version of meshmorph or numpy. Update and restart it.")
        arguments = {name: read(key) for name, key in order.arguments.items()}
        store.put(order.key, Call(definition, order.task, arguments, order.batched).compute())

    outcome = observe(compute)
    if outcome.error:
        outcome.error.add_note("In the worker:\n" + "".join(traceback.format_tb(outcome.error.__traceback__)))
    return outcome


@functools.lru_cache(maxsize=1)
def _open(run: str, cache: Path) -> tuple[Store, Callable[[str], Any]]:
    """Afresh for each run, since a Dask worker may outlive many runs and the cache itself."""
    prepare_libraries()
    one_blas_thread()
    store = Store(cache)
    return store, functools.lru_cache(_ARGUMENTS_KEPT)(store.get)
