"""What a command prints. Progress and errors go to stderr, and the results' paths to stdout."""

import contextlib
import re
import sys
from collections.abc import Iterable
from pathlib import Path

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """A file's or clip's name must not steer the terminal."""
    return _CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def list_results(paths: Iterable[Path]) -> None:
    print("Results:")
    for path in paths:
        with contextlib.suppress(ValueError):
            path = path.relative_to(Path.cwd())
        print(printable(f"  {path}"), flush=True)
