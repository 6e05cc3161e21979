"""`meshmorph ui`, and that what it shows is true."""

import contextlib
import logging
import os
import signal

import httpx
import psutil
import pytest

from tests.runtime.conftest import gate  # noqa: F401
from tests.runtime.harness import TOY, Server, alive, eventually, finish, free_port, run, start


@contextlib.contextmanager
def open_ui(folder, home):
    port = free_port()
    process = start("flows.cli", "ui", "--no-browser", "--port", port, cwd=folder, home=home)
    try:
        assert f"http://127.0.0.1:{port}" in process.stdout.readline()
        yield Server(home, f"http://127.0.0.1:{port}/api"), process
    finally:
        if process.poll() is None:
            close(process)


def close(process):
    os.killpg(process.pid, signal.SIGINT)
    errors = finish(process, status=130)[1]
    assert "Traceback" not in errors, errors


def start_from_form(ui, name, **form):
    (deployment,) = ui.post("/deployments/filter")
    return ui.post(f"/deployments/{deployment['id']}/create_flow_run", name=name, parameters=form)


def unfinished(ui):
    states = {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}
    return sum(ui.post(f"/{kind}/count", **{kind: states}) for kind in ("flow_runs", "task_runs"))


def await_tasks(ui, name):
    eventually(lambda: ui.post("/task_runs/count", flow_runs={"name": {"any_": [name]}}) > 2)


def test_the_ui_shows_earlier_runs_and_failures_and_starts_and_cancels_runs(tmp_path, server):
    run(TOY, "frames=1", cwd=tmp_path, server=server)
    with open_ui(tmp_path, server.home) as (ui, process):
        assert "<html" in httpx.get(ui.url.removesuffix("api"), follow_redirects=True).text
        assert ui.flow_run(tmp_path.name)["state_name"] == "Completed"

        finish(start("flows.morph", "dataset.source=misspelt.glb", cwd=tmp_path, home=server.home), status=1)
        failed = ui.flow_run("misspelt-to-camel")
        assert failed["state_name"] == "Failed" and "misspelt.glb: no such file" in failed["state"]["message"]
        assert {
            log["level"] for log in ui.of_run("logs", failed) if "exception during" in log["message"]
        } == {logging.ERROR}

        start_from_form(ui, "typed-in", source="missing.obj\n", schedule="transfer")
        eventually(lambda: ui.flow_run("typed-in")["end_time"])
        assert ui.flow_run("typed-in")["state"]["message"].startswith("missing.obj: no such file")

        long = start_from_form(ui, "long", overrides=["dataset.name=cancelled", "schedule.frames=5000"])
        await_tasks(ui, "cancelled")
        ui.post(f"/flow_runs/{long['id']}/set_state", state={"type": "CANCELLING"})
        eventually(
            lambda: ui.flow_run("long")["state_name"] == "Cancelled" and ui.flow_run("cancelled")["end_time"]
        )
        assert ui.flow_run("cancelled")["state_name"] == "Cancelled"
        children = psutil.Process(process.pid).children(recursive=True)
    eventually(lambda: not alive(children))


@pytest.mark.parametrize("killed", [False, True])
def test_runs_that_outlive_the_ui_do_not_stay_running(tmp_path, gate, killed):  # noqa: F811
    home = tmp_path / "home"
    with open_ui(tmp_path, home) as (ui, process):
        toy = start(TOY, gate.setting, cwd=tmp_path, home=home)
        start_from_form(ui, "long", overrides=["dataset.name=started", "schedule.frames=5000"])
        await_tasks(ui, "started")
        gate.waiting()
        children = psutil.Process(process.pid).children(recursive=True)
        if killed:
            for victim in (process, *alive(children)):
                victim.kill()
            finish(process, status=-signal.SIGKILL)
    gate.open()
    assert ("record is incomplete" in finish(toy)[1]) == killed
    eventually(lambda: not alive(children))
    with open_ui(tmp_path, home) as (ui, _):
        eventually(lambda: not unfinished(ui))
        flow_run = ui.flow_run(tmp_path.name)
        states = [task["state_name"] for task in ui.of_run("task_runs", flow_run)]
        assert flow_run["state_name"] == "Completed" and set(states) == {"Completed"}
        assert killed or len(states) == 14
