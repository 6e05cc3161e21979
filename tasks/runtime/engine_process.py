"""Prefect's engine as the child of a command. Its task runs wait for the work that the parent does."""

import contextlib
import gc
import logging
import os
import pickle
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from queue import SimpleQueue
from uuid import UUID

from tasks.runtime.engine_link import Reply, portable
from tasks.runtime.environment import prepare
from tasks.runtime.orchestration import Ending, Opening, Orchestrator, Ticket
from tasks.runtime.outcome import Outcome, observe
from tasks.runtime.server import close_own_server, start_if_needed
from tasks.runtime.tally import Watcher, watched_by

_MOST_WAITING = 256


@dataclass
class ParentsRun(Watcher):
    """A flow run as the parent reports it."""

    opening: Opening
    tickets: SimpleQueue[tuple[Ticket, Future[Outcome]] | None] = field(default_factory=SimpleQueue)
    ending: Future[Ending] = field(default_factory=Future)
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        self.notes.append(text)

    def body(self, orchestrator: Orchestrator) -> Ending:
        with ThreadPoolExecutor(_MOST_WAITING) as threads:
            for ticket, outcome in iter(self.tickets.get, None):
                if not outcome.done():
                    threads.submit(orchestrator, ticket, outcome.result)
                elif not outcome.exception():
                    orchestrator(ticket, partial(replace, outcome.result(), early=True))
        return self.ending.result()


class Parent(threading.Thread):
    """Reads stdin, and so ends when the parent has finished or died."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.runs: SimpleQueue[ParentsRun | None] = SimpleQueue()
        self.busy = threading.Lock()  # held while leaving at once would lose a record

    def run(self) -> None:
        run: ParentsRun | None = None
        waiting: dict[UUID, Future[Outcome]] = {}
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                match pickle.load(sys.stdin.buffer):
                    case Opening() as opening:
                        self.runs.put(run := ParentsRun(opening))
                    case Ticket() as ticket if run:
                        run.tickets.put((ticket, waiting.setdefault(ticket.id, Future())))
                    case (task_run, outcome) if task_run in waiting:
                        waiting.pop(task_run).set_result(outcome)
                    case Ending() as ending if run:
                        run.ending.set_result(ending)
                        _cut_short(run, waiting)
        if self.busy.acquire(blocking=False):
            _leave()
        if run and not run.ending.done():
            run.ending.set_exception(KeyboardInterrupt())
            _cut_short(run, waiting)
        self.runs.put(None)


def _cut_short(run: ParentsRun, waiting: dict[UUID, Future[Outcome]]) -> None:
    """Prefect takes the exception for a crash."""
    while waiting:
        waiting.popitem()[1].set_exception(KeyboardInterrupt())
    run.tickets.put(None)


def _leave() -> None:
    close_own_server()
    os._exit(0)  # everything is flushed, and taking Prefect's modules apart would take half a second


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    prepare()
    logging.raiseExceptions = False  # a lost server is said once, not for each log line that missed it
    gc.disable()  # imports make no garbage, and looking for it is a fifth of their time
    observe(start_if_needed)  # a failure recurs when the server is needed, and is reported then
    parent = Parent()
    parent.start()
    from tasks.runtime.flow_run import run_as_flow

    gc.freeze()
    gc.enable()
    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):
        for run in iter(parent.runs.get, None):
            with parent.busy, watched_by(run):
                outcome = observe(partial(run_as_flow, run.opening, run.body, run.ending))
            pickle.dump(Reply(tuple(run.notes), portable(outcome.error)), replies)
            replies.flush()
    _leave()


if __name__ == "__main__":
    main()
