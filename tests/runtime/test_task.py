"""Keys, batches and scheduling. These need no Prefect."""

import importlib.util
import threading

import numpy as np
import pytest

from tasks.model.errors import GeometryError
from tasks.runtime import digest
from tasks.runtime.run import Run
from tasks.runtime.settings import RunnerSettings
from tasks.runtime.store import Store
from tasks.runtime.tally import Watcher, watched_by
from tasks.runtime.task import gather, task
from tasks.runtime.workers import Workers
from tests.runtime.toy.flow import ToySettings, wiring
from tests.runtime.toy.task import model, pose


def new_run(folder, orchestrator=lambda ticket, work: work(), **runner):
    runner, store = RunnerSettings(**runner), Store(folder / "cache")
    return Run(runner, store, Workers(store, runner.worker_count()), orchestrator)


def computed(folder, wire, **runner):
    """How many tasks of each step missed the cache."""
    run = new_run(folder, **runner)
    run.start(wire).result()
    return {step: count["tasks"] - count["cached"] for step, count in run.tally.steps().items()}


def toy(folder, **settings):
    return lambda: wiring(ToySettings(**settings), folder)


def test_only_what_depends_on_a_change_is_computed_again(tmp_path):
    assert computed(tmp_path, toy(tmp_path)) == {"model": 1, "pose": 12, "save": 1}
    assert computed(tmp_path, toy(tmp_path)) == {"model": 0, "pose": 0, "save": 1}
    assert computed(tmp_path, toy(tmp_path, frames=15)) == {"model": 0, "pose": 3, "save": 1}
    assert computed(tmp_path, toy(tmp_path, gain=2.0)) == {"model": 0, "pose": 12, "save": 1}
    assert computed(tmp_path, toy(tmp_path, size=9)) == {"model": 1, "pose": 12, "save": 1}


@pytest.mark.parametrize(("workers", "frames_per_task", "tasks"), [(1, None, 12), (4, 5, 3), (2, 99, 1)])
def test_workers_and_batches_change_no_bit(tmp_path, true_poses, workers, frames_per_task, tasks):
    assert (
        computed(tmp_path, toy(tmp_path), workers=workers, frames_per_task=frames_per_task)["pose"] == tasks
    )
    assert np.array_equal(np.load(tmp_path / "poses.npy"), true_poses)


def test_long_clips_are_batched_by_default(tmp_path):
    assert computed(tmp_path, toy(tmp_path, frames=1000, size=1))["pose"] == 200


def test_outside_a_flow_tasks_are_plain_calls(tmp_path, true_poses):
    wiring(ToySettings(), tmp_path)
    assert np.allclose(np.load(tmp_path / "poses.npy"), true_poses)


def test_damage_is_computed_again_and_said(tmp_path, true_poses):
    computed(tmp_path, toy(tmp_path))
    poses = [
        path for path in (tmp_path / "cache").glob("*.array") if path.read_bytes() == true_poses[3].tobytes()
    ]
    poses[0].write_bytes(true_poses[4].tobytes())
    watcher, notes = Watcher(), []
    watcher.note = notes.append
    with watched_by(watcher):
        assert computed(tmp_path, toy(tmp_path))["pose"] == 1
    assert notes == ["Note: pose-frame-3: its cached result was damaged, and was computed again."]
    assert np.array_equal(np.load(tmp_path / "poses.npy"), true_poses)


def test_unkeyed_arguments_and_names_are_no_part_of_the_key(tmp_path):
    @task(unkeyed=("path",), step="load")
    def load(path, content):
        return content

    assert computed(tmp_path, lambda: load.named("a").submit("a.obj", "1")) == {"load": 1}
    assert computed(tmp_path, lambda: load.named("b").submit("b.obj", content="1")) == {"load": 0}
    assert computed(tmp_path, lambda: load.submit("a.obj", "2")) == {"load": 1}


def test_editing_a_steps_helper_or_shared_code_computes_again_but_another_step_does_not(
    tmp_path, monkeypatch
):
    for name in ("step/helper.py", "shared/geometry.py", "other/helper.py"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text("x = 1")
    (tmp_path / "step/task.py").write_text("from tasks.runtime.task import task\n@task\ndef one(): return 1")
    monkeypatch.setattr(digest, "_SHARED_CODE", (tmp_path / "shared",))

    def computes_after_editing(name):
        (tmp_path / name).write_text("x = 2")
        digest.code_digest.cache_clear()
        digest._source_digest.cache_clear()
        spec = importlib.util.spec_from_file_location("step", tmp_path / "step/task.py")
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        return computed(tmp_path, module.one.submit)["step"]

    edits = ["elsewhere.py", "other/helper.py", "step/helper.py", "shared/geometry.py"]
    assert [computes_after_editing(name) for name in edits] == [1, 0, 1, 1]
    digest.code_digest.cache_clear()


def test_a_failure_is_raised_as_it_is_even_if_nothing_waited_for_it(tmp_path):
    with pytest.raises(GeometryError, match="negative"):
        computed(tmp_path, toy(tmp_path, gain=-1.0))
    assert not (tmp_path / "poses.npy").exists()
    with pytest.raises(GeometryError):
        computed(tmp_path, lambda: pose.submit(0, model.submit(3), -1.0, None))


def test_a_task_waiting_for_its_input_holds_no_thread(tmp_path):
    met = threading.Barrier(2, timeout=20)
    meet = task(cache=False)(lambda after: met.wait())
    follow = task(cache=False)(lambda after: after)

    def wire():
        first = meet.submit(None)
        return gather([follow.submit([first]), meet.submit(None)])

    followed, second = new_run(tmp_path, workers=2).start(wire).result()
    assert {*followed, second} == {0, 1}


def test_tasks_reach_the_orchestrator_with_their_names_and_inputs(tmp_path):
    def wire():
        body = model.named("left foreleg_2").submit(3).result()
        poses = pose.named("frame").map(range(3), body, 1.0, None)
        task(cache=False, step="end")(lambda body, poses: None).named("").submit(body, poses)

    tickets = {}
    run = new_run(
        tmp_path, lambda ticket, work: tickets.setdefault(ticket.name, ticket) and work(), frames_per_task=2
    )
    run.start(wire).result()
    assert sorted(tickets) == ["end", "model-left-foreleg-2", "pose-frame-0-to-1", "pose-frame-2"]
    assert tickets["pose-frame-2"].inputs == {"body": {tickets["model-left-foreleg-2"].id}}
    assert list(tickets["end"].inputs) == ["poses"]  # the edge from the body goes without saying
