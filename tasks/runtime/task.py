"""The options that make a step's function a cached Prefect task."""

import functools
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Generic, TypeVar

from prefect import Task, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.context import TaskRunContext

from tasks.model.errors import MeshmorphError
from tasks.runtime.cache import SERIALIZER, content_key, current_store, repaired
from tasks.runtime.digest import code_digest
from tasks.runtime.environment import one_blas_thread
from tasks.runtime.shared import Sent, Shared

R = TypeVar("R")


@dataclass(frozen=True, eq=False)
class Output(Generic[R]):
    """A task's result, with what report.json counts. The task may have run on another machine."""

    value: R
    step: str
    seconds: float
    repaired: bool = False  # its cached result was damaged


def step_task(
    step: str, *, cached: bool = True, unkeyed: tuple[str, ...] = ()
) -> Callable[[Callable[..., R]], Task[..., Output[R]]]:
    """For a function that changes none of its arguments. It counts under `step`.

    The key covers the content of every argument but the `unkeyed` ones, and the source in the step's
    folder, in tasks/geometry and in tasks/model.
    """

    def cache_key(context: TaskRunContext, parameters: dict[str, Any]) -> str:
        return content_key(context, {name: plain(v) for name, v in parameters.items() if name not in unkeyed})

    def decorate(function: Callable[..., R]) -> Task[..., Output[R]]:
        @functools.wraps(function)
        def run(*args: Any, **kwargs: Any) -> Output[R]:
            return _compute(function, step, args, kwargs)

        caching: dict[str, Any] = {"cache_key_fn": cache_key} if cached else {"cache_policy": NO_CACHE}
        return task(
            name=f"{step}.{function.__name__}",
            task_run_name=f"{step}-{function.__name__.removeprefix(step)}".replace("_", "-").strip("-"),
            version=_source_of(function),
            persist_result=cached,
            result_serializer=SERIALIZER,
            **caching,
        )(run)

    return decorate


def plain(argument: Any) -> Any:
    """What the step's function receives."""
    return argument.value if isinstance(argument, Output | Shared | Sent) else argument


def _compute(
    function: Callable[..., R], step: str, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Output[R]:
    started, context = time.perf_counter(), TaskRunContext.get()
    if context and context.task.version != _source_of(function):
        raise MeshmorphError("A worker has another version of meshmorph or numpy. Update and restart it.")
    damaged = bool(context and context.task_run.id in repaired)
    if damaged:
        get_run_logger().warning("The cached result was damaged.")
    _log.info("Computing")
    with one_blas_thread():
        value = function(*map(plain, args), **{name: plain(v) for name, v in kwargs.items()})
    output = Output(value, step, time.perf_counter() - started, damaged)
    # Stored now, as Prefect would only log a full disk. Fresh arrays so get the layout of cached ones, too.
    return current_store().put(output) if context and context.persist_result else output


def _source_of(function: Callable[..., Any]) -> str:
    module = import_module(function.__module__)
    return code_digest(_step_folder(module.__file__ or "", function.__module__))


def _step_folder(file: str, module: str) -> Path:
    """The package under `tasks`, however deep in it the module lies."""
    return Path(file).parents[max(0, module.count(".") - 2) if module.startswith("tasks.") else 0]


class _ToTaskRun(logging.Handler):
    """Array code logs as usual, and knows nothing of Prefect."""

    def emit(self, record: logging.LogRecord) -> None:
        if TaskRunContext.get():
            get_run_logger().log(record.levelno, "%s", record.getMessage())


_log = logging.getLogger("tasks")
_log.addHandler(_ToTaskRun())
_log.setLevel(logging.INFO)
_log.propagate = False
