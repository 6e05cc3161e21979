import os
import pty
import signal
import subprocess
import sys

import httpx
import numpy as np
import psutil

from flows.terminal import printable
from tasks.runtime.store import Store
from tests.runtime.harness import TOY, Server, alive, environment, eventually, finish, free_port, run, start


def test_the_cache_can_be_measured_and_cleared(tmp_path, server):
    store = Store(tmp_path / "my cache")
    store.put("a" * 32, np.zeros(250_000))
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


def is_a_run(process):
    try:
        words = " ".join(process.cmdline())
    except psutil.Error:
        return False
    return bool(words) and "server_process" not in words and "resource_tracker" not in words


def test_the_ui_shows_earlier_runs_and_starts_new_ones(tmp_path, server):
    run(TOY, "frames=1", cwd=tmp_path, server=server)
    port = free_port()
    process = start("flows.cli", "ui", "--no-browser", "--port", port, cwd=tmp_path, home=server.home)
    try:
        assert f"http://127.0.0.1:{port}" in process.stdout.readline()
        ui = Server(server.home, f"http://127.0.0.1:{port}/api")
        assert "<html" in httpx.get(f"http://127.0.0.1:{port}/", follow_redirects=True).text
        assert ui.flow_run(tmp_path.name)["state_name"] == "Completed"
        (deployment,) = ui.post("/deployments/filter")
        form = {"source": "missing.obj", "schedule": "transfer"}
        ui.post(f"/deployments/{deployment['id']}/create_flow_run", name="typed-in", parameters=form)
        eventually(lambda: ui.flow_run("typed-in")["end_time"])
        assert "missing.obj" in ui.flow_run("typed-in")["state"]["message"]
        children = psutil.Process(process.pid).children(recursive=True)
        # The run's process outlives its final state for a moment, and Python would report being interrupted.
        eventually(lambda: not any(map(is_a_run, children)))
        os.killpg(process.pid, signal.SIGINT)
        _, errors = finish(process, status=130)
    finally:
        process.kill()
    assert "Traceback" not in errors
    eventually(lambda: not alive(children))
