import os
import subprocess
import sys

import pytest

from tasks.model.errors import OutputError
from tasks.runtime.files import atomic_file, atomic_folder, write_text
from tasks.runtime.ledger import LEDGER


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "a[1].txt"
    write_text(path, "old")
    with pytest.raises(KeyboardInterrupt), atomic_file(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir() if file.name != LEDGER] == [
        (path.name, "old")
    ]


def test_a_folder_is_replaced_whole(tmp_path):
    write_text(tmp_path / "frames" / "old.obj", "")
    with atomic_folder(tmp_path / "frames") as draft:
        (draft / "new.obj").touch()
        assert (tmp_path / "frames" / "old.obj").exists()
    assert sorted(path.name for path in tmp_path.rglob("*")) == [LEDGER, "frames", "new.obj"]


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OutputError, match=r"file.result\.txt"):
        write_text(tmp_path / "file" / "result.txt", "")


def test_the_next_write_clears_a_killed_writers_draft_but_not_a_live_ones(tmp_path):
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    dead, live = (tmp_path / f".partial-{writer}-0-a.txt" for writer in (ended.pid, os.getpid()))
    dead.touch()
    live.touch()
    write_text(tmp_path / "a.txt", "")
    assert live.exists() and not dead.exists()
