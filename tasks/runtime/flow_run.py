"""The Prefect flow run around a run's tasks, with its log and its artifacts."""

import base64
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx
from prefect import Flow, get_run_logger
from prefect.artifacts import create_image_artifact, create_table_artifact
from prefect.context import FlowRunContext
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.states import Completed, State

from tasks.model.errors import MeshmorphError
from tasks.runtime.artifacts import Artifact, Table
from tasks.runtime.connection import Connection, cause_of
from tasks.runtime.outcome import Outcome, observe
from tasks.runtime.tally import current_watcher
from tasks.runtime.task_runs import TaskRuns, failure

_FLUSH_SECONDS = 30


class _PlainFlow(Flow):
    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """They are JSON already, and Prefect would import FastAPI to find that out."""
        return parameters


def run_as_flow(
    name: str,
    run_name: str | None,
    settings: dict[str, Any],
    body: Callable[[TaskRuns], Any],
    connection: Connection,
) -> Outcome:
    """A subflow, inside someone else's flow. A deployment's run of the same name is used as it is."""
    current = FlowRunContext.get()
    if (
        current
        and current.flow_run
        and current.flow_run.deployment_id
        and current.flow
        and current.flow.name == name
    ):
        return observe(lambda: body(TaskRuns()))
    outcomes: list[Outcome] = []

    def flow_function(settings: dict[str, Any]) -> State:
        task_runs = TaskRuns()
        if connection.own:
            connection.own.tell(task_runs.flow_run)
        try:
            outcomes.append(outcome := observe(lambda: body(task_runs)))
        finally:
            if connection.own:
                connection.own.tell(task_runs.flow_run, len(task_runs.finished))
        return failure(outcome.error) if outcome.error else Completed()

    flow = _PlainFlow(
        flow_function,
        name=name,
        flow_run_name=(lambda: run_name) if run_name else None,
        validate_parameters=False,
        persist_result=False,
        retries=0,
    )
    try:
        state = flow(settings, return_state=True)
    except httpx.HTTPError as error:
        if not outcomes:
            raise MeshmorphError(f"The Prefect server refused the run: {cause_of(error)}") from error
        _not_taken("the run's end", error, connection)
    finally:
        if not connection.lost:
            _flush()
    if not outcomes:
        raise MeshmorphError(f"Prefect did not start the run: {state}")
    return outcomes[0]


def _flush() -> None:
    """On threads, since where an event loop runs, as in a notebook, these calls would not wait."""
    with ThreadPoolExecutor() as threads:
        for queue in (EventsWorker, APILogWorker):
            threads.submit(queue.drain_all, timeout=_FLUSH_SECONDS)


def log(lines: Iterable[str]) -> None:
    for line in lines:
        get_run_logger().info("%s", line)


def publish(artifacts: Iterable[Artifact], connection: Connection) -> None:
    for artifact in artifacts:
        try:
            if isinstance(artifact, Table):
                create_table_artifact(artifact.rows, artifact.key)
            else:
                content = base64.b64encode(artifact.content).decode()
                create_image_artifact(f"data:{artifact.media_type};base64,{content}", artifact.key)
        except httpx.HTTPError as error:
            _not_taken(f"the {artifact.key} artifact", error, connection)


def _not_taken(what: str, error: Exception, connection: Connection) -> None:
    """A server's trouble is said, but is no reason to fail a run whose results are good."""
    if not connection.lost:
        current_watcher().note(f"Note: Prefect did not record {what}: {cause_of(error)}")
