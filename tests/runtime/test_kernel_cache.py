import importlib
import os
import sys

import numba
import pytest

import tasks
from tasks.runtime import kernel_cache

HEADER = "from tasks.geometry.kernel import kernel\n"
FILES = {
    "constants": "OFFSET = 100\nUNUSED = 1\n",
    "callee": HEADER + "@kernel\ndef inner(x):\n    return x + 10\n",
    "caller": HEADER
    + "from tasks.callee import inner\nfrom tasks.constants import OFFSET, UNUSED\n"
    + "@kernel\ndef outer(x):\n    return inner(x) + OFFSET\n",
}


@pytest.fixture
def call_after_edit(tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "__path__", [*tasks.__path__, str(tmp_path)])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "home"))
    for name, text in FILES.items():
        (tmp_path / f"{name}.py").write_text(text)

    def call(name, old, new):
        path = tmp_path / f"{name}.py"
        path.write_text(path.read_text().replace(old, new))
        kernel_cache._source.cache_clear()
        importlib.invalidate_caches()
        for module in FILES:
            sys.modules.pop(f"tasks.{module}", None)
        outer = importlib.import_module("tasks.caller").outer
        return outer(1), "loaded" if outer.stats.cache_hits else "compiled"

    return call


def test_a_kernel_is_compiled_again_exactly_when_what_it_uses_changes(call_after_edit, tmp_path):
    assert call_after_edit("caller", "", "") == (111, "compiled")
    assert call_after_edit("constants", "UNUSED = 1", "UNUSED = 2") == (111, "loaded")
    assert call_after_edit("callee", "x + 10", "x + 20") == (121, "compiled")
    assert call_after_edit("constants", "100", "200") == (221, "compiled")
    assert {path.relative_to(tmp_path).parts[0] for path in tmp_path.rglob("*.nbi")} == {"home"}


def test_numba_is_left_as_it_was_for_the_program_around_us():
    importlib.import_module("flows.morph")
    assert "NUMBA_CACHE_LOCATOR_CLASSES" not in os.environ and not numba.config.CACHE_LOCATOR_CLASSES
