"""Installs the committed project into fresh environments. Slow: opt in with MESHMORPH_TEST_INSTALL=1."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.load.fbx_builder import arm
from tests.load.test_compressed import with_draco, with_meshopt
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


@pytest.mark.parametrize(("python", "resolution"), [("3.11", "lowest-direct"), ("3.13", "highest")])
def test_both_ends_of_the_stated_versions_work(tmp_path, python, resolution):
    uv = shutil.which("uv", path=os.pathsep.join([str(ROOT / ".uv" / "bin"), os.environ["PATH"]]))
    if (
        not uv
        or subprocess.run([uv, "python", "find", "--no-project", python], capture_output=True).returncode
    ):
        pytest.skip(f"needs uv, and Python {python} on the PATH")
    call(uv, "venv", "--no-project", "--python", python, venv := tmp_path / "venv")
    call(uv, "pip", "install", "--python", venv, "--resolution", resolution, "--editable", ROOT)
    user = {"cwd": tmp_path, "env": {"PATH": os.defpath, "HOME": str(tmp_path)}, "timeout": 900}
    for name, file in {"a.fbx": arm(), "draco.glb": with_draco(), "meshopt.glb": with_meshopt()}.items():
        source = file.save(tmp_path / name)
        call(venv / "bin" / "python", "-m", "flows.convert", f"source={source}", f"to={name}.npz", **user)
    assert "preview.gif" in call(venv / "bin" / "meshmorph", "dataset=horse_camel", **user)
