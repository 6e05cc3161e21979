"""Running the wiring of tasks as a Prefect flow."""

import dataclasses
import json
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from enum import Enum
from typing import Any, TypeVar

from tasks.runtime.artifacts import Artifact, Table
from tasks.runtime.environment import kernel_folder, quieten_prefect
from tasks.runtime.outcome import Outcome
from tasks.runtime.run import Orchestrator, Run
from tasks.runtime.server import start_if_needed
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
    start_if_needed()
    quieten_prefect()
    if not any(kernel_folder().glob("*/*.nbi")):
        current_watcher().note(
            "The first run compiles its loops and sets up Prefect. Later ones are much quicker."
        )
    plain = json.loads(json.dumps(dataclasses.asdict(settings), default=_as_text))
    store = Store(settings.cache.folder())
    with open_workers(settings.runner, store) as workers:
        run = Run(settings.runner, store, workers)
        try:
            done = run.start(lambda: wiring(settings))
            outcome = _orchestrate(name, run_name, plain, run, done, artifacts)
        finally:
            run.stop()
            store.prune(settings.cache.max_gb * 1e9)
    if outcome.error:
        raise outcome.error
    return outcome.value


def _orchestrate(
    name: str,
    run_name: str | None,
    settings: dict[str, Any],
    run: Run,
    done: "Future[R]",
    artifacts: Callable[[R], Iterable[Artifact]],
) -> Outcome:
    # Only now, when the first tasks are under way, is Prefect imported.
    from tasks.runtime.connection import connect
    from tasks.runtime.flow_run import log, publish, run_as_flow

    def body(task_runs: Orchestrator) -> R:
        publish([Table("settings", list(_rows(settings)))], connection)
        try:
            with run.orchestrated_by(task_runs):
                result = done.result()
        finally:
            connection.check()
        log(run.tally.told)
        publish(artifacts(result), connection)
        return result

    with connect(done) as connection:
        return run_as_flow(name, run_name, settings, body, connection)


def _as_text(value: Any) -> str:
    return value.name if isinstance(value, Enum) else str(value)


def _rows(settings: dict[str, Any], prefix: str = "") -> Iterator[dict[str, str]]:
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from _rows(value, f"{prefix}{name}.")
        else:
            yield {"setting": prefix + name, "value": value if isinstance(value, str) else json.dumps(value)}
