"""The Prefect flow run around a run's tasks, with its log and its artifacts."""

import base64
import json
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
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
from tasks.runtime.connection import Connection, cause_of, connect
from tasks.runtime.orchestration import Body, Ending, Opening
from tasks.runtime.tally import current_watcher
from tasks.runtime.task_runs import TaskRuns, failure

_FLUSH_SECONDS = 30


class _PlainFlow(Flow):
    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """They are JSON already, and Prefect would import FastAPI to find that out."""
        return parameters


def run_as_flow(opening: Opening, body: Body, ending: "Future[Ending] | None" = None) -> None:
    """`ending` is that of a run which is already under way. An error of the body is recorded, not raised."""

    def recorded(task_runs: TaskRuns) -> Ending:
        _publish([Table("settings", list(_rows(opening.settings)))], connection)
        try:
            end = body(task_runs)
        finally:
            connection.check()
        for line in end.log:
            get_run_logger().info("%s", line)
        _publish(end.artifacts, connection)
        return end

    with connect(ending or Future()) as connection:
        _run(opening, recorded, connection)


def _run(opening: Opening, body: Callable[[TaskRuns], Ending], connection: Connection) -> None:
    """A subflow, inside someone else's flow. A deployment's run of the same name is used as it is."""
    name, run_name = opening.flow, opening.run_name
    current = FlowRunContext.get()
    if (
        current
        and current.flow_run
        and current.flow_run.deployment_id
        and current.flow
        and current.flow.name == name
    ):
        body(TaskRuns())
        return
    endings: list[Ending] = []

    def flow_function(settings: dict[str, Any]) -> State:
        task_runs = TaskRuns()
        if connection.own:
            connection.own.tell(task_runs.flow_run)
        try:
            endings.append(ending := body(task_runs))
        finally:
            if connection.own:
                connection.own.tell(task_runs.flow_run, len(task_runs.finished))
        return failure(ending.error) if ending.error else Completed()

    flow = _PlainFlow(
        flow_function,
        name=name,
        flow_run_name=(lambda: run_name) if run_name else None,
        validate_parameters=False,
        persist_result=False,
        retries=0,
    )
    try:
        state = flow(opening.settings, return_state=True)
    except httpx.HTTPError as error:
        if not endings:
            raise MeshmorphError(f"The Prefect server refused the run: {cause_of(error)}") from error
        _not_taken("the run's end", error, connection)
    finally:
        if not connection.lost:
            _flush()
    if not endings:
        raise MeshmorphError(f"Prefect did not start the run: {state}")


def _flush() -> None:
    """On threads, since where an event loop runs, as in a notebook, these calls would not wait."""
    with ThreadPoolExecutor() as threads:
        for queue in (EventsWorker, APILogWorker):
            threads.submit(queue.drain_all, timeout=_FLUSH_SECONDS)


def _rows(settings: dict[str, Any], prefix: str = "") -> Iterator[dict[str, str]]:
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from _rows(value, f"{prefix}{name}.")
        else:
            yield {"setting": prefix + name, "value": value if isinstance(value, str) else json.dumps(value)}


def _publish(artifacts: Iterable[Artifact], connection: Connection) -> None:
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
