"""What passes between a run and Prefect. It needs neither numpy nor Prefect, so either side can import it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from tasks.runtime.artifacts import Artifact
from tasks.runtime.outcome import Outcome


@dataclass(frozen=True)
class Opening:
    flow: str
    run_name: str | None
    settings: dict[str, Any]  # as JSON


@dataclass(frozen=True)
class TaskKind:
    name: str
    key: str
    description: str | None
    version: str


@dataclass(frozen=True)
class Ticket:
    """A task run as Prefect sees it."""

    id: UUID
    name: str
    kind: TaskKind
    inputs: dict[str, set[UUID]]  # for each argument, the task runs that made it


@dataclass(frozen=True)
class Ending:
    error: Exception | None
    log: tuple[str, ...] = ()
    artifacts: tuple[Artifact, ...] = ()


# Calls the work as a Prefect task run. The work returns its error, and does not raise it.
Orchestrator = Callable[[Ticket, Callable[[], Outcome]], Outcome]
# The body of a flow: it gives every task to the orchestrator.
Body = Callable[[Orchestrator], Ending]
