"""The command line, against the real conf/."""

import subprocess
import sys

import hydra
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flows.compose import compose, expand_sweep, override
from flows.launch import run
from flows.morph_command import COMMAND
from flows.schema import CONF, keys_of
from tasks.export.settings import Format
from tasks.model.errors import SettingsError
from tests.runtime.harness import ROOT

GROUPS = {key.name.partition(".")[0] for key in keys_of(COMMAND.schema)}
OPTIONS = [f"{path.parent.name}={path.stem}" for path in CONF.glob("*/*.yaml") if path.parent.name in GROUPS]


@pytest.mark.parametrize("option", sorted(OPTIONS))
def test_every_option_in_conf_fits_the_schema(option):
    needed = ["dataset.source=a", "dataset.target=b"] if option == "dataset=custom" else []
    assert compose(COMMAND, [option, *needed]).overrides == (option, *needed)


@settings(max_examples=8)
@given(
    st.lists(
        st.sampled_from(["Löwe", "[1]", ",", " ", "${x}", "\\", "=", "马", "*", "12", "(", "#"]), min_size=1
    )
)
def test_paths_are_taken_literally(parts):
    path = "".join(parts)
    chosen = compose(COMMAND, [f"dataset.source={path}", f"output.dir={path}.out"])
    assert (chosen.dataset.source, chosen.output.dir) == (path, f"{path}.out")


def test_python_values_become_words_that_compose():
    values = {
        "output.formats": [Format.obj, "npz"],
        "output.report": False,
        "timewarp.joint_weights": {"leg": 2.5},
        "schedule.shape_keys": [(0, 0), (1.5, 1)],
        "dataset.markers": None,
    }
    words = [override(key, value) for key, value in values.items()]
    chosen = compose(COMMAND, [*words, "timewarp.joint_weights.tail=0"])
    assert chosen.output.formats == [Format.obj, Format.npz] and chosen.output.report is False
    assert chosen.timewarp.joint_weights.items() >= {"leg": 2.5, "tail": 0}.items()
    assert chosen.schedule.shape_keys == [[0, 0], [1.5, 1]] and chosen.dataset.markers is None


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("timewarp.max_slop=2", "Did you mean timewarp.max_slope?"),
        ("+max_slope=2", "Did you mean timewarp.max_slope?"),
        ("schedule=transfr", "transfer"),
        ("dataset=custom", "dataset.source is required"),
        ("schedule.frames=many", "schedule.frames"),
        ("schedule.frames=2,3", "--multirun"),
        ("runner.workers=0", "at least 1"),
        ("output.formats=[npz", "Cannot read"),
        ("output.formats=[fbx]", "fbx"),
        ("horse.glb", "key=value"),
    ],
)
def test_a_mistake_is_one_line_that_says_what_to_do(word, message):
    with pytest.raises(SettingsError) as refusal:
        compose(COMMAND, [word])
    assert message in str(refusal.value) and "\n" not in str(refusal.value)


def test_a_sweep_is_every_combination():
    words = ["dataset.target=Löwe.glb,a[1].obj", "output.formats=[npz,glb]", "schedule.frames=range(2,4)"]
    jobs = [compose(COMMAND, job) for job in expand_sweep(COMMAND, words)]
    expected = [("Löwe.glb", 2), ("Löwe.glb", 3), ("a[1].obj", 2), ("a[1].obj", 3)]
    assert [(job.dataset.target, job.schedule.frames) for job in jobs] == expected
    (quoted,) = expand_sweep(COMMAND, ["dataset.source='a,ö.obj'"])
    assert compose(COMMAND, quoted).dataset.source == "a,ö.obj"


def test_a_users_own_options_are_found(tmp_path):
    (tmp_path / "dataset").mkdir()
    (tmp_path / "dataset" / "mine.yaml").write_text("source: a.glb\ntarget: b.glb\n")
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment" / "long.yaml").write_text("# @package _global_\nschedule:\n  frames: 500\n")
    chosen = compose(COMMAND, ["dataset=mine", "+experiment=long"], tmp_path)
    assert (chosen.dataset.target, chosen.schedule.frames) == ("b.glb", 500)


def test_composing_inside_another_hydra_application_leaves_it_working(tmp_path):
    (tmp_path / "theirs.yaml").write_text("answer: 42")
    with hydra.initialize_config_dir(str(tmp_path), version_base="1.3"):
        assert compose(COMMAND).dataset.name == "horse_camel"
        assert hydra.compose("theirs").answer == 42


def test_help_lists_every_key_and_option(capsys):
    assert run(COMMAND, ["--help"]) == 0
    page = capsys.readouterr().out
    assert all(f"  {key.name}=" in page for key in keys_of(COMMAND.schema))
    assert "schedule=transfer " in page and "tasks at once" in page


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "flows.morph", "--help"]
    imports = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr.split()
    assert "hydra" in imports and not {"prefect", "numba", "scipy"} & set(imports)
