"""The decorator that makes a function a cached Prefect task, and the ways for a flow to submit it.

Outside a flow, `submit` and `map` just call the function, so that wiring can be tested and timed alone.
"""

import functools
import inspect
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar, overload

from tasks.runtime.call import Call, Definition
from tasks.runtime.digest import code_digest
from tasks.runtime.futures import finished, resolve, when_done
from tasks.runtime.run import active_run

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Task(Generic[P, R]):
    definition: Definition
    label: str

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        """The plain function: no cache and no Prefect."""
        return self.definition.function(*args, **kwargs)

    def named(self, label: str) -> "Task[P, R]":
        """The same task, with runs named `<step>-<label>`. Names are no part of the cache key."""
        return replace(self, label=label)

    def submit(self, *args: Any, **kwargs: Any) -> "Future[R]":
        """Starts as soon as the futures among the arguments, or in lists and tuples there, are done."""
        return self._submit(self.label, args, kwargs, batched=False)

    def map(self, items: Iterable[Any], *args: Any, **kwargs: Any) -> "Future[tuple[R, ...]]":
        """`function(item, *args, **kwargs)` for each frame's item, `runner.frames_per_task` to a task."""
        items = list(items)
        run = active_run()
        size = run.runner.batch_size(len(items)) if run else 1
        batches = []
        for first in range(0, len(items), size):
            batch = tuple(items[first : first + size])
            span = f"{first}" if len(batch) == 1 else f"{first}-to-{first + len(batch) - 1}"
            batches.append(self._submit(f"{self.label}-{span}", (batch, *args), kwargs, batched=True))
        return when_done(batches, lambda: tuple(result for batch in batches for result in batch.result()))

    def _submit(self, label: str, args: tuple[Any, ...], kwargs: dict[str, Any], batched: bool) -> Future:
        bound = self.definition.signature.bind(*args, **kwargs)
        bound.apply_defaults()
        name = "-".join(f"{self.definition.step} {label}".replace("_", " ").split())
        call = Call(self.definition, name, dict(bound.arguments), batched)
        if run := active_run():
            return run.submit(call)
        return finished(replace(call, arguments=resolve(call.arguments)).compute())


@overload
def task(function: Callable[P, R], /) -> Task[P, R]: ...
@overload
def task(
    *, cache: bool = True, unkeyed: tuple[str, ...] = (), step: str | None = None
) -> Callable[[Callable[P, R]], Task[P, R]]: ...
def task(
    function: Any = None, /, *, cache: bool = True, unkeyed: tuple[str, ...] = (), step: str | None = None
) -> Any:
    """Make a task of a function that changes none of its arguments.

    Its key covers the content of every argument but the `unkeyed` ones, and the source in its folder, in
    tasks/geometry and in tasks/model. It counts under `step`, by default its folder's name. Tasks with
    `cache=False` or `unkeyed` arguments touch the user's files, so they stay in the flow's process.
    """
    if function is None:
        return functools.partial(task, cache=cache, unkeyed=unkeyed, step=step)
    folder = Path(function.__code__.co_filename).resolve().parent
    step = step or folder.name
    module = sys._getframe(1).f_globals["__name__"]
    signature = inspect.signature(function)
    definition = Definition(function, signature, module, step, code_digest(folder), cache, unkeyed)
    return Task(definition, function.__name__.removeprefix(step))


def gather(futures: Iterable["Future[R]"]) -> tuple[R, ...]:
    """Waits for all the results. The first failure is raised."""
    return tuple(future.result() for future in list(futures))


def tell_user(text: str) -> None:
    """A line for the terminal and for the flow run's log."""
    if run := active_run():
        run.tally.tell(text)


def step_counts() -> dict[str, dict[str, float]]:
    """`steps` of report.json: the tasks of this flow run so far, those still running included."""
    run = active_run()
    return run.tally.steps() if run else {}
