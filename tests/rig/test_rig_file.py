"""Editing rig.yaml has the effect that it promises, and a bad edit is refused with its place."""

import re

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tasks.correspond.rig_file.draft import depth_at, share_at
from tasks.correspond.rig_file.read import parse_rig
from tasks.correspond.rig_file.write import is_unedited, rig_text
from tasks.model.character import Character
from tasks.model.errors import InputError, SettingsError
from tests.creatures import damage
from tests.rig.mapping import Mapping, body, lanky, usual

GONE = object()


def text_of(mapping):
    return rig_text(mapping.correspondence, mapping.pairing, mapping.sequences, mapping.rigged.anatomies)


@pytest.fixture
def rig():
    return yaml.safe_load(text_of(usual()))


@pytest.fixture
def follow(tmp_path):
    def followed(rig, like=None, **dataset):
        like, file = like or usual(), tmp_path / "rig.yaml"
        file.write_bytes((rig if isinstance(rig, str) else yaml.safe_dump(rig, sort_keys=False)).encode())
        return Mapping(like.source, like.target, rig=str(file), **dataset)

    return followed


def joints(mapping, side):
    rig = mapping.rigged.rigs[side]
    return dict(zip(rig.embedding.skeleton.names, rig.rest.joints / rig.size, strict=True))


def test_an_unedited_file_changes_nothing_even_as_notepad_saves_it(follow):
    mapping = follow("\ufeff" + text_of(usual()).replace("\n", "\r\n"), target_up="Y")
    assert mapping.correspondence == usual().correspondence
    assert np.array_equal(mapping.surface.faces, usual().surface.faces)
    assert np.array_equal(mapping.overlay.on_target.points, usual().overlay.on_target.points)


def test_a_rig_without_spines_is_read_back(follow):
    tubes = Mapping(body("tube", frames=4), body("blob"))
    assert follow(text_of(tubes), tubes).correspondence == tubes.correspondence


def test_swapping_target_lines_swaps_partners(rig, follow):
    limbs = rig["limbs"]
    for one, other in (
        ("head", "tail"),
        ("left-foreleg", "right-hindleg"),
        ("right-foreleg", "left-hindleg"),
    ):
        limbs[one]["target"], limbs[other]["target"] = limbs[other]["target"], limbs[one]["target"]
    mapping = follow(rig)
    pairs = [(limb["source"]["tip"], limb["target"]["tip"]) for limb in limbs.values()]
    assert mapping.partners()["head"] == "tail" and mapping.misses(pairs).max() < 0.08
    assert mapping.figures["target_gap_p99"] < 0.3


def test_joints_go_where_the_file_puts_them(rig, follow):
    limbs = rig["limbs"]
    limbs["left-foreleg"]["joints"] = [0.2, [0.5, 0.7]]
    limbs["right-foreleg"]["joints"] = [0.2, 0.35, 0.5, 0.65, 0.8]
    rig["spines"][0]["joints"] = [0.5]
    rig["source"]["rest"] = 2
    mapping = follow(rig)
    assert mapping.rigged.match.embeddings[0].frame == 2
    for side, share in enumerate((0.5, 0.7)):
        places = joints(mapping, side)
        counts = [
            sum(bool(re.fullmatch(rf"{part}-\d", name)) for name in places)
            for part in ("left-foreleg", "right-foreleg", "spine")
        ]
        assert counts == [2, 5, 1]
        reach = np.linalg.norm(places["left-foreleg-2"] - places["left-foreleg-tip"])
        assert 1 - reach / mapping.correspondence.limbs[list(limbs).index("left-foreleg")].base[
            side
        ] == pytest.approx(share, abs=0.08)


