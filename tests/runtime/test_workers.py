import contextlib
import os
import signal
import subprocess
import sys
from concurrent.futures import Future
from dataclasses import replace

import numpy as np
import pytest

from tasks.model.errors import GeometryError, MeshmorphError
from tasks.runtime.remote import fulfil
from tasks.runtime.run import Run
from tasks.runtime.settings import RunnerSettings
from tasks.runtime.store import Store
from tasks.runtime.workers import RemoteWorkers
from tests.runtime.harness import TOY, environment, finish, free_port, start
from tests.runtime.toy.flow import ToySettings, wiring


def run_with(tmp_path, send, **settings):
    def sent(order):
        future = Future()
        future.set_result(send(order))
        return future

    store = Store(tmp_path / "cache")
    workers = RemoteWorkers(store, 1, sent, BrokenPipeError)
    workers.slots = 1
    Run(RunnerSettings(), store, workers, lambda _, work: work()).start(
        lambda: wiring(ToySettings(**settings), tmp_path)
    ).result()


def test_big_arrays_are_neither_sent_nor_read_again_with_each_task(tmp_path, monkeypatch, true_poses):
    orders, read, fromfile = [], [], np.fromfile
    monkeypatch.setattr(np, "fromfile", lambda path, kind: read.append(path) or fromfile(path, kind))
    run_with(tmp_path, lambda order: orders.append(order) or fulfil(order))
    monkeypatch.undo()
    assert len(orders) == 13 and max(len(repr(order)) for order in orders) < 1000
    assert len(read) <= 14  # each result once, and the body once more by the worker
    assert np.array_equal(np.load(tmp_path / "poses.npy"), true_poses)


def test_a_workers_error_arrives_as_it_is(tmp_path):
    with pytest.raises(GeometryError, match="negative"):
        run_with(tmp_path, fulfil, gain=-1.0)


@pytest.mark.parametrize(("field", "message"), [("cache", "shared storage"), ("code", "another version")])
def test_a_worker_that_is_set_up_wrongly_is_explained(tmp_path, field, message):
    with pytest.raises(MeshmorphError, match=message):
        run_with(tmp_path, lambda order: fulfil(replace(order, **{field: tmp_path / "elsewhere"})))


def test_a_cache_cleared_in_mid_run_does_no_harm(tmp_path, true_poses):
    orders = []

    def send(order):
        orders.append(order)
        if len(orders) == 2:
            Store(order.cache).prune(0)
        return fulfil(order)

    run_with(tmp_path, send)
    assert np.array_equal(np.load(tmp_path / "poses.npy"), true_poses)


def test_a_killed_worker_process_is_one_clear_error(tmp_path, server, gate):
    process = start(TOY, gate.setting, "runner=processes", cwd=tmp_path, home=server.home, url=server.url)
    os.kill(gate.waiting()[0], signal.SIGKILL)
    _, errors = finish(process, status=1)
    assert errors.splitlines()[-1].startswith("Error: A worker died") and "Traceback" not in errors


@contextlib.contextmanager
def dask(*arguments, folder):
    command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    settings = environment(folder) | {"DASK_TEMPORARY_DIRECTORY": str(folder)}
    with subprocess.Popen(command, cwd=folder, env=settings, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_dask_scheduler_with_two_workers_survives_the_loss_of_one(tmp_path, server, gate, true_poses):
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    worker = "worker", address, "--no-nanny", "--nthreads", "1"
    with (
        dask("scheduler", "--port", str(port), folder=tmp_path),
        dask(*worker, folder=tmp_path) as one,
        dask(*worker, folder=tmp_path) as other,
    ):
        arguments = gate.setting, "runner=dask", f"runner.address={address}"
        process = start(TOY, *arguments, cwd=tmp_path, home=server.home, url=server.url)
        os.kill(gate.waiting()[0], signal.SIGKILL)
        assert set(gate.waiting(2)) == {one.pid, other.pid}
        gate.open()
        finish(process)
    assert np.array_equal(np.load(tmp_path / "out" / "poses.npy"), true_poses)
