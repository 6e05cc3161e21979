"""The link to Prefect's engine in a child process.

Importing Prefect and running its task engine take seconds of pure Python. In a process of their own they
neither delay the first tasks nor compete with them for the GIL. A program that uses Prefect itself keeps
the engine in its own process, so that a morph can be its subflow.
"""

import atexit
import contextlib
import pickle
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any

from tasks.model.errors import MeshmorphError
from tasks.runtime.children import end_child, start_child
from tasks.runtime.environment import quieten_prefect
from tasks.runtime.futures import settle
from tasks.runtime.orchestration import Body, Opening, Ticket
from tasks.runtime.outcome import Outcome
from tasks.runtime.tally import current_watcher


@dataclass(frozen=True)
class Reply:
    """The child's one answer to each flow run."""

    notes: tuple[str, ...]
    error: Exception | None = None


class EngineLink:
    def __init__(self) -> None:
        self._process = start_child("tasks.runtime.engine_process")
        self._sending = threading.Lock()
        self._turn = threading.Lock()  # it takes one flow run at a time
        atexit.register(self.close)

    def run_as_flow(self, opening: Opening, body: Body) -> None:
        with self._turn:
            answer = self._relay(opening, body)
        for note in answer.notes:
            current_watcher().note(note)
        if answer.error:
            raise answer.error

    def _relay(self, opening: Opening, body: Body) -> Reply:
        reply: Future[Reply] = Future()

        def task_run(ticket: Ticket, work: Callable[[], Outcome]) -> Outcome:
            if reply.done() and (refusal := reply.result().error):
                return Outcome(error=refusal)
            self._send(ticket)
            outcome = work()
            self._send((ticket.id, replace(outcome, value=None, error=portable(outcome.error))))
            return outcome

        try:
            self._send(opening)
            threading.Thread(target=settle, args=(reply, self._receive), daemon=True).start()
            ending = body(task_run)
            self._send(replace(ending, error=portable(ending.error)))
            return reply.result()
        except BaseException:
            self.close()  # upon which it marks the run as crashed
            raise

    def is_running(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        end_child(self._process)
        atexit.unregister(self.close)

    def _send(self, message: Any) -> None:
        assert self._process.stdin
        with self._sending, contextlib.suppress(OSError, ValueError):  # its end is reported by `_receive`
            self._process.stdin.write(pickle.dumps(message))
            self._process.stdin.flush()

    def _receive(self) -> Reply:
        assert self._process.stdout
        try:
            return pickle.load(self._process.stdout)
        except (EOFError, ValueError):
            return Reply(("Note: Prefect's process has stopped, so its record is incomplete.",))


def portable(error: Exception | None) -> Exception | None:
    """A copy for the other process, which need not know the error's class or hold its traceback."""
    if error is None or isinstance(error, MeshmorphError):
        return error and type(error)(str(error))
    copy = RuntimeError(str(error) or type(error).__name__)
    copy.add_note("".join(traceback.format_exception(error)))
    return copy


_link: EngineLink | None = None


def engine_link() -> EngineLink | None:
    """One for the whole process, however many flows it runs; or None, if the engine belongs in this one."""
    global _link
    quieten_prefect()
    if "prefect" in sys.modules:
        from prefect.context import FlowRunContext

        if _link is None or FlowRunContext.get():
            return None
    if _link is None or not _link.is_running():
        _link = EngineLink()
    return _link


def close_engine_link() -> None:
    if _link:
        _link.close()
