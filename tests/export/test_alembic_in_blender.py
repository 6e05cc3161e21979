"""Alembic both ways, with Blender as the judge. Opt-in: docs/formats.md says how to run them."""

import subprocess
from dataclasses import replace

import numpy as np
import pytest

from tasks.export.clip import Clip
from tasks.export.formats import write_clip
from tasks.geometry.mesh import vertex_normals
from tasks.load.sequence import read_sequence
from tests.export.scenes import BLUE, dressed, fading, layered, torus
from tests.export.test_in_other_tools import HERE, TOLERANCE, tool, worst_gap


@pytest.fixture
def blender(tmp_path):
    python = tool("MESHMORPH_BPY_PYTHON")

    def evaluate(path, like, *character):
        arguments = [path, len(like.vertices), like.fps, tmp_path / "seen.npz", *character]
        subprocess.run([python, HERE / "blender_alembic.py", *map(str, arguments)], check=True)
        return np.load(tmp_path / "seen.npz")

    return evaluate


@pytest.mark.parametrize(
    ("name", "clip"),
    [("files/fox.glb", "Walk"), ("files/horse.glb", "Gallop"), ("characters/knight.glb", "Running_A")],
)
def test_we_read_what_blender_writes(blender, shared_data, tmp_path, name, clip):
    seen = blender(tmp_path / "a.abc", read_sequence(shared_data / name, clip), shared_data / name, clip)
    ours = read_sequence(tmp_path / "a.abc")
    assert ours.vertices.shape == seen["points"].shape and np.ptp(ours.vertices, axis=0).any()
    assert worst_gap(ours.vertices, seen["points"]) < TOLERANCE
    assert np.linalg.det(ours.vertices[0, ours.faces]).sum() > 0  # it faces outward


def test_blender_plays_our_morph(blender, tmp_path):
    write_clip(tmp_path / "a.abc", clip := dressed(*fading()))
    ours = clip.sequence
    seen = blender(tmp_path / "a.abc", ours)
    assert worst_gap(ours.vertices, seen["points"]) < TOLERANCE
    for frame in (0, -1):
        smooth = vertex_normals(ours.vertices[frame], ours.faces)[seen["corner_vertex"][frame]]
        assert np.mean((smooth * seen["normals"][frame]).sum(axis=1)) > 0.99
    assert (seen["uvs"].min(), seen["uvs"].max()) == pytest.approx((0.1, 0.9), abs=1e-4)
    assert seen["color_0"][0, :, 2].max() < 0.01 and np.abs(seen["color_0"][-1, :, :3] - BLUE).max() < 0.01


def test_blender_hides_a_hidden_layer(blender, tmp_path):
    write_clip(tmp_path / "a.abc", clip := dressed(*layered()))
    expected = clip.sequence.vertices.copy()
    for layer in clip.layers:
        expected[np.ix_(~layer.shown, np.unique(layer.faces))] = 0
    assert worst_gap(expected, blender(tmp_path / "a.abc", clip.sequence)["points"]) < TOLERANCE


def test_blender_shows_z_up_centimetres_upright_in_metres(blender, tmp_path):
    upright = torus()
    stored = 100 * upright.vertices[..., [0, 2, 1]] * np.float32([1, -1, 1])
    write_clip(tmp_path / "a.abc", Clip(replace(upright, vertices=stored, up_axis="z", meters_per_unit=0.01)))
    assert worst_gap(upright.vertices, blender(tmp_path / "a.abc", upright)["points"]) < TOLERANCE
