"""Running the wiring of tasks as a Prefect flow."""

import dataclasses
import json
from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any, TypeVar

from tasks.runtime.artifacts import Artifact
from tasks.runtime.engine_link import engine_link
from tasks.runtime.environment import kernel_folder
from tasks.runtime.orchestration import Ending, Opening, Orchestrator
from tasks.runtime.outcome import Outcome, observe
from tasks.runtime.run import Run
from tasks.runtime.store import Store
from tasks.runtime.tally import current_watcher
from tasks.runtime.workers import open_workers

R = TypeVar("R")


def run_flow(
    name: str,
    wiring: Callable[[Any], R],
    settings: Any,
    run_name: str | None = None,
    artifacts: Callable[[R], Iterable[Artifact]] = lambda _: (),
) -> R:
    """`wiring(settings)`, with its tasks cached, parallel and recorded.

    `settings` is a dataclass with the fields `runner` and `cache`. The flow run carries it as an artifact,
    beside the `artifacts` of the result.
    """
    link = engine_link()
    if not any(kernel_folder().glob("*/*.nbi")):
        current_watcher().note(
            "The first run compiles its loops and sets up Prefect. Later ones are much quicker."
        )
    opening = Opening(name, run_name, json.loads(json.dumps(dataclasses.asdict(settings), default=_as_text)))
    store, outcome = Store(settings.cache.folder()), Outcome()

    def body(orchestrator: Orchestrator) -> Ending:
        nonlocal outcome
        run = Run(settings.runner, store, workers, orchestrator)
        try:
            outcome = observe(run.start(lambda: wiring(settings)).result)
        finally:
            run.stop()
            store.prune(settings.cache.max_gb * 1e9)
        return Ending(
            outcome.error, tuple(run.tally.told), () if outcome.error else tuple(artifacts(outcome.value))
        )

    with open_workers(settings.runner, store) as workers:
        if link:
            link.run_as_flow(opening, body)
        else:
            from tasks.runtime.flow_run import run_as_flow

            run_as_flow(opening, body)
    if outcome.error:
        raise outcome.error
    return outcome.value


def _as_text(value: Any) -> str:
    return value.name if isinstance(value, Enum) else str(value)
