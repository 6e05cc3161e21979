"""The whole flow: on the bundled animals as a user runs it, and on small bodies for what needs many runs."""

import csv
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from flows.compose import compose
from flows.folders import sole_writer
from flows.morph import run_morph
from flows.morph_command import COMMAND
from tests.creatures import bodies
from tests.runtime.harness import environment, eventually, run, steps

METHOD = ("rig", "segment", "parameterize", "timewarp", "blend")
SMALL = ("dataset=custom", "dataset.source=a.npz", "dataset.target=b.npz", "output=fast", "schedule.frames=6")


def arrays(folder):
    files = (np.load(folder / name) for name in ("morph.npz", "correspondence.npz"))
    return {name: file[name].tobytes() for file in files for name in file.files}


def small_morph(*words):
    return run_morph(compose(COMMAND, [*SMALL, "output.dir=out", *words]))


def recomputed(*words):
    """The steps with any task that missed the cache."""
    counts = small_morph(*words).report["steps"]
    return {step for step in ("load", *METHOD) if counts[step]["cached"] < counts[step]["tasks"]}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory, server):
    folder = tmp_path_factory.mktemp("small")
    for name, shape in {"a": {}, "b": {"girth": 1.2, "seed": 1}}.items():
        body = bodies.quadruped(frames=4, vertices=800, **shape).sequence
        np.savez(folder / f"{name}.npz", vertices=body.vertices, faces=body.faces)
    run("flows.morph", *SMALL, "output.dir=out", "runner.workers=1", cwd=folder, server=server)
    return folder


@pytest.fixture
def warm(first_run, tmp_path, in_process):
    """A folder with the small inputs, and the cache and results of one run."""
    shutil.copytree(first_run, tmp_path, dirs_exist_ok=True)
    return tmp_path


def test_the_default_command_writes_everything_and_a_second_run_computes_nothing(tmp_path, server):
    listed, progress = run("flows.morph", "dataset=horse_camel", cwd=tmp_path, server=server)
    first = tmp_path / Path(listed.splitlines()[-1].strip()).parent
    names = {"morph.npz", "morph.glb", "correspondence.npz", "report.json", "report.html", "preview.gif"}
    assert first.parent == tmp_path / "outputs" and all((first / name).is_file() for name in names)
    assert all(name in listed for name in names) and all(step in progress for step in METHOD)

    run("flows.cli", "output.dir=again", cwd=tmp_path, server=server)
    counts = steps(tmp_path / "again")
    assert all(0 < counts[step]["cached"] == counts[step]["tasks"] for step in ("load", *METHOD))
    assert arrays(tmp_path / "again") == arrays(first)

    flow_run = server.flow_run("horse-to-camel")
    keys = {artifact["key"] for artifact in server.of_run("artifacts", flow_run)}
    assert keys == {"settings", "quality", "preview", "time-warp"}
    total = sum(count["tasks"] for count in counts.values())
    chosen = {"flow_run_id": {"any_": [flow_run["id"]]}}
    eventually(lambda: server.post("/task_runs/count", task_runs=chosen) == total)
    assert server.post("/task_runs/count", task_runs=chosen | {"name": {"like_": "parameterize-left-"}})


@pytest.mark.parametrize(
    ("word", "must", "may"),
    [
        ("runner.workers=3", set(), set()),
        ("schedule=transfer", {"blend"}, {"timewarp"}),
        ("timewarp.max_slope=1.2", {"timewarp"}, {"blend"}),
        ("parameterize.class1=template_fit", {"parameterize", "blend"}, set()),
        ("parameterize.registration_weight=0", {"parameterize", "blend"}, set()),
        ("segment.junction_branches=2", {"segment", "parameterize"}, {"blend"}),
    ],
)
def test_a_setting_recomputes_only_what_it_reaches(warm, word, must, may):
    assert recomputed(word) - may == must


def test_renaming_a_file_recomputes_nothing_and_changing_it_does(warm):
    Path("a.npz").rename("Löwe [1].npz")
    assert recomputed("dataset.source=Löwe [1].npz") == set()
    old = np.load("Löwe [1].npz")
    np.savez("a.npz", vertices=old["vertices"] * np.float32([1, 1.1, 1]), faces=old["faces"])
    assert recomputed() == {"load", *METHOD}


def test_a_run_resumed_from_a_partial_and_damaged_cache_is_identical(warm, first_run):
    files = sorted(Path("outputs/cache").iterdir())
    for path in files[::3]:
        path.unlink()
    for path in files[1::7]:
        path.write_bytes(b"damaged")
    assert recomputed("runner.workers=4")
    assert arrays(warm / "out") == arrays(first_run / "out")


@pytest.mark.parametrize("runner", ["processes", "dask"])
def test_other_runners_give_identical_arrays(warm, first_run, server, runner):
    words = f"runner={runner}", "runner.frames_per_task=3", "cache.dir=empty", "output.dir=other"
    _, errors = run("flows.morph", *SMALL, *words, cwd=warm, server=server)
    assert arrays(warm / "other") == arrays(first_run / "out")
    assert "Traceback" not in errors and "leaked" not in errors


def test_a_run_waits_for_another_that_is_writing_to_its_folder(warm):
    (warm / "out" / "morph.npz").unlink()
    with ThreadPoolExecutor() as threads:
        with sole_writer(warm / "out"):
            other = threads.submit(small_morph)
            with pytest.raises(TimeoutError):
                other.result(5)
            assert not (warm / "out" / "morph.npz").exists()
        assert warm / "out" / "morph.npz" in [path.absolute() for path in other.result(60).files]


def test_from_python_with_plain_arguments(warm, server):
    script = """
import json, os, pathlib
from flows.morph import morph
before = dict(os.environ)
result = morph("a.npz", pathlib.Path("b.npz"), schedule="transfer", output_dir="mine",
               settings={"output.formats": ["npz"], "output.report": False, "output.extras": True})
assert dict(os.environ) == before
print(json.dumps([type(result).__name__, len(result.vertices), list(map(str, result.files))]))
"""
    done = subprocess.run(
        [sys.executable, "-c", script],
        env=environment(server.home, server.url),
        capture_output=True,
        text=True,
    )
    kind, frames, files = json.loads(done.stdout or pytest.fail(done.stderr))
    assert "Finished in state" not in done.stderr
    assert (kind, frames) == ("MorphResult", 4)
    assert "mine/morph.npz" in files and (warm / "mine" / "extras" / "morph_cage.npz").is_file()
    assert "schedule=transfer" in json.loads((warm / "mine" / "report.json").read_text())["command"]


def test_a_sweep_compares_its_jobs(warm, server):
    run("flows.morph", "-m", *SMALL, "timewarp.band=0,48", "output.dir=sweep", cwd=warm, server=server)
    with (warm / "sweep" / "sweep.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["timewarp.band"] for row in rows] == ["0", "48"] and float(rows[1]["anisotropy_median"]) >= 1
    assert float(rows[1]["score"]) == json.loads((warm / "sweep/1/report.json").read_text())["score"] > 0
    assert (warm / "sweep" / "sweep.html").read_text().count("data:image/png") == 2


def test_bad_input_is_one_message_and_leaves_no_folder(tmp_path, server):
    (tmp_path / "empty.obj").touch()
    _, errors = run("flows.morph", "dataset.source=empty.obj", cwd=tmp_path, server=server, status=1)
    assert errors.count("Error: ") == 1 and "empty.obj" in errors and "Traceback" not in errors
    assert {path.name for path in tmp_path.glob("outputs/*")} <= {"cache"}
