"""Running the wiring of tasks as a flow."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from tasks.runtime.run import Run
from tasks.runtime.store import Store
from tasks.runtime.tally import Tally

R = TypeVar("R")


def run_flow(name: str, wiring: Callable[[Any], R], settings: Any) -> R:
    """Calls `wiring(settings)` with its tasks cached. `settings` has the fields `runner` and `cache`."""
    store = Store(Path(settings.cache.dir).expanduser().absolute())
    with Run(settings.runner, store, Tally()):
        return wiring(settings)
