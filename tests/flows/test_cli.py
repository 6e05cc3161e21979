import os
import pty
import re
import subprocess
import sys

import numpy as np

from flows.terminal import printable
from tasks.runtime.store import Store
from tests.runtime.harness import (
    ROOT,
    TOY,
    environment,
    run,
)


def test_the_cache_can_be_measured_and_cleared(tmp_path, server):
    store = Store(tmp_path / "my cache")
    store.put(np.zeros(250_000))
    assert "holds 2.0 MB" in run("flows.cli", "cache", "cache.dir=my cache", cwd=tmp_path, server=server)[0]
    cleared, _ = run("flows.cli", "cache", "clear", "cache.dir=my cache", cwd=tmp_path, server=server)
    assert "Freed 2.0 MB" in cleared and store.size() == 0


def test_names_cannot_steer_the_terminal():
    assert printable("马\x1b[2J\r.obj\udcff") == "马\\x1b[2J\\r.obj\\udcff"


def test_a_terminal_gets_progress_bars_and_the_cache_keeps_to_its_limit(tmp_path, server):
    screen, terminal = pty.openpty()
    settings = environment(server.home, server.url) | {"TERM": "xterm"}
    command = [sys.executable, "-m", TOY, "cache.max_gb=0.0005"]
    with subprocess.Popen(command, cwd=tmp_path, env=settings, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        try:
            while chunk := os.read(screen, 4096):
                shown += chunk
        except OSError:  # how Linux ends a terminal's output
            pass
    os.close(screen)
    assert process.returncode == 0 and "12/12" in shown.decode() and "━" in shown.decode()
    assert 0 < Store(tmp_path / "outputs" / "cache").size() <= 500_000


def test_importing_the_library_exports_nothing_but_the_refusal_of_telemetry(tmp_path):
    script = """
import os
before = dict(os.environ)
import flows.morph
print(*dict(os.environ.items() - before.items()))
"""
    settings = {"PATH": os.defpath, "PYTHONPATH": str(ROOT), "PREFECT_HOME": str(tmp_path)}
    names = subprocess.run(
        [sys.executable, "-c", script], env=settings, capture_output=True, text=True
    ).stdout.split()
    assert names and all(re.search("TRACK|ANALYTICS|TELEMETRY", name) for name in names), names
