"""Installs the committed project into fresh environments. Slow: opt in with MESHMORPH_TEST_INSTALL=1."""

import os
import subprocess
import sys

import pytest

from tests.runtime.harness import ROOT

pytestmark = pytest.mark.skipif(
    not os.environ.get("MESHMORPH_TEST_INSTALL"), reason="slow; set MESHMORPH_TEST_INSTALL=1"
)


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def files_in(folder):
    """Python's own bytecode aside."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path: path.stat().st_mtime_ns for path in files}


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_runs_and_writes_only_here_and_in_prefects_home(tmp_path, origin):
    venv, work, home, temporary = (tmp_path / name for name in ("venv", "work", "home", "tmp"))
    for folder in (work, home, temporary):
        folder.mkdir()
    call(sys.executable, "-m", "venv", venv)
    pip, package = venv / "bin" / "pip", f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        call(pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, package)
        (package,) = tmp_path.glob("meshmorph-*.whl")
    call(pip, "install", package)

    installed = files_in(venv)
    user = {"cwd": work, "env": {"PATH": os.defpath, "HOME": str(home), "TMPDIR": str(temporary)}}
    listed = call(venv / "bin" / "python", "-m", "flows.morph", "dataset=horse_camel", **user)
    assert "report.html" in listed and "morph.glb" in listed
    assert "morph.npz" in call(venv / "bin" / "meshmorph", "schedule=transfer", "output=fast", **user)
    assert "dataset.source" in call(venv / "bin" / "meshmorph", "--help", **user)
    assert files_in(venv) == installed and not files_in(temporary)
    assert [path.name for path in (*home.iterdir(), *work.iterdir())] == [".prefect", "outputs"]
