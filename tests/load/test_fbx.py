import os

import numpy as np
import pytest

from tasks.export.glb_container import Glb
from tasks.geometry.colors import colors_at
from tasks.load.gltf.bone_clips import read_bone_clips
from tasks.load.gltf.packed import read_packed
from tasks.load.sequence import read_sequence, sequence_files
from tasks.model.surface import SurfacePoints
from tests.export.scenes import png
from tests.load.common import fans, refusal, save
from tests.load.fbx_builder import QUADS, STRIP, Fbx, arm, array, bent_arm, properties
from tests.load.test_gltf import close

GREEN_OVER_BLUE = png([[[0, 255, 0]], [[0, 0, 255]]])


@pytest.fixture(scope="module")
def mixamo(scratch):
    fbx = arm()
    fbx.material(fbx.body, [1, 0, 0], "C:\\art\\beside.png")
    fbx.material(fbx.body, [1, 0, 0], "inside.png", GREEN_OVER_BLUE)
    save(scratch / "beside.png", GREEN_OVER_BLUE)
    return fbx.save(scratch / "arm.fbx")


def test_a_mixamo_file_needs_no_clip_named_and_keeps_its_rate_and_numbering(mixamo):
    character = read_sequence(mixamo)
    close(character.vertices, bent_arm())
    assert (character.fps, character.faces.tolist(), character.notes) == (30, fans(QUADS), ())


def test_embedded_textures_and_those_beside_the_file(mixamo):
    colors = colors_at(read_sequence(mixamo).appearance, SurfacePoints(np.array([0, 2]), np.eye(3)[:2]))
    close(colors, [[0, 1, 0], [0, 0, 1]])
    assert [file.name for file in sequence_files(mixamo)] == ["arm.fbx", "beside.png"]


def test_the_rig_and_its_clip_are_there_for_retargeting(mixamo, tmp_path):
    character = read_sequence(mixamo)
    skin = character.skin
    assert [skin.names[bone] for bone in skin.weights.indices[3:5]] == ["mixamorig:Arm", "mixamorig:ForeArm"]
    close(skin.bind_pose, STRIP / 100)
    (clip,) = read_bone_clips(mixamo, character, None, [], None)
    assert (clip.name, len(clip.moves)) == ("mixamo.com", 11)
    Glb(read_packed(mixamo)).write(tmp_path / "a.glb")
    plain = read_sequence(tmp_path / "a.glb")
    close(plain.vertices, bent_arm())
    assert all(material.texture for material in plain.appearance.materials)


def test_units_axes_geometric_transforms_hidden_meshes_and_cameras(tmp_path):
    fbx = Fbx(UpAxis=2, FrontAxis=1, FrontAxisSign=-1, UnitScaleFactor=2.54, TimeMode=11)
    node, _ = fbx.mesh(GeometricTranslation=[0, 0, 5])
    fbx.mesh("Spare", Visibility=0)
    fbx.take("Hop", 10)
    fbx.curves(node, "Lcl Translation", [0, 0.5, 1], Z=[0, 12, 0])
    fbx.curves(fbx.node("Dolly", "Null"), "Lcl Translation", [0, 10], X=[0, 1])
    character = read_sequence(fbx.save(tmp_path / "a.fbx"))
    heights = 5 + 12 - np.abs(np.arange(25) - 12)
    close(
        character.vertices,
        0.0254 * (STRIP[:, [0, 2, 1]] * [1, 1, -1] + np.outer(heights, [0, 1, 0])[:, None]),
    )
    assert (character.fps, character.parts) == (24, ("Body",))


