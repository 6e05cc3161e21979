"""Whatever stops a run, it leaves no wrong result, half-written file or stray process, and can be resumed."""

import contextlib
import os
import resource
import signal
import sqlite3

import numpy as np
import psutil
import pytest

from tests.runtime.harness import TOY, alive, eventually, finish, run, start, steps
from tests.runtime.toy.task import HELD_FRAME


def recorded(home, query, *values):
    with contextlib.closing(sqlite3.connect(home / "meshmorph" / "prefect.db")) as database:
        return database.execute(query, values).fetchall()


def flow_state(home, folder):
    return recorded(home, "select state_type from flow_run where name = ?", folder.name)


def held_run(tmp_path, server, gate, *arguments):
    """A run with a server of its own, held in mid-flow, and all its child processes."""
    process = start(TOY, gate.setting, *arguments, cwd=tmp_path, home=server.home)
    gate.waiting()
    query = "select 1 from artifact join flow_run on flow_run.id = flow_run_id where name = ?"
    eventually(lambda: recorded(server.home, query, tmp_path.name))
    children = psutil.Process(process.pid).children(recursive=True)
    listening = [link for child in children for link in child.net_connections() if link.status == "LISTEN"]
    assert {link.laddr.ip for link in listening} == {"127.0.0.1"}
    return process, children


def assert_resumes(tmp_path, server, gate, true_poses):
    assert not list(tmp_path.glob("out/[!.]*"))
    gate.open()
    run(TOY, gate.setting, cwd=tmp_path, server=server)
    # Two frames are under way at once, so the one before may have been sent second.
    assert HELD_FRAME - 1 <= steps(tmp_path / "out")["pose"]["cached"] < len(true_poses)
    assert np.array_equal(np.load(tmp_path / "out" / "poses.npy"), true_poses)


def test_ctrl_c(tmp_path, server, gate, true_poses):
    process, children = held_run(tmp_path, server, gate, "runner=processes", "runner.workers=1")
    os.killpg(process.pid, signal.SIGINT)
    _, errors = finish(process, status=130)
    assert errors.endswith("Interrupted.\n") and "Traceback" not in errors
    eventually(lambda: not alive(children))
    assert flow_state(server.home, tmp_path) == [("CRASHED",)]
    assert_resumes(tmp_path, server, gate, true_poses)


def test_sigkill(tmp_path, server, gate, true_poses):
    process, children = held_run(tmp_path, server, gate, "runner=processes", "runner.workers=1")
    process.kill()
    finish(process, status=-signal.SIGKILL)
    eventually(lambda: not alive(children))
    assert flow_state(server.home, tmp_path) == [("CRASHED",)]
    assert_resumes(tmp_path, server, gate, true_poses)


@pytest.mark.parametrize(("cause", "status"), [(signal.SIGTERM, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_killed_run_is_marked_as_crashed_on_any_server(tmp_path, server, gate, cause, status):
    process = start(TOY, gate.setting, cwd=tmp_path, home=server.home, url=server.url)
    eventually(lambda: flow_state(server.home, tmp_path) == [("RUNNING",)])
    process.send_signal(cause)
    assert "Traceback" not in finish(process, status)[1]
    eventually(lambda: flow_state(server.home, tmp_path) == [("CRASHED",)])


def test_a_full_disk(tmp_path, server, true_poses):
    def failure_with_room_for(size):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        _, errors = run(TOY, cwd=tmp_path, server=server, status=1, preexec_fn=limit)
        assert "Traceback" not in errors and not list(tmp_path.rglob(".partial-*"))
        return errors.splitlines()[-1]

    assert failure_with_room_for(true_poses[0].nbytes // 2).startswith("Error: Cannot write to the cache")
    assert failure_with_room_for(true_poses.nbytes // 2).startswith("Error: Cannot write out/poses.npy")
    assert not list(tmp_path.glob("out/*"))
    assert server.flow_run(tmp_path.name)["state_name"] == "Failed"
    run(TOY, cwd=tmp_path, server=server)
    assert steps(tmp_path / "out")["pose"]["cached"] == len(true_poses)
    assert np.array_equal(np.load(tmp_path / "out" / "poses.npy"), true_poses)


def test_two_first_runs_at_once_share_a_cache_and_lose_no_task_run(tmp_path, gate, true_poses):
    home = tmp_path / "home"
    arguments = gate.setting, "frames=100", "output.dir=null"
    processes = [start(TOY, *arguments, cwd=tmp_path, home=home) for _ in range(2)]
    gate.waiting(2)
    children = [child for process in processes for child in psutil.Process(process.pid).children()]
    gate.open()
    for process in processes:
        finish(process)
    assert len(children) == 2 and not alive(children)
    first, second = (np.load(path) for path in tmp_path.glob("outputs/*/poses.npy"))
    assert np.array_equal(first, second) and np.array_equal(first[: len(true_poses)], true_poses)
    query = "select count(*) from task_run where state_type = 'COMPLETED' group by flow_run_id"
    assert recorded(home, query) == [(102,), (102,)]


def test_a_server_that_stops_in_mid_run_costs_only_the_record(tmp_path, server, gate, true_poses):
    process, (child,) = held_run(tmp_path, server, gate)
    child.kill()
    gate.open()
    _, errors = finish(process)
    assert errors.count("Note: The Prefect server has stopped") == 1 and "Traceback" not in errors
    assert np.array_equal(np.load(tmp_path / "out" / "poses.npy"), true_poses)
