"""With Prefect as its own commands start it."""

import contextlib
import json
import os
import signal
import sqlite3
import subprocess
import sys

import httpx
import numpy as np
import pytest

from tests.creatures import bodies
from tests.runtime.harness import ROOT, TOY, Server, environment, eventually, free_port, run


@contextlib.contextmanager
def prefect(*arguments, home, url=None):
    command = [sys.executable, "-m", "prefect", *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True}
    with subprocess.Popen(
        command, cwd=home, env=environment(home, url) | {"DO_NOT_TRACK": "1"}, **quiet
    ) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    home, port = tmp_path_factory.mktemp("stock"), free_port()
    server = Server(home, f"http://127.0.0.1:{port}/api")

    def answers():
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"{server.url}/health").is_success

    with prefect("server", "start", "--host", "127.0.0.1", "--port", port, "--analytics-off", home=home):
        eventually(answers)
        yield server


def test_cached_task_runs_carry_their_keys_in_the_database(tmp_path, stock):
    for _ in range(2):
        run(TOY, "frames=3", cwd=tmp_path, server=stock)

    def keys(state):
        with contextlib.closing(sqlite3.connect(stock.home / "prefect.db")) as database:
            query = "select cache_key from task_run where state_name = ? and cache_key is not null"
            return {key for (key,) in database.execute(query, [state])}

    eventually(lambda: len(keys("Cached")) == 4)
    assert keys("Cached") == keys("Completed")
    assert all((tmp_path / "outputs" / "cache" / key).is_file() for key in keys("Cached"))


def test_a_process_work_pool_runs_the_deployment(tmp_path, stock):
    for name, girth in (("a", 1), ("b", 1.2)):
        body = bodies.quadruped(frames=3, vertices=800, girth=girth).sequence
        np.savez(tmp_path / name, vertices=body.vertices, faces=body.faces)
    stock.post("/work_pools/", name="pool", type="process", base_job_template={})
    script = f"""
from prefect import flow
flow.from_source({str(ROOT)!r}, "flows/deployment.py:morph_from_form").deploy("pooled", "pool")
"""
    with prefect("worker", "start", "--pool", "pool", home=stock.home, url=stock.url):
        eventually(lambda: stock.post("/work_pools/pool/workers/filter"))
        subprocess.run([sys.executable, "-c", script], env=environment(stock.home, stock.url), check=True)
        (deployment,) = stock.post("/deployments/filter")
        words = (
            "output=fast",
            "schedule.frames=4",
            f"output.dir={tmp_path}/out",
            f"cache.dir={tmp_path}/cache",
        )
        form = {"source": f"{tmp_path}/a.npz", "target": f"{tmp_path}/b.npz\n", "overrides": words}
        stock.post(f"/deployments/{deployment['id']}/create_flow_run", name="pooled", parameters=form)
        eventually(lambda: stock.flow_run("pooled")["end_time"], 240)
    assert stock.flow_run("pooled")["state"]["message"] == f"The results are in {tmp_path}/out"
    assert json.loads((tmp_path / "out" / "report.json").read_text())["steps"]["blend"]["tasks"] > 4
