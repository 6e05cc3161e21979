import csv

import pytest

from flows.comparison import Job, Shown, remove_comparison, write_comparison
from tasks.model.errors import OutputError
from tests.runtime.harness import TOY, run, steps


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
