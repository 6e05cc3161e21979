import contextlib
import json
import logging
import re
import sqlite3

import httpx
import pytest

from tasks.runtime import server as servers
from tests.runtime.harness import ROOT, TOY, eventually, finish, free_port, run, start


def test_every_task_run_is_recorded_with_its_name_inputs_and_logs(tmp_path, server):
    run(TOY, "frames=2", cwd=tmp_path, server=server)
    run(TOY, "frames=3", cwd=tmp_path, server=server)
    flow_run = server.flow_run(tmp_path.name)
    assert flow_run["state_name"] == "Completed" and flow_run["parameters"]["settings"]["frames"] == 3

    def finished():
        runs = {task["name"]: task for task in server.of_run("task_runs", flow_run) if task["end_time"]}
        return runs if len(runs) == 5 else None

    runs = eventually(finished)
    assert {name: task["state_name"] for name, task in runs.items()} == {
        "model-body": "Cached",
        "pose-frame-0": "Cached",
        "pose-frame-1": "Cached",
        "pose-frame-2": "Completed",
        "save": "Completed",
    }
    assert [edge["id"] for edge in runs["pose-frame-2"]["task_inputs"]["body"]] == [runs["model-body"]["id"]]
    assert {log["task_run_id"] for log in server.of_run("logs", flow_run)} >= {t["id"] for t in runs.values()}
    assert server.post("/logs/filter", logs={"text": {"query": "Modelled"}})
    (settings,) = server.of_run("artifacts", flow_run)
    assert {"setting": "runner.kind", "value": "threads"} in json.loads(settings["data"])


def test_a_log_arrives_at_its_level_while_its_task_runs(tmp_path, server, gate):
    process = start(TOY, gate.setting, cwd=tmp_path, home=server.home, url=server.url)
    gate.waiting()
    flow_run = server.flow_run(tmp_path.name)
    (log,) = eventually(
        lambda: [one for one in server.of_run("logs", flow_run) if one["message"] == "At the gate"]
    )
    assert log["level"] == logging.WARNING and log["task_run_id"]
    gate.open()
    finish(process)
    assert f"The results are in {tmp_path / 'out'}" in [
        one["message"] for one in server.of_run("logs", flow_run)
    ]


def test_only_the_launcher_uses_prefects_insides():
    inside = re.compile(r"prefect\.(_|server\b|\w*engine|events\.worker)|from prefect\S* import _")
    files = [path for folder in ("flows", "tasks") for path in (ROOT / folder).rglob("*.py")]
    assert [path.name for path in files if inside.search(path.read_text())] == ["server_process.py"]


def test_an_unreachable_server_is_one_clear_error(tmp_path, server):
    url = f"http://127.0.0.1:{free_port()}/api"
    _, errors = finish(start(TOY, cwd=tmp_path, home=server.home, url=url), status=1)
    assert errors.splitlines()[-1].startswith(f"Error: No Prefect server answers at {url}")
    assert "Traceback" not in errors


def test_a_server_named_in_a_profile_is_used_and_none_is_started(tmp_path, server):
    (tmp_path / "profiles.toml").write_text(f'active = "a"\n[profiles.a]\nPREFECT_API_URL = "{server.url}"\n')
    finish(start(TOY, "frames=1", cwd=tmp_path, home=tmp_path))
    assert server.flow_run(tmp_path.name)["state_name"] == "Completed"
    assert not (tmp_path / "meshmorph" / "server.log").exists()


@pytest.mark.parametrize("headers", [{"Origin": "https://example.org"}, {"Host": "example.org"}])
def test_the_server_refuses_other_sites_pages(server, headers):
    assert httpx.get(f"{server.url}/health", headers=headers).status_code == 403
    assert httpx.get(f"{server.url}/health", headers={"Origin": server.url.removesuffix("/api")}).is_success


def test_the_ui_is_found_only_while_it_runs(tmp_path, monkeypatch, server):
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path))
    with servers.announce_ui(server.url):
        assert servers.running_ui() == server.url
    assert servers.running_ui() is None
    with servers.announce_ui(servers.api_url_at(free_port())):
        assert servers.running_ui() is None


def test_the_users_database_is_left_alone_and_earlier_runs_are_taken_over(tmp_path):
    def flows(file):
        with contextlib.closing(sqlite3.connect(file)) as database:
            return sorted(name for (name,) in database.execute("select name from flow"))

    theirs, ours = tmp_path / "prefect.db", tmp_path / "meshmorph" / "prefect.db"
    theirs.write_bytes(b"of an older Prefect")
    finish(start(TOY, "frames=1", cwd=tmp_path, home=tmp_path))
    assert theirs.read_bytes() == b"of an older Prefect"

    # As 0.2.0 left a home: its runs are in the user's database.
    theirs.unlink()
    with contextlib.closing(sqlite3.connect(ours)) as database:
        database.executescript(f"update flow set name = 'morph'; vacuum into '{theirs}'")
    for file in ours.parent.glob("prefect.db*"):
        file.unlink()
    before = theirs.read_bytes()
    finish(start(TOY, "frames=1", cwd=tmp_path, home=tmp_path))
    assert flows(ours) == ["morph", "toy"] and theirs.read_bytes() == before
