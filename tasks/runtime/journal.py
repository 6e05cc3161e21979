"""The flow runs under way and how they ended, so that none is shown as running for ever.

A run locks its entry while it lives. Our servers settle the entries that are let go. On any other server a
child process does, if the run is killed: that is this module, run with the flow run's id.
"""

import asyncio
import contextlib
import json
import logging
import sys
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from tasks.runtime.children import end_child, start_child
from tasks.runtime.environment import home_folder
from tasks.runtime.files import draft_name

_FINAL, _UNFINISHED = ["COMPLETED", "FAILED", "CRASHED", "CANCELLED"], ["PENDING", "RUNNING"]
# How long the record may stand still before the rest counts as lost. The recorder writes once a second.
_PATIENCE_SECONDS, _PATIENCE_WHILE_ARRIVING = 2.5, 15


@dataclass
class Entry:
    flow_run: str
    url: str  # empty unless the server is one of ours
    task_runs: int | None = None  # how many finished; None until the run ends
    failure: str | None = None

    @property
    def file(self) -> Path:
        return _file(self.flow_run)

    @property
    def lock(self) -> FileLock:
        return FileLock(self.file.with_suffix(".lock"), thread_local=False)

    def end(self, task_runs: int, failure: str | None = None) -> None:
        self.task_runs, self.failure = task_runs, failure
        self.save()

    def save(self) -> None:
        with contextlib.suppress(OSError):  # a full disk is reported where it stops the work
            (draft := draft_name(self.file)).write_text(json.dumps(asdict(self)))
            draft.replace(self.file)

    def remove(self) -> None:
        for file in (self.file, self.file.with_suffix(".lock")):
            file.unlink(missing_ok=True)


def _file(flow_run: str) -> Path:
    return home_folder() / "runs" / f"{flow_run}.json"


@contextlib.contextmanager
def begun(flow_run: Any, url: str, ours: bool) -> Iterator[Entry]:
    entry = Entry(str(flow_run), url if ours else "")  # another server's address may hold a password
    entry.file.parent.mkdir(parents=True, exist_ok=True)
    with entry.lock, contextlib.ExitStack() as stack:
        entry.save()
        if not ours:
            stack.callback(end_child, start_child(__name__, entry.flow_run, PREFECT_API_URL=url))
            stack.callback(entry.remove)
        yield entry


def entries(url: str | None = None) -> list[Entry]:
    """Those of this server of ours, or of all of them."""
    found = filter(None, map(_read, _file("*").parent.glob("[!.]*.json")))
    return [entry for entry in found if entry.url and url in (None, entry.url)]


def _read(file: Path) -> Entry | None:
    with contextlib.suppress(OSError, ValueError, TypeError):
        return Entry(**json.loads(file.read_text()))
    return None


def has_run_under_way(url: str) -> bool:
    return any(map(_is_under_way, entries(url)))


def _is_under_way(entry: Entry) -> bool:
    with contextlib.suppress(Timeout), entry.lock.acquire(blocking=False):
        return False
    return True


async def settle(entry: Entry, url: str | None = None) -> None:
    """Unless its run is under way. `url` is the server that settles it, which may still be recording."""
    with contextlib.suppress(Timeout), entry.lock.acquire(blocking=False):
        try:
            if last := _read(entry.file):
                arriving = last.url == url and last.task_runs is not None
                await _complete_record(last, _PATIENCE_WHILE_ARRIVING if arriving else _PATIENCE_SECONDS)
        except Exception:  # one record is not worth the server
            logging.getLogger(__name__).exception("The record of %s was left as it is", entry.flow_run)
        entry.remove()


async def _complete_record(entry: Entry, patience: float) -> None:
    from prefect import get_client
    from prefect.exceptions import ObjectNotFound
    from prefect.states import Cancelled, Completed, Crashed, Failed

    async with get_client() as client:

        async def ask(path: Any, states: list[str]) -> Any:
            chosen = {"flow_run_id": {"any_": [entry.flow_run]}, "state": {"type": {"any_": states}}}
            return (await client.request("POST", path, json={"task_runs": chosen})).json()

        recorded, since = -1, time.monotonic()
        while time.monotonic() < since + patience:
            if (count := await ask("/task_runs/count", _FINAL)) > recorded:
                recorded, since = count, time.monotonic()
            if entry.task_runs is not None and recorded >= entry.task_runs:
                break
            await asyncio.sleep(0.05)

        completed = entry.task_runs is not None and entry.failure is None
        with contextlib.suppress(ObjectNotFound):  # the user may have deleted it
            state: Any = (await client.read_flow_run(entry.flow_run)).state  # type: ignore[arg-type]
            if not state.is_final():
                cut_short: Any = (
                    Cancelled() if state.is_cancelling() else Crashed(message="The process was killed.")
                )
                ended: Any = Completed() if completed else Failed(message=entry.failure)
                await client.set_flow_run_state(
                    entry.flow_run, cut_short if entry.task_runs is None else ended, force=True
                )
            while task_runs := await ask("/task_runs/filter", _UNFINISHED):
                for task_run in task_runs:
                    state = (Completed if completed else Crashed)(message="Its end did not reach the server.")
                    await client.set_task_run_state(task_run["id"], state, force=True)


if __name__ == "__main__":
    sys.stdin.read()
    if left := _read(_file(sys.argv[1])):
        with left.lock:
            asyncio.run(_complete_record(left, _PATIENCE_SECONDS))
        left.remove()
