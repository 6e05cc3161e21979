"""Real Prefect tasks in this process: keys, batches, options and damage."""

import base64
import importlib
import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from prefect import flow

from flows.compose import compose
from tasks.model.errors import GeometryError
from tasks.runtime import digest
from tasks.runtime.connection import using
from tasks.runtime.flow import recorded, run_flow
from tasks.runtime.shared import shared
from tasks.runtime.store import Store
from tasks.runtime.submit import named, result_of
from tasks.runtime.task import plain, step_task
from tasks.runtime.watcher import Watcher, watched_by
from tests.runtime.harness import steps
from tests.runtime.toy.command import COMMAND
from tests.runtime.toy.flow import toy
from tests.runtime.toy.task import model

pytestmark = pytest.mark.usefixtures("in_process")


def computed(*words):
    """How many of the toy's tasks missed the cache."""
    counts = steps(toy(compose(COMMAND, words)).folder)
    return [counts[step]["tasks"] - counts[step]["cached"] for step in ("model", "pose", "save")]


def in_a_flow(wire):
    return run_flow(flow(recorded(lambda settings: wire()), name="test"), "test", compose(COMMAND))


def state_of(submit):
    def wire():
        (future := submit()).wait()
        return future.state.name

    return in_a_flow(wire)


def test_only_what_depends_on_a_change_is_computed_again():
    assert computed() == [1, 12, 1]
    assert computed() == [0, 0, 1]
    assert computed("frames=15") == [0, 3, 1]
    assert computed("gain=2") == [0, 12, 1]
    assert computed("size=9") == [1, 12, 1]


@pytest.mark.parametrize(("workers", "frames_per_task", "tasks"), [(1, "null", 12), (4, 5, 3), (2, 99, 1)])
def test_workers_and_batches_change_no_bit(true_poses, workers, frames_per_task, tasks):
    assert computed(f"runner.workers={workers}", f"runner.frames_per_task={frames_per_task}")[1] == tasks
    assert np.array_equal(np.load("out/poses.npy"), true_poses)


def test_long_clips_are_batched_by_default():
    batches = compose(COMMAND).runner.batches(1000)
    assert len(batches) == 200 and [frame for batch in batches for frame in batch] == list(range(1000))


def notes_of_a_repair(true_poses):
    watcher, notes = Watcher(), []
    watcher.note = notes.append
    with watched_by(watcher):
        assert sum(computed()) == 2
    assert np.array_equal(np.load("out/poses.npy"), true_poses)
    return [note for note in notes if "damaged, and was computed again" in note]


def test_a_damaged_array_is_computed_again_and_said(true_poses):
    computed()
    (path,) = (one for one in Path("outputs/cache").iterdir() if one.read_bytes() == true_poses[3].tobytes())
    path.write_bytes(true_poses[4].tobytes())
    assert len(notes_of_a_repair(true_poses)) == 1


class Marker:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


@pytest.mark.parametrize("damage", ["cut short", "another key's", "a pickle"])
def test_a_record_that_is_not_ours_is_not_trusted(true_poses, damage):
    computed()
    record, other, *_ = (path for path in Path("outputs/cache").iterdir() if not path.suffix)
    pickled = json.loads(record.read_text()) | {"result": base64.b64encode(pickle.dumps(Marker())).decode()}
    pickled["metadata"]["serializer"] = {"type": "pickle"}
    texts = {
        "cut short": record.read_text()[:50],
        "another key's": other.read_text(),
        "a pickle": json.dumps(pickled),
    }
    record.write_text(texts[damage])
    assert len(notes_of_a_repair(true_poses)) == 1 and not Path("unpickled").exists()


def test_unkeyed_arguments_and_names_are_no_part_of_the_key():
    @step_task("load", unkeyed=("path",))
    def load(path, content):
        return content

    assert state_of(lambda: named(load, "a").submit("a.obj", "1")) == "Completed"
    assert state_of(lambda: named(load, "{b}").submit("b.obj", content="1")) == "Cached"
    assert state_of(lambda: load.submit("a.obj", "2")) == "Completed"


def test_prefects_own_options_work():
    attempts = []

    @step_task("flaky")
    def flaky():
        attempts.append(None)
        if len(attempts) < 3:
            raise OSError
        return len(attempts)

    assert in_a_flow(lambda: result_of(flaky.with_options(retries=2).submit())) == 3
    assert in_a_flow(lambda: result_of(flaky.submit())) == 3
    assert in_a_flow(lambda: result_of(flaky.with_options(refresh_cache=True).submit())) == 4


def test_editing_a_steps_helper_or_shared_code_computes_again_but_another_step_does_not(
    tmp_path, monkeypatch
):
    for name in ("step/helper.py", "shared/geometry.py", "other/helper.py"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text("x = 1")
    source = "from tasks.runtime.task import step_task\n@step_task('step')\ndef one(): return 1"
    (tmp_path / "step/task.py").write_text(source)
    monkeypatch.setattr(digest, "_SHARED_CODE", (tmp_path / "shared",))
    monkeypatch.syspath_prepend(tmp_path)

    def after_editing(name):
        (tmp_path / name).write_text("x = 2")
        digest.code_digest.cache_clear()
        digest._source_digest.cache_clear()
        sys.modules.pop("step.task", None)
        return state_of(importlib.import_module("step.task").one.submit)

    edits = ["elsewhere.py", "other/helper.py", "step/helper.py", "shared/geometry.py"]
    assert [after_editing(name) for name in edits] == ["Completed", "Cached", "Completed", "Completed"]
    digest.code_digest.cache_clear()


def test_inside_someone_elses_flow_it_is_a_subflow(server):
    theirs = flow(lambda: computed("frames=1"), name="theirs")
    with using(server.url):
        assert theirs() == [1, 1, 1]
    assert server.flow_run(Path.cwd().name)["parent_task_run_id"]


def test_a_failure_is_raised_as_it_is():
    with pytest.raises(GeometryError, match="negative"):
        computed("gain=-1")
    assert not Path("out/poses.npy").exists()


def test_a_worker_with_other_code_is_refused(monkeypatch):
    monkeypatch.setattr(model, "version", "of the flow's machine")
    with pytest.raises(Exception, match="another version"):
        computed()


def test_a_shared_argument_travels_as_a_digest_and_is_read_once():
    large = np.arange(1e6)

    def wire():
        message = pickle.dumps(shared(large))
        first, second = (plain(pickle.loads(message)) for _ in range(2))
        Store(Path("outputs/cache")).prune(0)
        return message, first, second, pickle.dumps(shared(large))

    message, first, second, after_clearing = in_a_flow(wire)
    assert len(message) < 1000 and first is second and np.array_equal(first, large)
    assert np.array_equal(plain(pickle.loads(after_clearing)), large)
    Store(Path("outputs/cache")).prune(0)
    in_a_flow(lambda: None)
    with pytest.raises(Exception, match="shared storage"):
        plain(pickle.loads(message))
