"""Each call as a run of a Prefect task, under its own name and with its inputs' task runs as edges."""

import contextvars
import datetime
import functools
from collections.abc import Callable
from typing import Any

from prefect import Task, get_run_logger
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State, StateDetails, TaskRun, TaskRunResult
from prefect.context import FlowRunContext, TaskRunContext
from prefect.filesystems import NullFileSystem
from prefect.states import Completed, Failed, Pending
from prefect.task_engine import run_task_sync

from tasks.model.errors import MeshmorphError
from tasks.runtime.orchestration import TaskKind, Ticket
from tasks.runtime.outcome import Outcome


class TaskRuns:
    """Runs work as tasks of the current flow run, from any thread."""

    def __init__(self) -> None:
        flow = FlowRunContext.get()
        assert flow and flow.flow_run
        # Nothing is stored through Prefect, and this spares each task run the look-ups for a file path.
        flow.result_store.result_storage = NullFileSystem()  # type: ignore[assignment]
        self.flow_run = flow.flow_run.id
        self.finished: list[Ticket] = []
        self._context = contextvars.copy_context()

    def __call__(self, ticket: Ticket, work: Callable[[], Outcome]) -> Outcome:
        outcomes: list[Outcome] = []
        callers = contextvars.copy_context()

        def attempt() -> Outcome:
            outcomes.append(callers.run(work))
            return outcomes[0]

        task = _prefect_task(ticket.kind)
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
def _prefect_task(kind: TaskKind) -> Task:
    task = Task(
        _report,
        name=kind.name,
        description=kind.description,
        version=kind.version,
        cache_policy=NO_CACHE,  # Prefect's own keys miss edits to helpers, and its results are pickles
        persist_result=False,
        retries=0,
    )
    task.task_key = kind.key
    return task


def _report(attempt: Callable[[], Outcome]) -> State:
    outcome = attempt()
    logger = get_run_logger()
    for level, text in outcome.messages:
        logger.log(level, "%s", text)
    if outcome.early and (context := TaskRunContext.get()):
        context.task_run.total_run_time += datetime.timedelta(seconds=outcome.seconds)
    if outcome.error:
        return failure(outcome.error)
    took = f"{outcome.seconds * 1000:.0f} ms{', before this task run began' if outcome.early else ''}"
    if outcome.cached:
        return Completed(name="Cached", message=f"Read from the cache in {took}")
    return Completed(message=f"Computed in {took}")


def failure(error: Exception) -> State:
    if not isinstance(error, MeshmorphError):
        get_run_logger().error("Unexpected error", exc_info=error)
    return Failed(message=str(error) or type(error).__name__)
