"""Rigged characters in pieces pair part for part, judged by the weights that they were made with."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp

from benchmarks.characters import Clip, listed_pairs
from benchmarks.pairing import score_pair, score_parts
from tasks.correspond.rig_file.write import rig_text
from tasks.geometry.mesh import vertex_areas
from tasks.load.parts import without_scenery
from tasks.model.character import Character
from tasks.model.proxy import Binding
from tasks.model.roles import Role
from tasks.report.findings import SURE
from tasks.report.parts import part_facts
from tests.blend.staging import Pair
from tests.creatures.puppets import beast, equipped, person, write_puppet
from tests.load.common import save
from tests.rig.mapping import Mapping

SECTION_ERROR = 0.035


@pytest.fixture
def made(tmp_path):
    return lambda puppet, **options: write_puppet(tmp_path / "puppet.glb", puppet, **options)


def baked(puppet):
    character, *truth = puppet
    return Character(character.vertices, character.faces, character.fps), *truth


def scored(source, target, **settings):
    mapping = Mapping(source[0], target[0], **settings)
    return mapping, score_parts(mapping.surface, (source[0], target[0]), (source[1], target[1]))


@pytest.mark.parametrize(
    ("source", "target"),
    [
        pytest.param(
            (equipped(person(buns=True)), {}),
            (person(legs=0.4, head=2.2), {"names": "german"}),
            id="props and buns to short legs",
        ),
        pytest.param(
            (person(), {"names": "rigify", "loose": ("upper", "hind:end"), "heading": 180}),
            (person(legs=1.2), {"rigid": True}),
            id="flat export to rigid parts",
        ),
        pytest.param(
            (equipped(person()), {"names": "numbers", "heading": 90}),
            (beast(), {"names": "numbers", "one_skin": True, "heading": 200}),
            id="nameless person to beast",
        ),
        pytest.param(
            (beast(legs=0.5), {"one_skin": True, "loose": (":end",)}),
            (beast(legs=1.3), {"one_skin": True}),
            id="feet on the root",
        ),
    ],
)
def test_each_part_meets_its_like(made, source, target):
    mapping, score = scored(*(made(puppet, **options) for puppet, options in (source, target)))
    assert not score.wrong and score.section_error < SECTION_ERROR
    assert mapping.pairing.confidence > SURE


def test_elbow_meets_elbow_only_by_the_rig(made):
    source, target = (made(person(forearm=forearm), one_skin=True) for forearm in (0.55, 1.45))
    with_rig, without = (scored(source, target, target_skin=skin)[1].section_error for skin in (True, False))
    assert with_rig < 0.01 < without


def test_names_for_the_wrong_side_are_overruled(made):
    character, *truth = made(beast(), one_skin=True)
    names = [
        name.replace("LeftLeg", "RightLeg").replace("RightArm", "LeftArm") for name in character.skin.names
    ]
    misnamed = replace(character, skin=replace(character.skin, names=tuple(names)))
    assert not scored((misnamed, *truth), made(beast(legs=0.7), one_skin=True))[1].wrong


def test_fingers_meet_fingers(made):
    source, target = made(person(fingers=5)), made(person(fingers=4, legs=0.7), names="numbers")
    surface = Mapping(source[0], target[0]).surface
    own, partner = (
        puppet[2][where.nearest_vertex(puppet[0].faces)]
        for puppet, where in ((source, surface.on_source), (target, surface.on_target))
    )
    areas = vertex_areas(surface.on_source.interpolate(source[0].faces, source[0].vertices[0]), surface.faces)
    for finger in (f"{side}-finger{number}" for side in ("left", "right") for number in range(4)):
        assert np.average(partner[own == finger] == finger, weights=areas[own == finger]) > 0.85


def test_props_are_attachments_and_no_limbs(made):
    character = without_scenery(made(equipped(person()), ground=True)[0])
    assert character.notes == ("A ground plane is left out: Plane.",)
    mapping = Mapping(character, made(person(legs=0.8))[0])
    bindings = {part.name: part.binding for part in part_facts(character, mapping.rigged.proxies[0])}
    assert bindings == dict.fromkeys(["Body", "Legs"], Binding.surface) | dict.fromkeys(
        ["Cube.001", "Cone", "Cape"], Binding.attachment
    )
    assert [limb.role for limb in mapping.correspondence.limbs] == [
        Role.head,
        *[Role.fore] * 2,
        *[Role.hind] * 2,
    ]
    assert mapping.pairing.unpaired == ((), ())


def test_arms_that_lie_against_the_body_are_found_by_their_motion(made):
    source, target = baked(made(equipped(person()), heading=120)), baked(made(person(legs=0.7)))
    assert not scored(source, target)[1].wrong


def test_a_rig_pairs_with_a_bare_mesh_sequence(made):
    mapping, score = scored(made(person()), baked(made(beast(), one_skin=True)))
    assert not score.wrong
    (tail,) = mapping.pairing.unpaired[1]
    assert tail.name == "tail" and tail.place[2] < -0.95


@pytest.mark.parametrize(("row", "form"), [(0, "baked"), (12, "published"), (18, "renamed")])
def test_published_characters(shared_data, row, form):
    assert not score_pair(form, listed_pairs(shared_data / "characters" / "pairs.csv")[row]).wrong


def test_a_rig_file_of_rigged_characters_gives_the_same_limbs(made, tmp_path):
    source, target = made(equipped(person()))[0], made(beast(), one_skin=True)[0]
    found = Mapping(source, target)
    text = rig_text(found.correspondence, found.pairing, found.sequences, found.rigged.anatomies)
    again = Mapping(source, target, rig=str(save(tmp_path / "rig.yaml", text)))
    assert again.correspondence == found.correspondence and again.pairing.unpaired == found.pairing.unpaired


def test_a_rig_file_of_the_last_release_still_works(shared_data):
    clips = Clip(shared_data / "files" / "fox.glb", "Run"), Clip(shared_data / "files" / "wolf.glb", "Gallop")
    source, target = (clip.read() for clip in clips)
    mapping, score = scored(source, target, rig=str(shared_data / "released" / "fox_wolf_rig.yaml"))
    assert not score.wrong and mapping.correspondence.limbs[0].base == (0.5167, 0.508)


@pytest.mark.parametrize("side", [0, 1])
def test_a_clip_that_pops_in_and_out_morphs(made, side):
    pair = [made(beast(legs=legs), one_skin=True)[0] for legs in (1.0, 0.7)]
    frames = pair[side].vertices
    popping = np.r_[[0 * frames[0], frames[0] / 2], frames, [0 * frames[0]]]
    plain = Pair.of(*pair).play()
    pair[side] = replace(pair[side], vertices=popping)
    played = Pair.of(*pair).play()
    np.testing.assert_allclose(played.vertices, plain.vertices, atol=1e-4)
    assert (played.timeline.source_time, played.timeline.target_time)[side].min() >= 2


def test_a_prop_that_the_clip_scales_away_does_no_harm(made):
    character, *truth = made(equipped(person()))
    frames, sword = character.vertices.copy(), np.unique(character.faces[character.face_part == 2])
    frames[:, sword] = frames[:, sword[:1]]
    assert not scored((replace(character, vertices=frames), *truth), made(person(legs=0.8)))[1].wrong


@pytest.mark.parametrize("bones", [1, 2])
def test_a_rig_without_limbs_gives_way_to_the_shape(made, bones):
    character, *truth = made(beast(), one_skin=True)
    skin, weights = character.skin, np.zeros(character.skin.weights.shape)
    weights[np.arange(len(weights)), (truth[0] == "tail") * (bones - 1)] = 1
    stiff = replace(character, skin=replace(skin, weights=sp.csr_matrix(weights)))
    mapping, score = scored((stiff, *truth), made(beast(legs=0.7), one_skin=True))
    assert not score.wrong and mapping.pairing.by_rig == (False, True)
    assert any("source has a rig without arms or legs" in note for note in mapping.pairing.notes)
