"""One flow run's tasks: each starts when its inputs are ready, and is looked up before it is computed."""

import contextvars
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from dataclasses import replace
from typing import Any, TypeVar
from uuid import uuid4

from tasks.runtime.call import Call
from tasks.runtime.futures import after, leaves, resolve, settle
from tasks.runtime.lineage import Lineage
from tasks.runtime.orchestration import Orchestrator, Ticket
from tasks.runtime.outcome import Outcome, observe
from tasks.runtime.settings import RunnerSettings
from tasks.runtime.store import Damaged, Miss, Store
from tasks.runtime.tally import Tally
from tasks.runtime.threads import Threads, Urgency, current_threads
from tasks.runtime.workers import Workers

R = TypeVar("R")

_GRACE_SECONDS = 3


_active: contextvars.ContextVar["Run"] = contextvars.ContextVar("run")


def active_run() -> "Run | None":
    return _active.get(None)


class Run:
    def __init__(
        self, runner: RunnerSettings, store: Store, workers: Workers, orchestrator: Orchestrator
    ) -> None:
        self.runner = runner
        self.tally = Tally()
        self._store, self._workers, self._orchestrator = store, workers, orchestrator
        self._lineage = Lineage()
        self._threads = Threads(workers.slots)
        self._unsettled: set[Future] = set()  # or failed; a result is let go, so that its memory can be
        self._stopped = False

    def start(self, wiring: Callable[[], R]) -> "Future[R]":
        """Runs the wiring on a thread of its own, and then waits for any task that it left running."""

        def wire() -> R:
            _active.set(self)
            current_threads.set(self._threads)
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
        ticket = Ticket(
            task_run, call.name, call.definition.kind, self._lineage.link(task_run, call.arguments)
        )
        self._lineage.add(future, ticket.id)
        self.tally.submitted(call.definition.step)
        context = contextvars.copy_context()

        urgency = Urgency.frame if call.batched else Urgency.task

        def enqueue() -> None:
            self._threads.submit(
                urgency, lambda: context.run(settle, future, lambda: self._perform(ticket, call))
            )

        after([leaf for leaf in leaves(call.arguments) if isinstance(leaf, Future)], enqueue)
        return future

    def stop(self) -> None:
        """Drops waiting tasks. Those under way get a moment to finish, for the next run to find."""
        if not self._stopped:
            self._stopped = True
            self._threads.stop()
            wait(self._unsettled.copy(), _GRACE_SECONDS)

    def _perform(self, ticket: Ticket, call: Call) -> Any:
        if self._stopped:
            raise CancelledError
        call = replace(call, arguments=resolve(call.arguments))

        def work() -> Outcome:
            tried = observe(lambda: self._outcome(call))
            return tried if tried.error else tried.value

        outcome = self._orchestrator(ticket, work)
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
