from dataclasses import replace

import numpy as np
import pytest

from flows.compose import defaults
from tasks.export import glb_container
from tasks.export.clip import Clip
from tasks.export.glb import write_glb
from tasks.export.outputs import write_outputs
from tasks.export.settings import OutputSettings
from tasks.geometry.mesh import diagonal, vertex_normals
from tasks.load.gltf.document import Document
from tasks.model.errors import OutputError
from tests.export.scenes import BLUE, GREEN, RED, fading, torus


def played(path, attribute):
    """[T, n, 3], as a viewer adds up the morph targets."""
    document = Document(path)
    primitive = document.item("meshes", 0)["primitives"][0]
    targets = np.stack([document.array(target[attribute]) for target in primitive["targets"]])
    weights = document.array(document.item("animations", 0)["samplers"][0]["output"]).reshape(
        -1, len(targets)
    )
    assert 0 <= weights.min() <= weights.max() <= 1
    return document.array(primitive["attributes"][attribute]) + np.tensordot(weights, targets, 1)


@pytest.mark.parametrize(("frames", "turn"), [(5, 1e-5), (600, 0.02)])
def test_positions_and_normals_are_right_in_every_frame_and_across_seams(tmp_path, frames, turn):
    sequence, path = torus(frames), tmp_path / "a.glb"
    write_glb(path, Clip(sequence))
    points, normals = played(path, "POSITION"), played(path, "NORMAL")
    origin = np.linalg.norm(points[0, :, None] - sequence.vertices[0], axis=2).argmin(axis=1)
    assert origin[:144].tolist() == list(range(144)) and len(origin) == 13 * 13
    assert np.linalg.norm(points - sequence.vertices[:, origin], axis=2).max() < 5e-5 * diagonal(points[0])
    true = np.stack([vertex_normals(frame, sequence.faces)[origin] for frame in sequence.vertices])
    assert np.sqrt(((normals - true) ** 2).sum(axis=2).mean(axis=1)).max() < 1.1 * turn


def test_a_long_clip_is_small_and_says_why(tmp_path):
    sequence = torus(frames=600)
    assert "600 frames share" in write_glb(tmp_path / "a.glb", Clip(sequence))[0]
    assert (tmp_path / "a.glb").stat().st_size < sequence.vertices.nbytes / 5


def test_a_long_clip_of_noise_stays_playable_and_states_its_error(tmp_path):
    noise = np.random.default_rng(0).random((300, 144, 3), np.float32)
    notes = write_glb(tmp_path / "a.glb", Clip(replace(torus(), vertices=noise)))
    assert len(Document(tmp_path / "a.glb").item("meshes", 0)["weights"]) == 199
    error = np.linalg.norm(played(tmp_path / "a.glb", "POSITION")[:, :144] - noise, axis=2).max()
    stated = float(notes[0].partition("within ")[2].partition("%")[0])
    assert stated == pytest.approx(100 * error / diagonal(noise[0]), abs=0.001)


def test_colours_fade_with_the_shape_weight(tmp_path):
    write_outputs(tmp_path, defaults(OutputSettings), *fading())
    colors = played(tmp_path / "morph.glb", "COLOR_0")[..., :3]
    assert {RED, GREEN} <= set(map(tuple, colors[0].round(3).tolist()))
    np.testing.assert_allclose(colors[2], (colors[0] + BLUE) / 2, atol=1e-6)
    np.testing.assert_allclose(colors[-1] - BLUE, 0, atol=1e-6)


def test_more_than_glb_can_hold_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(glb_container, "MAX_BYTES", 1000)
    with pytest.raises(OutputError, match="usd"):
        write_glb(tmp_path / "a.glb", Clip(torus()))
    assert list(tmp_path.iterdir()) == []
