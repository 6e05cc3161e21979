import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from flows import convert
from flows.compose import defaults
from tasks.load import task
from tasks.load.dataset import input_files, read_inputs
from tasks.load.sequence import read_sequence
from tasks.load.settings import DatasetSettings
from tasks.model.errors import InputError, OutputError
from tests.load.common import obj_text, save
from tests.load.gltf_builder import Gltf
from tests.load.test_gltf import FRAMES, close

POINTS = np.array([[0, 0, 0], [1, 0, 0], [2, 0, 0]], float) + np.outer([0, 1, 0], [0, 0, 1])
TURNS = Rotation.from_rotvec(np.outer(FRAMES, [0, 0, 1]))


def character(path):
    """The last vertex follows the knee, which is 1 from the hip."""
    gltf = Gltf()
    bones = [
        gltf.add("nodes", name="Hip", children=[1]),
        gltf.add("nodes", name="Knee", translation=[1, 0, 0]),
    ]
    binds = np.stack([np.eye(4)] * 2)
    binds[1, 3, 0] = -1
    attributes = {
        "JOINTS_0": gltf.accessor(np.outer([0, 0, 1], [1, 0, 0, 0]), "uint8"),
        "WEIGHTS_0": gltf.accessor([[1, 0, 0, 0]] * 3),
    }
    skin = gltf.add("skins", joints=bones, inverseBindMatrices=gltf.accessor(binds))
    gltf.node(gltf.primitive(POINTS, attributes), skin=skin)
    gltf.clip(0, "scale", [0, 1], [[1, 1, 1], [2, 2, 2]], name="Own")
    return gltf.save(path)


def kick(path, names=("Hip", "Knee"), bone=(100, 0, 0), rise=1):
    """The same leg in centimetres under a root with Z up, and with its nodes in another order."""
    gltf, tilt = Gltf(), Rotation.from_euler("x", -90, degrees=True)
    knee = gltf.add("nodes", name=names[1], translation=list(bone))
    hip = gltf.add("nodes", name=names[0], children=[knee], rotation=tilt.inv().as_quat().tolist())
    gltf.add("nodes", children=[hip], scale=[0.01] * 3, rotation=tilt.as_quat().tolist())
    gltf.node(name=names[0])  # a mesh that is named like a bone
    gltf.clip(knee, "rotation", FRAMES, TURNS.as_quat(), name="Kick")
    gltf.channel(hip, "translation", FRAMES, np.outer(FRAMES, [0, 0, bone[0] * rise]))
    return gltf.save(path)


def kicked(rise=1):
    frames = POINTS + np.outer(FRAMES, [0, rise, 0])[:, None]
    frames[:, 2] += TURNS.apply([1, 0, 0]) - [1, 0, 0]
    return frames


@pytest.fixture
def leg(tmp_path):
    return character(tmp_path / "leg.glb")


@pytest.mark.parametrize("length", [100, 250])
def test_bones_are_matched_by_name_in_any_units_axes_and_size(leg, tmp_path, length):
    close(read_sequence(leg, "Kick", kick(tmp_path / "kick.glb", bone=(length, 0, 0))).vertices, kicked())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"names": ("Pelvis", "Shin")}, r"lacks the bones of leg.glb \(Hip, Knee\)"),
        ({"names": ("Knee", "Hip")}, "has another parent"),
        ({"bone": (0, 100, 0)}, "other axes"),
    ],
)
def test_a_clip_for_another_skeleton_is_refused(leg, tmp_path, change, cause):
    with pytest.raises(InputError, match=f"kick.glb: .*{cause}.*schedule=transfer"):
        read_sequence(leg, None, kick(tmp_path / "kick.glb", **change))


def test_both_files_must_be_of_a_kind_that_has_bones(leg, tmp_path):
    still = save(tmp_path / "a.obj", obj_text())
    with pytest.raises(InputError, match="only a glTF or FBX character"):
        read_sequence(still, None, leg)
    with pytest.raises(InputError, match="cannot drive a skeleton"):
        read_sequence(leg, None, still)


def test_the_animation_is_in_the_cache_key(leg, tmp_path):
    for rise in (1, 2):
        clip = kick(tmp_path / "kick.glb", rise=rise)
        close(task.submit_load("source", leg, None, clip).result().value.vertices, kicked(rise))


def test_the_animation_is_an_input_of_a_run_and_of_a_conversion(leg, tmp_path):
    clip = kick(tmp_path / "kick.glb")
    settings = defaults(DatasetSettings, source=str(leg), target=str(leg), target_animation=str(clip))
    close(read_inputs(settings).target.vertices, kicked())
    assert clip in input_files(settings)
    with pytest.raises(OutputError, match="input"):
        convert.convert(convert.ConvertSettings(str(leg), None, str(clip), [], str(clip)))


def test_the_real_fox(shared_data):
    fox, clips = shared_data / "files" / "fox.glb", shared_data / "cases" / "fox_anim_only.glb"
    np.testing.assert_allclose(
        read_sequence(fox, "Run", clips).vertices, read_sequence(fox, "Run").vertices, atol=1e-3
    )
