"""Importing this lets the flows' wiring run outside a flow, as plain calls: no server, cache or threads."""

from pathlib import Path
from types import SimpleNamespace

from prefect import Task, unmapped
from prefect.context import FlowRunContext

from tasks.runtime import shared


class Done:
    state = SimpleNamespace(name="Completed")

    def __init__(self, output):
        self.output = output

    def result(self):
        return self.output


def function_of(task):
    return task.fn.__wrapped__


def call(task, *arguments):
    return task.fn(*(one.output if isinstance(one, Done) else one for one in arguments))


def _submit(task, *arguments, wait_for=None):
    return Done(call(task, *arguments))


def _map(task, *arguments, wait_for=None):
    count = len(arguments[0])
    columns = ([one.value] * count if isinstance(one, unmapped) else one for one in arguments)
    return [_submit(task, *row) for row in zip(*columns, strict=True)]


def _outside_flows(owner, name, substitute):
    real = getattr(owner, name)
    setattr(
        owner, name, lambda *args, **options: (real if FlowRunContext.get() else substitute)(*args, **options)
    )


_outside_flows(Task, "submit", _submit)
_outside_flows(Task, "map", _map)
_outside_flows(shared, "current_place", lambda: (Path(), None))
