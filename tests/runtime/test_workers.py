import contextlib
import os
import signal
import subprocess
import sys

import numpy as np

from tests.runtime.harness import TOY, environment, eventually, finish, free_port, run, start


def test_a_workers_error_arrives_as_it_is_and_no_other_server_is_started(tmp_path, server):
    _, errors = finish(start(TOY, "gain=-1", "runner=processes", cwd=tmp_path, home=server.home), status=1)
    assert errors.splitlines()[-1] == "Error: The gain is negative." and "Traceback" not in errors
    assert not (server.home / "prefect.db").exists()


def test_a_dask_scheduler_that_is_not_there_is_one_clear_error(tmp_path, server):
    address = f"runner.address=tcp://127.0.0.1:{free_port()}"
    _, errors = run(TOY, "runner=dask", address, cwd=tmp_path, server=server, status=1)
    assert errors.splitlines()[-1].startswith("Error: Dask at") and "Traceback" not in errors


def test_a_killed_worker_process_is_one_clear_error(tmp_path, server, gate):
    process = start(TOY, gate.setting, "runner=processes", cwd=tmp_path, home=server.home, url=server.url)
    os.kill(gate.waiting()[0], signal.SIGKILL)
    _, errors = finish(process, status=1)
    assert errors.splitlines()[-1].startswith("Error: A worker died") and "Traceback" not in errors


@contextlib.contextmanager
def dask(*arguments, folder, **variables):
    command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    settings = environment(folder) | {"DASK_TEMPORARY_DIRECTORY": str(folder)} | variables
    with subprocess.Popen(command, cwd=folder, env=settings, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_dask_worker_needs_no_way_to_the_server(tmp_path, server, true_poses):
    port, nowhere = free_port(), f"http://127.0.0.1:{free_port()}"
    address, cut_off = f"tcp://127.0.0.1:{port}", {"http_proxy": nowhere, "no_proxy": "", "NO_PROXY": ""}
    with (
        dask("scheduler", "--port", str(port), folder=tmp_path),
        dask("worker", address, "--no-nanny", folder=tmp_path, **cut_off),
    ):
        run(TOY, "runner=dask", f"runner.address={address}", cwd=tmp_path, server=server)
    assert np.array_equal(np.load(tmp_path / "out" / "poses.npy"), true_poses)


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
    flow_run = server.flow_run(tmp_path.name)
    eventually(
        lambda: sum(one["state_type"] == "COMPLETED" for one in server.of_run("task_runs", flow_run)) == 14
    )
    assert np.array_equal(np.load(tmp_path / "out" / "poses.npy"), true_poses)
