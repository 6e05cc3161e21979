import http.server
import threading
import zipfile
from functools import partial
from pathlib import Path

import pytest
import yaml

from flows.compose import defaults
from tasks.load.dataset import input_files, pair_inputs, read_inputs
from tasks.load.settings import DatasetSettings
from tasks.load.task import submit_loads
from tasks.model.character import Character
from tasks.model.errors import InputError, SettingsError
from tests.load.common import PYRAMID, obj_text, save
from tests.timewarp.test_stray_pose import T_POSE, WALK, clip

CONF = Path(__file__).parents[2] / "conf" / "dataset"


def dataset(name, **changes):
    return defaults(DatasetSettings, **yaml.safe_load((CONF / f"{name}.yaml").read_text()) | changes)


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A loopback server of the folder `site`, seen from an empty current folder."""
    for name in ("site", "work"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_bundled_animals_are_found_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = dataset("horse_camel")
    inputs = pair_inputs(settings, *(future.result().value for future in submit_loads(settings)))
    assert inputs.source.vertices.shape[:2] != inputs.target.vertices.shape[:2]
    assert [path.name for path in input_files(settings)] == ["horse.npz", "camel.npz"]


@pytest.mark.parametrize("name", ["sumner_horse_camel", "sumner_horse_elephant", "sumner_cat_lion"])
def test_published_folders_are_downloaded_once(tmp_path, site, name):
    settings = dataset(name, download_from=site)
    for given, is_nested in ((settings.source, True), (settings.target, False)):
        stem = Path(given).name
        with zipfile.ZipFile(tmp_path / "site" / f"{stem}.zip", "w") as archive:
            archive.writestr(f"__MACOSX/._{stem}-01.obj", "junk")
            for shift, ending in enumerate(["01", "02", "reference"]):
                archive.writestr(f"{stem}/" * is_nested + f"{stem}-{ending}.obj", obj_text(PYRAMID + shift))
    assert read_inputs(settings).source.vertices[:, 0, 0].tolist() == [0, 1]
    for archive in (tmp_path / "site").iterdir():
        archive.unlink()
    assert len(read_inputs(settings).target.vertices) == 2
    assert sorted(map(str, Path("data").iterdir())) == sorted([settings.source, settings.target])


@pytest.mark.parametrize("served", [None, "<html>moved</html>"])
def test_a_failed_download_says_what_to_put_where(tmp_path, site, served):
    if served:
        save(tmp_path / "site" / "cat-poses.zip", served)
    with pytest.raises(InputError, match=f"Fetch {site}/cat-poses.zip .* in .*work/data/cat-poses"):
        read_inputs(dataset("sumner_cat_lion", download_from=site))
    assert list(Path("data").iterdir()) == []


def test_markers_notes_and_files_of_a_custom_pair(tmp_path):
    mesh, markers = save(tmp_path / "a.obj", "mtllib b.mtl\n" + obj_text()), save(tmp_path / "m.csv", "0,4\n")
    settings = dataset("custom", source=str(mesh), target=str(mesh), markers=str(markers))
    inputs = read_inputs(settings)
    assert inputs.markers.target.tolist() == [PYRAMID[4].tolist()]
    assert inputs.notes[0].startswith("a.obj: The material file")
    assert set(input_files(settings)) == {mesh, markers}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"source_rest": -1}, "source_rest"),
        ({"target_rest": 999}, "target_rest is 999"),
        ({"source_up": "up"}, "source_up"),
        ({"target_up": "y", "target_forward": "-Y"}, "one axis"),
        ({"target": ""}, "target is empty"),
    ],
)
def test_bad_settings_are_refused(changes, cause):
    with pytest.raises(SettingsError, match=cause):
        read_inputs(dataset("horse_camel", **changes))


def test_the_run_says_that_a_t_pose_in_front_is_left_out():
    source, target = (Character.of(own) for own in (clip(T_POSE, WALK), clip(WALK)))
    (note,) = pair_inputs(dataset("horse_camel"), source, target).notes
    assert "frame 0 is a pose apart" in note and "schedule.source_range" in note