@pytest.mark.parametrize(("inheritance", "size"), [(0, 2), (1, 2), (2, 1)])
def test_each_way_to_inherit_a_scale(tmp_path, inheritance, size):
    """Maya's joints use the last: they move with their parent's scale, but keep their own size."""
    fbx = Fbx()
    top = fbx.node("Top", "LimbNode")
    middle = fbx.node("Middle", "LimbNode", top, InheritType=inheritance, Lcl_Translation=[10, 0, 0])
    fbx.mesh(parent=middle, InheritType=0, Lcl_Translation=[0, 10, 0])
    fbx.take("Grow", 1)
    fbx.curves(top, "Lcl Scaling", [0, 1], X=[1, 2], Y=[1, 2], Z=[1, 2])
    ends = read_sequence(fbx.save(tmp_path / "a.fbx")).vertices[[0, -1]]
    close(ends, np.array([STRIP + np.array([10, 10, 0]), size * STRIP + [20, 10 * size, 0]]) / 100)


def test_a_mesh_that_is_shown_for_a_while(tmp_path):
    fbx = Fbx()
    fbx.take("Vanish", 0.2)
    fbx.curves(fbx.mesh()[0], "Visibility", np.arange(7) / 30, Visibility=[1, 1, 1, 0, 0, 0, 1])
    close(np.ptp(read_sequence(fbx.save(tmp_path / "a.fbx")).vertices[..., 0], axis=1), [1, 1, 1, 0, 0, 0, 1])


def test_keys_that_are_baked_at_another_rate_than_the_scenes_stay_the_frames(tmp_path):
    character = read_sequence(arm(TimeMode=11).save(tmp_path / "a.fbx"))
    close(character.vertices, bent_arm())
    assert character.fps == 30


def test_a_blend_shape_passes_through_its_in_between(tmp_path):
    fbx = Fbx()
    blend = fbx.add("Deformer", "", "BlendShape", to=fbx.mesh()[1])
    body = properties(DeformPercent=0) + array("FullWeights", [50, 100])
    channel = fbx.add("Deformer", "Smile", "BlendShapeChannel", body, blend)
    for offset in ([0, 0, 100], [0, 100, 0]):
        fbx.add("Geometry", "", "Shape", array("Indexes", [0]) + array("Vertices", offset), channel)
    fbx.take("Smile", 4 / 30)
    fbx.curves(channel, "DeformPercent", [0, 4 / 30], DeformPercent=[0, 100])
    path = read_sequence(fbx.save(tmp_path / "a.fbx")).vertices[:, 0]
    close(path, [[0, 0, 0], [0, 0, 0.5], [0, 0, 1], [0, 0.5, 0.5], [0, 1, 0]])


def test_an_animation_without_skin_drives_the_character_whatever_its_namespace(tmp_path):
    character = arm(with_clip=False).save(tmp_path / "character.fbx")
    clip = arm(with_mesh=False, prefix="mixamorig7:").save(tmp_path / "bend.fbx")
    close(read_sequence(character, None, clip).vertices, bent_arm())
    assert "dataset.source_animation" in refusal(clip)


@pytest.mark.parametrize("end", [b"PolygonVertexIndex", b"Connections", b'C: "OP"'])
def test_a_file_that_is_cut_short(mixamo, tmp_path, end):
    text = mixamo.read_bytes()
    assert "cut off" in refusal(save(tmp_path / "a.fbx", text[: text.rindex(end)]))


def test_a_corner_that_is_out_of_range(mixamo, tmp_path):
    assert "damaged" in refusal(save(tmp_path / "a.fbx", mixamo.read_bytes().replace(b"2,4,5,", b"2,9,5,")))


def test_a_crash_in_the_library_is_one_error(tmp_path, monkeypatch):
    save(tmp_path / "broken" / "ufbx.py", "import os\nos.kill(os.getpid(), 9)\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "broken"), prepend=os.pathsep)
    monkeypatch.syspath_prepend(tmp_path / "broken")
    assert "the FBX library crashed" in refusal(arm().save(tmp_path / "a.fbx"))


def test_a_real_binary_file(shared_data, tmp_path):
    path = shared_data / "formats" / "kenney_character.fbx"
    assert read_sequence(path).vertices.shape == (17, 804, 3)
    assert "cut off" in refusal(save(tmp_path / "a.fbx", path.read_bytes()[:500_000]))
