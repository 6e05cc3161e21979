"""The command line, against the real conf/."""

import dataclasses
import re
import subprocess
import sys
import time

import hydra
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from omegaconf import OmegaConf

from flows.compose import checked, compose
from flows.launch import run
from flows.morph_command import COMMAND, main
from flows.overrides import as_people_type, for_hydra, override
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


@pytest.mark.parametrize("word", ["dataset=custom", "runner.workers=0", "timewarp.max_slop=2", "schedule=x"])
def test_on_the_command_line_a_mistake_is_one_line_too_and_leaves_nothing(word, tmp_path, in_process, capsys):
    with pytest.raises(SettingsError) as refusal:
        compose(COMMAND, [word])
    assert run(dataclasses.replace(COMMAND, prefect=False), main, [word]) == 2
    assert capsys.readouterr().err == f"Error: {refusal.value}\n" and not list(tmp_path.glob("outputs/*"))


def test_interpolations_are_resolved_unless_a_file_has_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "${now:%Y}.obj").touch()
    words = ["output.dir=ö/${dataset.name}-${now:%Y}", "dataset.source=${now:%Y}.obj"]
    chosen = compose(COMMAND, [*words, override("dataset.target", "${dataset.name}.obj")])
    assert chosen.output.dir == time.strftime("ö/horse_camel-%Y")
    assert (chosen.dataset.source, chosen.dataset.target) == ("${now:%Y}.obj", "${dataset.name}.obj")


def test_words_come_back_from_hydra_as_they_were_typed():
    words = ["dataset.source=Löwe [1].glb", "dataset.name=007", "timewarp.joint_weights.ear=2", "output=fast"]
    assert as_people_type(COMMAND.schema, for_hydra(COMMAND.schema, words)) == words


def test_in_a_sweep_commas_part_the_paths():
    words = ["dataset.target=Löwe.glb,a[1].obj,b.obj", "dataset.source='a,ö.obj'"]
    assert for_hydra(COMMAND.schema, words, multirun=True) == [
        "dataset.target='Löwe.glb','a[1].obj',b.obj",
        words[1],
    ]


def test_every_default_is_in_conf_with_a_comment_and_not_in_the_schema():
    for group in dataclasses.fields(COMMAND.schema)[:-1]:
        text = "".join(path.read_text() for path in CONF.glob(f"{group.name}/*.yaml"))
        for key in dataclasses.fields(group.type):
            assert key.default is key.default_factory is dataclasses.MISSING
            assert len(re.findall(rf"^{key.name}: .*  # ", text, re.MULTILINE)) == 1, key.name


def test_a_users_own_options_need_only_what_they_change(tmp_path, capsys):
    files = {
        "dataset/mine": "source: a.glb\ntarget: b.glb",
        "timewarp/narrow": "band: 2",
        "experiment/long": "# @package _global_\nschedule:\n  frames: 500",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / f"{name}.yaml").write_text(text)
    words = [
        "dataset=mine",
        "--config-dir",
        str(tmp_path),
        "timewarp=narrow",
        "+experiment=long",
        "--cfg",
        "job",
    ]
    assert run(COMMAND, main, words) == 0
    chosen = checked(COMMAND, OmegaConf.create(capsys.readouterr().out), [])
    assert (chosen.dataset.target, chosen.timewarp.band, chosen.schedule.frames) == ("b.glb", 2, 500)


def test_hydras_info_works():
    command = [sys.executable, "-m", "flows.morph", "--info", "defaults"]
    assert (
        "timewarp/dtw" in subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    )


def test_composing_inside_another_hydra_application_leaves_it_working(tmp_path):
    (tmp_path / "theirs.yaml").write_text("answer: 42")
    with hydra.initialize_config_dir(str(tmp_path), version_base="1.3"):
        assert compose(COMMAND).dataset.name == "horse_camel"
        assert hydra.compose("theirs").answer == 42


def test_help_lists_every_key_and_option(capsys):
    assert run(COMMAND, main, ["--help"]) == 0
    page = capsys.readouterr().out
    assert all(f"  {key.name}=" in page for key in keys_of(COMMAND.schema))
    assert "schedule=transfer " in page and "tasks at once" in page


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "flows.morph", "--help"]
    imports = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr.split()
    assert "hydra" in imports and not {"prefect", "numba", "scipy"} & set(imports)
