import subprocess
import sys
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest

from flows.convert import COMMAND, main
from flows.launch import run
from tasks.load.sequence import read_sequence
from tests.load.common import PYRAMID, obj_text, save


@pytest.fixture
def frames(tmp_path):
    for k in range(3):
        save(tmp_path / "Löwe [1], 马" / f"f{k}.obj", obj_text(PYRAMID + k / 8))
    return tmp_path / "Löwe [1], 马"


def convert(source, to, *more):
    return run(COMMAND, main, [f"source={source}", f"to={to}", *more])


def test_the_command_writes_what_the_morph_reads_and_needs_no_prefect(frames, tmp_path):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "flows.convert",
        f"source={frames}",
        f"to={frames}.npz",
    ]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=True)
    assert f"{frames}.npz" in done.stdout
    assert not {"prefect", "numba", "scipy"} & set(done.stderr.split())
    np.testing.assert_array_equal(np.load(f"{frames}.npz")["vertices"], read_sequence(frames).vertices)


def test_nothing_is_made_in_the_current_folder(frames, tmp_path, monkeypatch):
    monkeypatch.chdir(frames)
    assert convert("f0.obj", tmp_path / "still.npz") == 0
    assert len(list(frames.iterdir())) == 3


def test_frames_get_a_folder_and_a_still_gets_a_file(frames, tmp_path):
    assert convert(frames, tmp_path / "walk.ply") == convert(frames / "f1.obj", tmp_path / "still.obj") == 0
    assert len(read_sequence(tmp_path / "walk_ply").vertices) == 3
    np.testing.assert_array_equal(read_sequence(tmp_path / "still.obj").vertices[0], PYRAMID + 1 / 8)


def test_a_video_shows_the_mesh_moving(frames, tmp_path):
    assert convert(frames, tmp_path / "walk.mp4") == 0
    _, *pictures = imageio_ffmpeg.read_frames(str(tmp_path / "walk.mp4"))
    first, _, last = (np.frombuffer(picture, np.uint8).astype(int) for picture in pictures)
    assert np.mean(np.abs(first - last) > 20) > 0.005


@pytest.mark.parametrize(
    ("source", "to", "more", "cause"),
    [
        ("gone.glb", "a.npz", [], "gone.glb: no such file"),
        ("f0.obj", "a.fbx", [], "a.fbx: this file type cannot be written"),
        ("f0.obj", "f0.obj", [], "f0.obj: it is an input"),
        ("f0.obj", "f0.pc2", [], "f0.obj: it is an input"),
        ("f0.obj", "f1.obj", [], "f1.obj: it exists"),
        ("f0.obj", "a.npz", ["clipp=Walk"], "Did you mean clip?"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(frames, capsys, source, to, more, cause):
    before = {path: path.read_bytes() for path in frames.iterdir()}
    assert convert(frames / source, frames / to, *more) != 0
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert {path: path.read_bytes() for path in frames.iterdir()} == before
