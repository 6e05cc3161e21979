"""For the wiring of a flow: naming task runs, and collecting their results."""

import itertools
import logging
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias, TypeVar

from prefect import Task
from prefect.context import FlowRunContext
from prefect.futures import PrefectFuture
from prefect.states import State
from prefect.task_runners import ThreadPoolTaskRunner

from tasks.runtime.tally import current_tally
from tasks.runtime.task import Output
from tasks.runtime.telling import tell_user

R = TypeVar("R")
Pending: TypeAlias = PrefectFuture[Output[R]] | State[Output[R]]


def named(task: Task[..., R], label: str | Callable[[dict[str, Any]], str]) -> Task[..., R]:
    """The task, with runs named `<step>-<label>`. A mapped task's label is a function of its parameters."""
    step = task.name.partition(".")[0]

    def run_name(parameters: dict[str, Any]) -> str:
        return "-".join(f"{step} {label if isinstance(label, str) else label(parameters)}".split())

    return task.with_options(task_run_name=run_name)  # type: ignore[arg-type]


def by_frames(label: str) -> Callable[[dict[str, Any]], str]:
    """The label of a task whose parameter `frames` is a range."""

    def numbered(parameters: dict[str, Any]) -> str:
        frames = parameters["frames"]
        return f"{label}-{frames[0]}" + (f"-to-{frames[-1]}" if len(frames) > 1 else "")

    return numbered


def submit_here(task: Task[..., Output[R]], *arguments: Any) -> Pending[R]:
    """In the flow's process, for a task that touches the user's files."""
    context = FlowRunContext.get()
    if context and not isinstance(context.task_runner, ThreadPoolTaskRunner):
        return task(*arguments, return_state=True)
    return task.submit(*arguments)


def gather(pending: Iterable[Pending[R]]) -> tuple[R, ...]:
    """Waits for runs of one step's tasks, and counts them. The first failure is raised."""
    runs, tally = list(pending), current_tally()
    values: list[R] = []
    for run in runs:
        output: Any = run.result()
        state = run if isinstance(run, State) else run.state
        if not values:
            tally.expect(output.step, runs)
        cached = state.name == "Cached"
        is_news = tally.finished(output.step, run, cached, 0.0 if cached else output.seconds)
        if is_news and output.repaired and not cached:
            note = f"Note: A cached result of the {output.step} step was damaged, and was computed again."
            tell_user(note, logging.WARNING)
        values.append(output.value)
    return tuple(values)


def result_of(pending: Pending[R]) -> R:
    return gather([pending])[0]


def frames_of(batches: Iterable[Pending[tuple[R, ...]]]) -> tuple[R, ...]:
    return tuple(itertools.chain.from_iterable(gather(batches)))
