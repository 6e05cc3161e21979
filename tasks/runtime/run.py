"""One flow run's tasks: each starts when its inputs are ready, and is looked up before it is computed.

Prefect and its server take seconds to start, so work does not wait for them. A task that starts before
the flow run exists is computed at once, and its task run picks up the outcome when Prefect is ready.
"""

import contextlib
import contextvars
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import Any, TypeVar
from uuid import UUID, uuid4

from tasks.runtime.call import Call, Definition
from tasks.runtime.futures import after, leaves, resolve, settle
from tasks.runtime.lineage import Lineage
from tasks.runtime.outcome import Outcome, observe
from tasks.runtime.settings import RunnerSettings
from tasks.runtime.store import Damaged, Miss, Store
from tasks.runtime.tally import Tally
from tasks.runtime.workers import Workers

R = TypeVar("R")

_GRACE_SECONDS = 3


@dataclass(frozen=True)
class Ticket:
    """A task run as Prefect sees it."""

    id: UUID
    name: str
    definition: Definition
    inputs: dict[str, set[UUID]]  # for each argument, the task runs that made it


# Calls the work inside a Prefect task run.
Orchestrator = Callable[[Ticket, Callable[[], Outcome]], Outcome]

_active: contextvars.ContextVar["Run"] = contextvars.ContextVar("run")


def active_run() -> "Run | None":
    return _active.get(None)


class Run:
    def __init__(self, runner: RunnerSettings, store: Store, workers: Workers) -> None:
        self.runner = runner
        self.tally = Tally()
        self._store, self._workers = store, workers
        self._lineage = Lineage()
        self._threads = ThreadPoolExecutor(workers.slots, "task")
        self._unsettled: set[Future] = set()  # or failed; a result is let go, so that its memory can be
        self._lock = threading.Lock()
        self._stopped = False
        self._orchestrator: Orchestrator | None = None
        self._early: list[tuple[Ticket, Future[Outcome]]] = []

    def start(self, wiring: Callable[[], R]) -> "Future[R]":
        """Runs the wiring on a thread of its own, and then waits for any task that it left running."""

        def wire() -> R:
            _active.set(self)
            result = wiring()
            for future in self._unsettled.copy():
                future.result()
            return result

        done: Future[R] = Future()
        context = contextvars.copy_context()
        threading.Thread(target=context.run, args=(settle, done, wire), name="wiring", daemon=True).start()
        return done

    def submit(self, call: Call) -> Future:
        future: Future = Future()
        self._unsettled.add(future)
        future.add_done_callback(lambda done: None if done.exception() else self._unsettled.discard(done))
        task_run = uuid4()
        ticket = Ticket(task_run, call.name, call.definition, self._lineage.link(task_run, call.arguments))
        self._lineage.add(future, ticket.id)
        self.tally.submitted(call.definition.step)
        context = contextvars.copy_context()

        def enqueue() -> None:
            try:
                self._threads.submit(context.run, settle, future, lambda: self._perform(ticket, call))
            except RuntimeError:  # the run has stopped
                future.set_exception(CancelledError())

        after([leaf for leaf in leaves(call.arguments) if isinstance(leaf, Future)], enqueue)
        return future

    @contextlib.contextmanager
    def orchestrated_by(self, orchestrator: Orchestrator) -> Iterator[None]:
        """From now on tasks run inside the orchestrator. The run stops when the block ends."""
        with self._lock:
            self._orchestrator = orchestrator
        try:
            while self._early:
                # The finished ones first, so that none waits for its record behind a long task.
                ready = [early for early in self._early if early[1].done()] or self._early[:1]
                for ticket, outcome in ready:
                    orchestrator(ticket, outcome.result)
                recorded = {ticket.id for ticket, _ in ready}
                self._early = [early for early in self._early if early[0].id not in recorded]
            yield
        finally:
            self.stop()

    def stop(self) -> None:
        """Drops waiting tasks. Those under way get a moment to finish, for the next run to find."""
        if not self._stopped:
            self._stopped = True
            self._threads.shutdown(wait=False)
            wait(self._unsettled.copy(), _GRACE_SECONDS)

    def _perform(self, ticket: Ticket, call: Call) -> Any:
        if self._stopped:
            raise CancelledError
        call = replace(call, arguments=resolve(call.arguments))
        early: Future[Outcome] = Future()
        with self._lock:
            if (orchestrator := self._orchestrator) is None:
                self._early.append((ticket, early))
        if orchestrator:
            outcome = orchestrator(ticket, lambda: self._outcome(call))
        else:
            settle(early, lambda: replace(self._outcome(call), early=True))
            outcome = early.result()
        for level, text in outcome.messages:
            if level >= logging.WARNING:
                self.tally.tell(f"Note: {call.name}: {text}")
        if outcome.error:
            raise outcome.error
        self._lineage.add(outcome.value, ticket.id)
        self.tally.finished(call.definition.step, outcome.cached, outcome.seconds)
        return outcome.value

    def _outcome(self, call: Call) -> Outcome:
        if not call.definition.cache:
            return observe(call.compute)
        started = time.perf_counter()
        key = call.key(self._store.digests)
        try:
            return Outcome(self._store.get(key), cached=True, seconds=time.perf_counter() - started)
        except Damaged:
            warning = (logging.WARNING, "its cached result was damaged, and was computed again.")
            outcome = self._workers.compute(call, key)
            return replace(outcome, messages=(warning, *outcome.messages))
        except Miss:
            pass
        return self._workers.compute(call, key)
