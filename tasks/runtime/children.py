"""Child processes that serve until their stdin closes, so that they end with us however we end."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path
from typing import IO, Any

_CLOSING_SECONDS = 90


def start_child(
    module: str, *arguments: str, stderr: IO[Any] | int = subprocess.DEVNULL, **variables: str
) -> "subprocess.Popen[bytes]":
    root = str(Path(__file__).resolve().parents[2])
    variables["PYTHONPATH"] = os.pathsep.join(filter(None, [root, os.environ.get("PYTHONPATH")]))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        env=os.environ | variables,
        start_new_session=True,  # Ctrl-C must not stop it before it has recorded the run
    )


def end_child(process: "subprocess.Popen[bytes]", wait: bool = True) -> None:
    assert process.stdin and process.stdout
    with contextlib.suppress(OSError):
        process.stdin.close()
    try:
        if wait:
            process.wait(_CLOSING_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
    process.stdout.close()
