"""The Prefect side of a run: the connection, the flow run, its task runs and its artifacts."""

import base64
import contextlib
import contextvars
import datetime
import functools
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx
from prefect import Flow, Task, get_run_logger
from prefect.artifacts import create_image_artifact, create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State, StateDetails, TaskRun, TaskRunResult
from prefect.context import FlowRunContext, SettingsContext, TaskRunContext, get_settings_context
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import get_current_settings
from prefect.states import Completed, Failed, Pending
from prefect.task_engine import run_task_sync

from tasks.model.errors import MeshmorphError
from tasks.runtime.artifacts import Artifact, Table
from tasks.runtime.call import Definition
from tasks.runtime.outcome import Outcome, observe
from tasks.runtime.run import Ticket
from tasks.runtime.server import LOOPBACK, OwnServer
from tasks.runtime.tally import current_watcher

_ANSWER_SECONDS = 5
_FLUSH_SECONDS = 30


def configured_url() -> str | None:
    """Checked, since Prefect itself would retry for a minute and then show a traceback."""
    if not (url := get_current_settings().api.url):
        return None
    try:
        # No credential is sent and no answer trusted, so Prefect's certificate settings need not apply.
        status = httpx.get(f"{url.rstrip('/')}/health", timeout=_ANSWER_SECONDS, verify=False).status_code
        problem = f"HTTP {status}" if status == httpx.codes.NOT_FOUND or status >= 500 else None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        problem = _cause(error)
    if problem:
        shown = url if "@" not in url else url.rpartition("@")[2]
        raise MeshmorphError(
            f"No Prefect server answers at {shown} ({problem}). Start it, correct PREFECT_API_URL "
            "(it ends in /api), or unset that to let the run start its own."
        )
    return url


def inside_flow() -> bool:
    return FlowRunContext.get() is not None


def configured_ui() -> str | None:
    return get_current_settings().ui_url if configured_url() else None


@contextlib.contextmanager
def connected_to(url: str) -> Iterator[None]:
    """To a server of ours, which no proxy must stand in front of."""
    for name in ("NO_PROXY", "no_proxy"):
        bypassed = os.environ.get(name) or os.environ.get(name.swapcase(), "")
        if LOOPBACK not in bypassed:
            os.environ[name] = f"{bypassed},{LOOPBACK}".lstrip(",")
    # `temporary_settings` would read and check every setting again, for a tenth of a second.
    context = get_settings_context()
    api = context.settings.api.model_copy(update={"url": url})
    with SettingsContext(profile=context.profile, settings=context.settings.model_copy(update={"api": api})):
        yield


class TaskRuns:
    """Runs work as tasks of the current flow run, from any thread."""

    def __init__(self) -> None:
        flow = FlowRunContext.get()
        assert flow and flow.flow_run
        self.flow_run = flow.flow_run.id
        self.finished: list[Ticket] = []
        self._context = contextvars.copy_context()

    def __call__(self, ticket: Ticket, work: Callable[[], Outcome]) -> Outcome:
        outcomes: list[Outcome] = []
        callers = contextvars.copy_context()

        def attempt() -> Outcome:
            tried = observe(lambda: callers.run(work))
            outcomes.append(tried if tried.error else tried.value)
            return outcomes[0]

        task = _prefect_task(ticket.definition)
        state: Any = Pending(state_details=StateDetails(task_run_id=ticket.id, flow_run_id=self.flow_run))
        task_run = TaskRun(
            id=ticket.id,
            name=ticket.name,
            flow_run_id=self.flow_run,
            task_key=task.task_key,
            dynamic_key=ticket.id.hex,
            task_version=task.version,
            task_inputs={name: [TaskRunResult(id=id) for id in ids] for name, ids in ticket.inputs.items()},
            expected_start_time=state.timestamp,
            state=state,
        )
        run = functools.partial(run_task_sync, task, task_run=task_run, parameters={"attempt": attempt})
        self._context.copy().run(run, return_type="state")
        self.finished.append(ticket)
        return outcomes[0]


@functools.cache
def _prefect_task(definition: Definition) -> Task:
    task = Task(
        _report,
        name=f"{definition.step}.{definition.function.__name__}",
        description=definition.function.__doc__,
        version=definition.code[:12],
        cache_policy=NO_CACHE,  # Prefect's own keys miss edits to helpers, and its results are pickles
        persist_result=False,
        retries=0,
    )
    task.task_key = definition.name
    return task


def _report(attempt: Callable[[], Outcome]) -> State:
    outcome = attempt()
    logger = get_run_logger()
    for level, text in outcome.messages:
        logger.log(level, "%s", text)
    if outcome.early and (context := TaskRunContext.get()):
        context.task_run.total_run_time += datetime.timedelta(seconds=outcome.seconds)
    if outcome.error:
        return _failure(outcome.error)
    took = f"{outcome.seconds * 1000:.0f} ms{', while Prefect was starting' if outcome.early else ''}"
    if outcome.cached:
        return Completed(name="Cached", message=f"Read from the cache in {took}")
    return Completed(message=f"Computed in {took}")


def _failure(error: Exception) -> State:
    if not isinstance(error, MeshmorphError):
        get_run_logger().error("Unexpected error", exc_info=error)
    return Failed(message=str(error) or type(error).__name__)


class _PlainFlow(Flow):
    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """They are JSON already, and Prefect would import FastAPI to find that out."""
        return parameters


def run_as_flow(
    name: str,
    run_name: str | None,
    settings: dict[str, Any],
    body: Callable[[TaskRuns], Any],
    server: OwnServer | None,
) -> Outcome:
    """A subflow, inside someone else's flow. A deployment's run of the same name is used as it is."""
    if (current := FlowRunContext.get()) and current.flow and current.flow.name == name:
        return observe(lambda: body(TaskRuns()))
    outcomes: list[Outcome] = []

    def flow_function(settings: dict[str, Any]) -> State:
        task_runs = TaskRuns()
        if server:
            server.tell(task_runs.flow_run)
        try:
            outcomes.append(outcome := observe(lambda: body(task_runs)))
        finally:
            if server:
                server.tell(task_runs.flow_run, len(task_runs.finished))
        return _failure(outcome.error) if outcome.error else Completed()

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
        cause = _cause(error)
        if not outcomes:
            raise MeshmorphError(f"The Prefect server refused the run: {cause}") from error
        current_watcher().note(f"Note: The Prefect server went away, so its record is incomplete: {cause}")
    finally:
        # On a thread, since where an event loop runs, as in a notebook, these would not wait.
        with ThreadPoolExecutor() as threads:
            for queue in (EventsWorker, APILogWorker):
                threads.submit(queue.drain_all, timeout=_FLUSH_SECONDS)
    if not outcomes:
        raise MeshmorphError(f"Prefect did not start the run: {state}")
    return outcomes[0]


def log(lines: Iterable[str]) -> None:
    for line in lines:
        get_run_logger().info("%s", line)


def publish(artifacts: Iterable[Artifact]) -> None:
    """A server's trouble is said, but is no reason to fail a run whose results are good."""
    for artifact in artifacts:
        try:
            if isinstance(artifact, Table):
                create_table_artifact(artifact.rows, artifact.key)
            else:
                content = base64.b64encode(artifact.content).decode()
                create_image_artifact(f"data:{artifact.media_type};base64,{content}", artifact.key)
        except httpx.HTTPError as error:
            current_watcher().note(f"Note: Prefect did not take the {artifact.key} artifact: {_cause(error)}")
            return


def _cause(error: Exception) -> str:
    return (str(error) or type(error).__name__).splitlines()[0]