def test_a_limb_can_be_removed_and_added_by_its_tips_alone(rig, follow):
    del rig["limbs"]["tail"]
    for spine in rig["spines"]:
        spine["limbs"] = [name for name in spine["limbs"] if name != "tail"]
    without = follow(rig)
    assert not any("tail" in name for name in joints(without, 0))
    offered = [yaml.safe_load(line) for line in re.findall(r"rest frame: +(.*)", text_of(without))]
    assert [list(end) for end in offered] == [["source"], ["target"]]

    rig["limbs"]["brush"] = {
        side: {"tip": getattr(usual(), side).tips["tail"]} for side in ("source", "target")
    }
    mapping = follow(rig)
    assert {"brush-1", "brush-tip"} <= set(joints(mapping, 1))
    mapping.check()


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("version", 2, "line 1: version: this release reads 1, not 2"),
        ("version", GONE, "no version"),
        ("limb", {}, "no key 'limb'. Write limbs"),
        ("source.rest", 6, "source.rest: 6 is not among the frames, 0 to 5"),
        ("source.up", "north", "source.up: 'north' is not an axis"),
        ("target.frames", 9, "target.frames: .* another clip"),
        ("target.mesh.vertices", 7, "target.mesh: .* another mesh, of 7 vertices"),
        ("limbs.head.target", GONE, "limbs.head: target is missing"),
        ("limbs.head.target.tip", 10**6, "limbs.head.target.tip: vertex 1000000 is out of range"),
        ("limbs.head.source.tip", -1, "limbs.head.source.tip: vertex -1 is out of range"),
        ("limbs.head.source.tip", 1.5, "not a whole number"),
        ("limbs.head.source.length", float("nan"), "limbs.head.source.length: '.nan' is not a number"),
        ("limbs.head.joints", [0.5, 0.3], "limbs.head.joints: 0.3 comes after 0.5"),
        ("limbs.head.joints", [[0.2, 0.6], [0.4, 0.5]], "0.5 comes after 0.6"),
        ("limbs.head.joints", [1.2], "between 0 and 1"),
        ("limbs.head.joints", [], "from 1 to 64 joints"),
        ("limbs.head.joints", [[0.1, 0.2, 0.3]], "one number, or two"),
        ("limbs.<b>x</b>", {}, "cannot name a limb"),
        ("limbs.spine", {}, "names a part of the torso"),
        ("limbs", {"head": {}}, "limbs: a rig needs from 2 to 32 limbs, not 1"),
        ("spines", [{"limbs": ["head", "wing"], "joints": [0.5]}], "spines.limbs: there is no limb 'wing'"),
        ("spines", [{"limbs": ["head"], "joints": [0.5]}], "at least two limbs"),
        (
            "spines",
            [{"limbs": ["head", x], "joints": [0.5]} for x in ("tail", "left-foreleg")],
            "earlier spine",
        ),
    ],
)
def test_a_bad_edit_is_refused_with_its_place(rig, follow, place, value, message):
    *path, key = place.split(".")
    entry = rig
    for name in path:
        entry = entry[name]
    if value is GONE:
        del entry[key]
    else:
        entry[key] = value
    with pytest.raises(InputError, match=message) as refusal:
        follow(rig)
    assert re.search(r"rig\.yaml, line \d+: ", str(refusal.value))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace("  tail:", "  head:"), "'head' is given twice"),
        (lambda text: text.replace("    joints", "\tjoints"), r"line \d+.* not valid YAML"),
        (lambda text: text.replace("version: 1", "version: !!python/name:len ''"), "not a whole number"),
        (lambda text: "# nothing", "holds no rig"),
        (lambda text: "", "empty"),
        (lambda text: "[" * 2000, "not valid YAML"),
        (lambda text: text * 100, "past the limit"),
    ],
)
def test_a_damaged_file_is_refused(follow, change, message):
    with pytest.raises(InputError, match=message):
        follow(change(text_of(usual())))


def test_two_limbs_cannot_share_a_tip(rig, follow):
    rig["limbs"]["tail"]["target"] = dict(rig["limbs"]["head"]["target"])
    with pytest.raises(InputError, match=r"target\.tip: vertex \d+ already ends (head|tail)"):
        follow(rig)


@pytest.mark.parametrize("mistake", ["beside another tip", "on the torso", "too long"])
def test_a_limb_that_the_mesh_does_not_have_is_refused(rig, follow, mistake):
    anatomy, tail = usual().rigged.anatomies[0], rig["limbs"]["tail"]["source"]
    points = usual().overlay.source.points
    if mistake == "too long":
        tail["length"] = 25
    elif mistake == "on the torso":
        tail["tip"] = int(anatomy.proxy.input_near(anatomy.core)[len(anatomy.core) // 2])
    else:
        head = points[rig["limbs"]["head"]["source"]["tip"]]
        tail["tip"] = int(np.linalg.norm(points - head, axis=1).argsort()[1])
    with pytest.raises(InputError, match=r"limbs\.(tail|head)\.source: .*"):
        follow(rig)


def test_a_file_for_other_meshes_is_refused():
    text, (source, target) = text_of(usual()), usual().sequences
    assert (
        parse_rig(text, "", (Character.of(damage.moved(source).sequence), target)).rest
        == usual().correspondence.rest
    )
    with pytest.raises(InputError, match="other way round"):
        parse_rig(text, "", (target, source))
    with pytest.raises(InputError, match="other triangles"):
        parse_rig(text, "", (Character.of(damage.shuffled(lanky(frames=6)).sequence), target))


def test_keys_may_not_contradict_the_file(rig, follow):
    with pytest.raises(SettingsError, match=r"dataset\.source_rest"):
        follow(rig, source_rest=(rig["source"]["rest"] + 1) % 6)
    with pytest.raises(SettingsError, match=r"dataset\.target_up is z, but .* has target\.up: \+y"):
        follow(rig, target_up="z")


def test_any_edit_breaks_the_seal():
    text = text_of(usual())
    assert is_unedited(text)
    assert not any(map(is_unedited, (text.replace("head", "neck"), text + "# mine\n", text + "x", "")))


@given(st.integers(200, 30_000), st.floats(0.01, 0.99))
def test_depths_survive_being_written_as_shares(length, share):
    depth = depth_at(share, length / 10_000)
    assert depth_at(share_at(depth, length / 10_000), length / 10_000) == depth


@given(st.data())
def test_no_typing_mistake_gives_a_traceback(data):
    text = re.sub("#.*", "", text_of(usual()))
    for _ in range(4):
        at, typed = (
            data.draw(st.integers(0, len(text))),
            data.draw(st.text("-:,[]{}&*!?|' \n\t.01x\x07", max_size=3)),
        )
        try:
            file = parse_rig(text[:at] + typed + text[at + 1 :], "rig.yaml", usual().sequences)
        except InputError as error:
            assert str(error).startswith("rig.yaml") and "\n" not in str(error)
        else:
            assert len(file.limbs) >= 2


def test_swapped_partners_overrule_the_identity_of_one_mesh(follow):
    same = Mapping(body("tube", frames=4), body("tube", frames=4))
    rig = yaml.safe_load(text_of(same))
    one, other = rig["limbs"].values()
    one["target"], other["target"] = other["target"], one["target"]
    assert follow(rig, same).misses([(same.source.tips["head"], same.target.tips["tail"])]) < 0.08
