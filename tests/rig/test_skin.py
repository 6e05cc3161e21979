"""Names are read in any convention, and bones are joined as the body is."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tasks.rig.skin.bone_tree import bone_tree
from tasks.rig.skin.names import words_in
from tests.creatures.puppets import person, write_puppet


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("mixamorig:LeftForeArm", "left arm lower"),
        ("DEF-forearm.L", "left arm lower"),
        ("lowerarm_r", "right arm lower"),
        ("Bip01 L Thigh", "left leg upper"),
        ("J_Bip_R_UpperLeg", "right leg upper"),
        ("FrontLowLeg.R", "right front leg lower"),
        ("Oberarm_links", "left arm upper"),
        ("tête", "head"),
        ("левая_рука", "left arm"),
        ("右ひじ", "right lower"),
        ("2H_Sword", "prop"),
        ("ponytail_02", "dressing"),
        ("Armature", ""),
        ("Swordsman_Body", ""),
        ("Bone.017", ""),
    ],
)
def test_words_in_names(name, words):
    assert {word.name for word in words_in(name)} == set(words.split())


@pytest.fixture(scope="module")
def puppets(tmp_path_factory):
    path = tmp_path_factory.mktemp("puppet") / "a.glb"
    return [write_puppet(path, person(), loose=loose)[0] for loose in ((), (":end",), ("upper", "neck"))]


def links(character):
    bones = bone_tree(character.skin, character.faces, 1.6)
    return {
        frozenset((bones.names[bone], bones.names[parent]))
        for bone, parent in enumerate(bones.parents)
        if bone
    }


def test_hands_feet_and_limbs_on_the_root_get_their_true_parents(puppets):
    whole = links(puppets[0])
    assert {"mixamorig:LeftFoot", "mixamorig:LeftLeg"} in whole and len(whole) == 15
    assert links(puppets[1]) == links(puppets[2]) == whole


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_the_order_of_the_bones_changes_nothing(puppets, seed):
    skin = puppets[1].skin
    order = np.random.default_rng(seed).permutation(len(skin.names))
    shuffled = replace(
        skin,
        names=tuple(skin.names[bone] for bone in order),
        parents=np.r_[np.argsort(order), -1][skin.parents[order]],
        joints=skin.joints[order],
        idle=skin.idle[order],
        weights=skin.weights[:, order],
    )
    assert links(replace(puppets[1], skin=shuffled)) == links(puppets[1])
