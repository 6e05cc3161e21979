"""What a file says besides its frames: the rig, the bind pose and the parts."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flows import convert, parts
from flows.launch import run
from tasks.geometry.full_size import full_size_frames
from tasks.load.parts import without_parts, without_scenery
from tasks.load.sequence import read_sequence
from tasks.model.character import Character
from tasks.model.errors import SettingsError
from tests.creatures import solids
from tests.creatures.puppets import equipped, person, write_puppet
from tests.load.common import save
from tests.load.gltf_builder import TRIANGLE, Gltf


@pytest.fixture(scope="module")
def knight(tmp_path_factory):
    path = tmp_path_factory.mktemp("puppet") / "knight.glb"
    write_puppet(path, equipped(person()), ground=True)
    return path


def test_skins_in_any_axes_and_parented_props_give_one_upright_bind_pose(knight):
    character = read_sequence(knight)
    skin = character.skin
    assert character.parts == ("Body", "Legs", "Cube.001", "Cone", "Cape", "Plane")
    wrist = skin.names.index("mixamorig:RightHand")
    assert skin.joints[wrist] == pytest.approx([-0.74, 1.4, 0], abs=1e-4)
    assert skin.names[skin.parents[wrist]] == "mixamorig:RightForeArm"
    sword = np.unique(character.faces[character.face_part == 2])
    assert (skin.weights[sword].toarray()[:, wrist] == 1).all()
    assert skin.bind_pose[sword].mean(axis=0) == pytest.approx([-0.84, 1.4, 0.4], abs=1e-4)
    assert np.allclose(skin.weights.sum(axis=1), 1)


def test_weights_that_are_nan_come_from_the_nearest_vertex(tmp_path):
    file = Gltf()
    joints = [file.add("nodes", translation=[x, 0, 0]) for x in (0, 5)]
    attributes = {
        "JOINTS_0": file.accessor([[0, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]], "uint16"),
        "WEIGHTS_0": file.accessor([[1, 0, 0, 0], [1, 0, 0, 0], [np.nan] * 4]),
    }
    points = TRIANGLE * [3, 1, 1]
    file.node(file.primitive(points, attributes), skin=file.add("skins", joints=joints))
    assert read_sequence(file.save(tmp_path / "a.glb")).vertices[0, :, 0].tolist() == [3, 5, 5]


def test_a_usd_skeleton_gives_a_rig(tmp_path):
    def shifted(y):
        return f"((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, {y}, 0, 1))"

    stage = f"""#usda 1.0
    (upAxis = "Y")
    def SkelRoot "r" {{
        def Skeleton "s" {{
            uniform token[] joints = ["hips", "hips/head"]
            uniform matrix4d[] bindTransforms = [{shifted(1)}, {shifted(3)}]
            uniform matrix4d[] restTransforms = [{shifted(1)}, {shifted(2)}]
        }}
        def Mesh "body" (prepend apiSchemas = ["SkelBindingAPI"]) {{
            point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 0, 1), (0, 4, 0)]
            int[] faceVertexCounts = [3, 3, 3]
            int[] faceVertexIndices = [0, 1, 3, 1, 2, 3, 2, 0, 3]
            rel skel:skeleton = </r/s>
            uniform token[] skel:joints = ["hips/head", "hips"]
            int[] primvars:skel:jointIndices = [1, 1, 1, 0] (elementSize = 1; interpolation = "vertex")
            float[] primvars:skel:jointWeights = [1, 1, 1, 1] (elementSize = 1; interpolation = "vertex")
        }}
    }}"""
    character = read_sequence(save(tmp_path / "a.usda", stage))
    assert (character.parts, character.skin.names) == (("body",), ("hips", "head"))
    assert character.skin.parents.tolist() == [-1, 0] and character.skin.joints[:, 1] == pytest.approx([1, 3])
    assert character.skin.weights.toarray()[:, 1].tolist() == [0, 0, 0, 1]


def test_parts_are_left_out_by_name_and_vertices_keep_their_numbers(knight):
    whole = read_sequence(knight)
    bare = without_parts(whole, ["C?ne", "Cube.001"], "exclude")
    assert bare.notes == ("Left out, as asked: Cube.001, Cone.",)
    assert np.array_equal(bare.faces, whole.faces[~np.isin(whole.face_part, [2, 3])])
    assert bare.vertices is whole.vertices and bare.file_faces is whole.faces
    with pytest.raises(SettingsError, match=r"no part is called 'Sword'\. There are Body, Legs"):
        without_parts(whole, ["Sword"], "exclude")
    with pytest.raises(SettingsError, match="every part"):
        without_parts(whole, ["*"], "exclude")


@pytest.mark.parametrize(
    ("size", "height", "is_ground"),
    [
        ((4, 0.05, 4), -1.05, True),
        ((4, 0.05, 4), 1.05, False),
        ((0.5, 0.01, 0.5), -1, False),
        ((4, 1, 4), -2, False),
    ],
    ids=["slab", "roof", "sole", "plinth"],
)
def test_a_ground_is_level_wide_and_underneath(size, height, is_ground):
    ball, box = solids.sphere(), solids.box()
    points = np.concatenate([ball.vertices, box.vertices * size + (0, height, 0)], axis=1)
    character = Character(points, np.r_[ball.faces, box.faces + ball.vertices.shape[1]])
    assert np.array_equal(without_scenery(character).faces, ball.faces if is_ground else character.faces)


def test_the_commands_list_parts_and_convert_what_the_morph_reads(knight, tmp_path, capsys):
    assert run(parts.COMMAND, parts.main, [f"source={knight}"]) == 0
    rows = [line.split()[1:] for line in capsys.readouterr().out.splitlines()]
    assert ["surface", "Body"] in rows and ["attachment", "Cape"] in rows
    assert (
        run(convert.COMMAND, convert.main, [f"source={knight}", f"to={tmp_path / 'a.npz'}", "exclude=[Cape]"])
        == 0
    )
    whole = read_sequence(knight)
    assert np.array_equal(np.load(tmp_path / "a.npz")["faces"], whole.faces[whole.face_part < 4])


@given(st.integers(0, 3), st.integers(0, 3), st.floats(0.7, 1))
def test_only_a_pop_at_an_end_is_not_full_size(growing, shrinking, squashed):
    scales = np.r_[np.arange(growing) / 4, 1, 1, 1, squashed, 1, 1, 1, np.arange(shrinking)[::-1] / 4]
    clip = replace(solids.cone(), vertices=solids.cone().vertices * scales[:, None, None])
    assert full_size_frames(clip).tolist() == list(range(growing, growing + 7))


def test_what_stands_beside_a_skinned_character_is_scenery(tmp_path):
    character = without_scenery(write_puppet(tmp_path / "a.glb", equipped(person()), tree=True)[0])
    assert character.notes == ("Scenery is left out: Tree.",)
    assert {character.parts[part] for part in character.face_part} == {
        "Body",
        "Legs",
        "Cube.001",
        "Cone",
        "Cape",
    }
