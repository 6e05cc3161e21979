import csv

import pytest
import yaml

from flows.comparison import Job, Shown, remove_comparison, write_comparison
from tasks.model.errors import OutputError
from tests.runtime.harness import TOY, finish, run, start, steps


def rows_of(folder):
    with (folder / "sweep.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_sweep_shares_the_cache_carries_on_past_a_failure_and_says_so(tmp_path, server):
    table, _ = run(TOY, "--multirun", "gain=1,-1,big,2", "frames=2", cwd=tmp_path, server=server, status=1)
    rows = rows_of(tmp_path / "out")
    assert [row["status"] for row in rows] == ["ok", "failed", "failed", "ok"]
    assert rows[1]["error"] == "The gain is negative." and "frames" not in rows[0]
    assert steps(tmp_path / rows[3]["folder"])["model"]["cached"] == 1
    assert table.split()[:3] == ["job", "gain", "status"] and "sweep.html" in table
    assert server.flow_run(f"{tmp_path.name} job 3 gain=2")["state_name"] == "Completed"


def test_hydras_own_sweep_settings_work(tmp_path, server):
    words = (
        "output.dir=null",
        "hydra.sweep.dir=swept",
        "hydra.sweep.subdir=s${size}-${dataset.name}",
        "frames=1",
    )
    swept = "dataset=glob(sumner_horse*)", "+hydra.sweeper.params={size:'3,4'}"
    run(TOY, "-m", *words, *swept, cwd=tmp_path, server=server)
    assert len({(row["size"], row["dataset"]) for row in rows_of(tmp_path / "swept")}) == 4
    job = tmp_path / "swept" / "s4-sumner_horse_camel"
    assert (job / "poses.npy").is_file() and yaml.safe_load((job / ".hydra/config.yaml").read_text())[
        "size"
    ] == 4


def test_joblib_runs_the_jobs_in_other_processes_on_one_server(tmp_path, server):
    words = "-m", "hydra/launcher=joblib", "gain=1,2", "frames=2", "output.dir=null"
    _, errors = finish(start(TOY, *words, cwd=tmp_path, home=server.home))
    (folder,) = tmp_path.glob("outputs/*_sweep")
    assert [row["status"] for row in rows_of(folder)] == ["ok", "ok"] and "Traceback" not in errors
    for number in (0, 1):
        flow_run = server.flow_run(f"{tmp_path.name} job {number} gain={number + 1}")
        assert [task["state_type"] for task in server.of_run("task_runs", flow_run)] == ["COMPLETED"] * 4


def test_optuna_minimises_the_score(tmp_path, server):
    words = "hydra/sweeper=optuna", "hydra.sweeper.n_trials=4", "hydra.sweeper.sampler.seed=0", "frames=1"
    run(TOY, "-m", *words, "gain=interval(0,4)", cwd=tmp_path, server=server)
    best = yaml.safe_load((tmp_path / "out" / "optimization_results.yaml").read_text())["best_value"]
    assert best == pytest.approx(min((float(row["gain"]) - 2) ** 2 for row in rows_of(tmp_path / "out")))


def test_hydras_record_is_that_of_the_results_beside_it(tmp_path, server):
    run(TOY, "output.dir=null", "hydra.run.dir=Löwe", "frames=1", cwd=tmp_path, server=server)
    record = tmp_path / "Löwe" / ".hydra" / "overrides.yaml"
    before = record.read_text()
    assert [path.name for path in (tmp_path / "outputs").iterdir()] == ["cache"]
    run(TOY, "output.dir=Löwe", "gain=-1", cwd=tmp_path, server=server, status=1)
    assert record.read_text() == before and "frames=1" in before and (tmp_path / "Löwe/poses.npy").is_file()
    record.write_text("mine")
    assert "not overwritten" in run(TOY, "output.dir=Löwe", cwd=tmp_path, server=server, status=1)[1]
    assert record.read_text() == "mine"


def test_users_text_stays_text(tmp_path):
    shown = Shown(tmp_path / "0", {"flipped": 0.25}, b"png", tmp_path / "0" / "a#b.html")
    jobs = [Job(0, {"source": "<script>.obj"}, shown), Job(1, {"source": "=1+1"}, error="<b>bad</b>")]
    write_comparison(tmp_path, jobs)
    page = (tmp_path / "sweep.html").read_text()
    assert "<script>" not in page and "<b>bad" not in page
    assert 'href="0/a%23b.html"' in page and "data:image/png;base64,cG5n" in page
    assert [(row["source"], row["flipped"]) for row in rows_of(tmp_path)] == [
        ("<script>.obj", "0.25"),
        ("'=1+1", ""),
    ]


def test_an_earlier_sweep_is_removed_first_but_not_the_users_file(tmp_path):
    write_comparison(tmp_path, [Job(0)])
    remove_comparison(tmp_path)
    assert not list(tmp_path.glob("sweep.*"))
    (tmp_path / "sweep.csv").write_text("my,data")
    with pytest.raises(OutputError, match="not a result"):
        remove_comparison(tmp_path)
