"""Running commands as a user would, against Prefect homes and servers that the tests make."""

import functools
import json
import os
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import httpx
import psutil
import pytest

from tasks.runtime.environment import kernel_folder
from tasks.runtime.server import LOOPBACK, SHARED_SERVER, OwnServer

ROOT = Path(__file__).resolve().parents[2]
TOY = "tests.runtime.toy"


@dataclass(frozen=True)
class Server:
    home: Path
    url: str

    def post(self, path, **body):
        def answered():
            # 503 means that the database is busy. Prefect's own client asks again, too.
            response = httpx.post(self.url + path, json=body, timeout=30)
            return response.status_code != 503 and response

        return eventually(answered).raise_for_status().json()

    def flow_run(self, name):
        return self.post("/flow_runs/filter", flow_runs={"name": {"any_": [name]}}, sort="START_TIME_DESC")[0]

    def of_run(self, kind, flow_run):
        return self.post(f"/{kind}/filter", **{kind: {"flow_run_id": {"any_": [flow_run["id"]]}}})


@functools.cache
def _server_in(base):
    with mock.patch.dict(os.environ, environment(base / "prefect"), clear=True):
        return Server(base / "prefect", OwnServer().api_url)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One for the whole session, whichever folders import this fixture."""
    return _server_in(tmp_path_factory.getbasetemp())


@pytest.fixture
def in_process(server, tmp_path, monkeypatch):
    """For flows that run in the tests' own process, in an empty folder."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(kernel_folder()))
    monkeypatch.setenv("PREFECT_HOME", str(server.home))
    monkeypatch.setenv(SHARED_SERVER, server.url)
    monkeypatch.chdir(tmp_path)


def environment(home, url=None):
    plain = {
        name: value for name, value in os.environ.items() if not name.startswith(("PREFECT_", SHARED_SERVER))
    }
    ours = {"PREFECT_HOME": str(home), "NUMBA_CACHE_DIR": str(kernel_folder()), "PYTHONPATH": str(ROOT)}
    return plain | ours | ({"PREFECT_API_URL": url} if url else {})


def start(module, *arguments, cwd, home, url=None, **options):
    return subprocess.Popen(
        [sys.executable, "-m", module, *map(str, arguments)],
        cwd=cwd,
        env=environment(home, url),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    )


def finish(process, status=0):
    """Its stdout and stderr."""
    try:
        output = process.communicate(timeout=300)
    finally:
        process.kill()
    assert process.returncode == status, output[1]
    return output


def run(module, *arguments, cwd, server, status=0, **options):
    return finish(start(module, *arguments, cwd=cwd, home=server.home, url=server.url, **options), status)


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


def steps(folder):
    return json.loads((folder / "report.json").read_text())["steps"]


def alive(processes):
    def running(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if running(process)]


def free_port():
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]
