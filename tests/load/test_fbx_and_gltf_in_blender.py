"""FBX, Draco, meshopt and VRM, with Blender as the judge. Opt-in: docs/formats.md says how to run them."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from tasks.export.glb_container import Glb
from tasks.load.gltf.packed import read_packed
from tasks.load.sequence import read_sequence
from tests.export.test_in_other_tools import TOLERANCE, tool, validate, worst_gap  # noqa: F401
from tests.load.fbx_builder import arm

SCRIPT = Path(__file__).parent / "blender_fbx.py"
REAL = ["barbarian.fbx", "dembones_skin.fbx", "kenney_character.fbx"]
COMPRESSED = [("draco_astronaut.glb", "Walk"), ("meshopt_fox.glb", "Walk")]


def in_blender(*arguments):
    subprocess.run([tool("MESHMORPH_BPY_PYTHON"), SCRIPT, *map(str, arguments)], check=True)


def gap_to_blender(ours, path, folder, *clip):
    in_blender("judge", path, len(ours.vertices), ours.fps, folder / "seen.npz", *clip)
    return worst_gap(ours.vertices, np.load(folder / "seen.npz")["points"])


@pytest.fixture(scope="module")
def written(scratch):
    in_blender("write", scratch)
    return scratch


@pytest.mark.parametrize("name", ["y_up.fbx", "z_up.fbx"])
def test_binary_fbx_with_a_skin_a_blend_shape_and_an_embedded_image(written, name):
    ours = read_sequence(written / name)
    assert (len(ours.vertices), ours.fps, ours.notes) == (21, 30, ())
    assert ours.appearance.materials[0].texture
    assert gap_to_blender(ours, written / name, written) < TOLERANCE


@pytest.mark.parametrize("name", ["still.fbx", "still.glb"])
def test_an_fbx_clip_drives_a_character_in_either_format(written, name):
    ours = read_sequence(written / name, None, written / "clip.fbx")
    whole = read_sequence(written / "y_up.fbx", None, written / "clip.fbx")
    assert worst_gap(ours.vertices, whole.vertices) < TOLERANCE
    in_place = read_sequence(written / "still.fbx", None, written / "y_up.fbx")
    assert gap_to_blender(in_place, written / "y_up.fbx", written) < TOLERANCE


def test_text_fbx_with_mixamos_habits(tmp_path):
    path = arm().save(tmp_path / "a.fbx")
    assert gap_to_blender(read_sequence(path), path, tmp_path) < TOLERANCE


@pytest.mark.parametrize("name", REAL)
def test_real_fbx(shared_data, tmp_path, name):
    path = shared_data / "formats" / name
    assert gap_to_blender(read_sequence(path), path, tmp_path) < TOLERANCE


@pytest.mark.parametrize(("name", "clip"), COMPRESSED)
def test_compressed_gltf(shared_data, tmp_path, name, clip):
    ours = read_sequence(path := shared_data / "formats" / name, clip)
    if name.startswith("meshopt"):  # Blender 5.0.1 cannot decode it, so it judges all but the decoding
        Glb(read_packed(path)).write(path := tmp_path / "plain.glb")
    assert gap_to_blender(ours, path, tmp_path, clip) < TOLERANCE


def test_vrm(written):
    """Blender needs an add-on for the name .vrm, but not for the content."""
    glb = Glb(read_packed(written / "y_up.fbx"))
    humanoid = {"humanoid": {"humanBones": {"hips": {"node": 2}}}}
    glb.document |= {"extensionsUsed": ["VRMC_vrm"], "extensions": {"VRMC_vrm": humanoid}}
    for name in ("a.vrm", "a.glb"):
        glb.write(written / name)
    assert gap_to_blender(read_sequence(written / "a.vrm"), written / "a.glb", written) < TOLERANCE


@pytest.mark.parametrize("name", [*REAL, *dict(COMPRESSED)])
def test_a_target_is_packed_as_a_valid_file(validate, shared_data, tmp_path, name):  # noqa: F811
    Glb(read_packed(shared_data / "formats" / name)).write(tmp_path / "a.glb")
    assert [problem for problem in validate(tmp_path / "a.glb") if problem["severity"] == 0] == []
