"""What a command prints. Progress and errors go to stderr, and the results' paths to stdout."""

import contextlib
import gc
import os
import re
import sys
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NoReturn

from tasks.runtime.watcher import StepCount, Watcher, watched_by

INTERRUPTED = 130
_GRACE_SECONDS = 3
_server_lost = threading.Event()
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """A file's or clip's name must not steer the terminal."""
    return _CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def list_results(paths: Iterable[Path]) -> None:
    for number, path in enumerate(paths):
        if number == 0:
            print("Results:")
        with contextlib.suppress(ValueError):
            path = path.relative_to(Path.cwd())
        print(printable(f"  {path}"), flush=True)


def leave(status: int) -> NoReturn:
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    if _server_lost.is_set():
        os._exit(status)
    gc.freeze()  # or taking the libraries apart takes half a second
    sys.exit(status)


@contextlib.contextmanager
def progress() -> Iterator[None]:
    """Shows the tasks of any flow that runs in the block."""
    watcher = _Bars() if sys.stderr.isatty() else _Lines()
    with contextlib.closing(watcher), watched_by(watcher):
        yield


def _summary(count: StepCount) -> str:
    return f"{count.done:>4}/{count.tasks:<4} tasks {count.cached:>4} cached {count.seconds:>6.1f} s"


class _Command(Watcher):
    def interrupted(self) -> None:
        """Running tasks get a moment to finish, for the next run to find."""

        def give_up() -> None:
            self.close()
            say("Interrupted.")
            os._exit(INTERRUPTED)

        self._deadline = threading.Timer(_GRACE_SECONDS, give_up)
        self._deadline.start()

    def server_lost(self) -> None:
        _server_lost.set()

    def close(self) -> None:
        if deadline := getattr(self, "_deadline", None):
            deadline.cancel()


class _Lines(_Command):
    """For a log: a line as each step gets under way, and the totals at the end."""

    def __init__(self) -> None:
        self._counts: dict[str, StepCount] = {}

    def counted(self, step: str, count: StepCount) -> None:
        if count.done and not self._counts[step].done:
            say(f"{step} ...")
        self._counts[step] = count

    def note(self, text: str) -> None:
        say(text)

    def close(self) -> None:
        super().close()
        for step, count in list(self._counts.items()):
            if count.done:
                say(f"{step:<13}{_summary(count)}")


class _Bars(_Command):
    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, SpinnerColumn, TaskID, TextColumn

        self._rows: dict[str, TaskID] = {}
        self._display = Progress(
            SpinnerColumn(),
            TextColumn("{task.description:<12}"),
            BarColumn(24),
            TextColumn("{task.fields[summary]}"),
            console=Console(stderr=True),
            refresh_per_second=5,
        )

    def counted(self, step: str, count: StepCount) -> None:
        if step not in self._rows:
            self._display.start()
            self._rows[step] = self._display.add_task(step, summary="")
        self._display.update(
            self._rows[step], total=count.tasks, completed=count.done, summary=_summary(count)
        )

    def note(self, text: str) -> None:
        self._display.console.out(printable(text), highlight=False)

    def close(self) -> None:
        super().close()
        if self._rows:
            self._display.stop()
