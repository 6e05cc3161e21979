"""The source's motion on the target's own bones, judged on the written file."""

import json
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.spatial.transform import Rotation

from benchmarks.characters import Clip
from benchmarks.retargeting import bone_angle, footwork
from tasks.export.own_rig import write_own_rig
from tasks.geometry.mesh import lengths, unit
from tasks.geometry.skinning import rigid_moves, skinned
from tasks.load.gltf.document import Document
from tasks.load.gltf.packed import read_packed
from tasks.load.sequence import read_sequence
from tasks.model.character import Character
from tasks.model.errors import MeshmorphError
from tests.blend.staging import TRANSFER, Pair, misfit
from tests.creatures.puppets import equipped, person, write_puppet
from tests.rig.mapping import lanky, stocky


def rewritten(path, change):
    """The GLB with its JSON changed."""
    data = path.read_bytes()
    size = int.from_bytes(data[12:16], "little")
    document = json.loads(data[20 : 20 + size])
    change(document)
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    rest = len(text).to_bytes(4, "little") + b"JSON" + text + data[20 + size :]
    path.write_bytes(data[:8] + (12 + len(rest)).to_bytes(4, "little") + rest)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A walker with three clips, and a short-legged T-pose whose feet hang outside its legs."""
    folder = tmp_path_factory.mktemp("retarget")
    source, target = folder / "walker.glb", folder / "t-pose.glb"
    write_puppet(source, person(fingers=3))
    write_puppet(
        target, equipped(person(legs=0.6, fingers=4)), names="rigify", loose=("hind:end",), heading=90
    )

    def more_clips(document):
        walk = document["animations"][0]
        waving = [
            own for own in walk["channels"] if "Arm" in document["nodes"][own["target"]["node"]]["name"]
        ]
        document["animations"] = [
            walk | {"name": "Walk"},
            walk | {"name": "Wave", "channels": waving},
            walk | {"name": "Run"},
        ]

    rewritten(source, more_clips)
    rewritten(target, lambda document: document.pop("animations"))
    return source, target


@pytest.fixture(scope="module")
def pair(files):
    source, target = files
    return Pair.of(
        read_sequence(source, "Walk"), read_sequence(target), source=str(source), source_clip="Walk"
    )


def written(pair, target, path, clips=()):
    animated = replace(pair, dataset=replace(pair.dataset, source_clips=list(clips))).animate(**TRANSFER)
    write_own_rig(
        path,
        read_packed(target),
        pair.rigged.sequences[1].skin,
        [own.clip for own in animated.retargets.clips],
    )
    return animated


def test_a_t_pose_walks_as_the_source_does_with_its_feet_on_the_ground(files, pair, tmp_path):
    written(pair, files[1], tmp_path / "skinned.glb")
    source, result = Clip(files[0], "Walk"), Clip(tmp_path / "skinned.glb", None)
    assert bone_angle(source, result) < 8
    assert (np.subtract(footwork(result), footwork(source)) < 1).all()


def test_the_file_is_the_targets_own_and_plays_the_baked_result(files, pair, tmp_path):
    morph, surface = written(pair, files[1], tmp_path / "skinned.glb").delivered
    before, after = Document(files[1]), Document(tmp_path / "skinned.glb")
    assert all(after.json[key] == before.json[key] for key in ("nodes", "meshes", "skins"))
    assert all((after.array(k) == before.array(k)).all() for k in range(len(before.all("accessors"))))
    target, played = pair.rigged.sequences[1], read_sequence(tmp_path / "skinned.glb")
    assert (surface.faces == target.faces).all() and (played.faces == target.faces).all()
    baked = morph.sequence.vertices
    assert (
        misfit(played.vertices.reshape(-1, 3).astype(float), baked.reshape(-1, 3).astype(float)).max() < 1e-3
    )
    edges = [
        lengths(np.diff(frames[:, target.faces[:, :2]], axis=2))
        for frames in (played.vertices, target.vertices)
    ]
    np.testing.assert_allclose(edges[0], np.broadcast_to(edges[1], edges[0].shape), atol=1e-4)


def test_more_clips_come_by_name_or_wildcard_and_an_unknown_one_lists_the_choices(files, pair, tmp_path):
    written(pair, files[1], tmp_path / "skinned.glb", ["*"])
    assert [clip["name"] for clip in Document(tmp_path / "skinned.glb").all("animations")] == [
        "Walk",
        "Wave",
        "Run",
    ]
    assert bone_angle(Clip(files[0], "Wave"), Clip(tmp_path / "skinned.glb", "Wave")) < 2
    with pytest.raises(MeshmorphError, match="Walk, Wave, Run"):
        written(pair, files[1], tmp_path / "other.glb", ["Jump"])


def test_the_targets_own_clips_follow_the_new_one(files, tmp_path):
    source, target = files[0], tmp_path / "walker.glb"
    write_puppet(target, person(legs=1.2, fingers=2))
    rewritten(target, lambda document: document["animations"][0].update(name="Walk"))
    pair = Pair.of(
        read_sequence(source, "Walk"), read_sequence(target), source=str(source), source_clip="Walk"
    )
    written(pair, target, tmp_path / "skinned.glb")
    new, own = Document(tmp_path / "skinned.glb").all("animations")
    assert new["name"] == "Walk (retargeted)" and own == Document(target).all("animations")[0]


def test_each_finger_follows_a_finger_of_the_same_hand(pair):
    casting = pair.animate(**TRANSFER).retargets.casting
    one, other = (
        np.array(clip.skin.names)[own.filed]
        for clip, own in zip(pair.rigged.sequences, casting.armatures, strict=True)
    )
    leader = dict(zip(other, one[casting.shares.argmax(axis=1)], strict=True))
    assert all(
        leader[f"DEF-finger{k}.{side[0]}"] == f"mixamorig:{side}finger{k}"
        for k in range(3)
        for side in ("Left", "Right")
    )


@pytest.mark.parametrize("bare", [(0,), (1,), (0, 1)], ids=["source", "target", "both"])
def test_a_t_pose_lowers_its_arms_whichever_side_has_no_rig(files, pair, bare):
    inputs = [
        Character(own.vertices, own.faces, own.fps, up_axis="y") if side in bare else own
        for side, own in enumerate(pair.rigged.sequences)
    ]
    frames = (
        Pair.of(*inputs, source=str(files[0]), source_clip="Walk")
        .animate(**TRANSFER)
        .delivered[0]
        .sequence.vertices
    )
    source, target = pair.rigged.sequences

    def slope(points, skin, *bones):
        upper, hand = (
            points[:, skin.weights[:, skin.names.index(bone)].nonzero()[0]].mean(axis=1) for bone in bones
        )
        return np.degrees(np.arcsin(unit(hand - upper)[:, 1]))

    wanted = slope(source.vertices, source.skin, "mixamorig:LeftArm", "mixamorig:LeftHand")
    assert wanted.max() < -30
    assert np.abs(slope(frames, target.skin, "DEF-upper_arm.L", "DEF-hand.L") - wanted).max() < 10


@pytest.mark.parametrize("layers", [1, 2])
def test_a_transfer_onto_a_bare_mesh_gives_that_very_mesh(layers):
    source, target = lanky(frames=6).sequence, stocky().sequence
    pair = Pair.of(source, target, parameterize={"layers": layers})
    morph, surface = pair.animate(**TRANSFER).delivered
    assert (
        morph.sequence.vertices.shape == (6, *target.vertices.shape[1:])
        and (surface.faces == target.faces).all()
    )
    tips = [(stocky().tips[name], lanky().tips[name]) for name in stocky().tips]
    homes = surface.on_source.interpolate(source.faces, source.vertices[0])
    assert max(lengths(homes[own] - source.vertices[0, other]) for own, other in tips) < 0.1


@pytest.mark.parametrize("seed", range(4))
def test_skinning_is_the_weighted_mean_of_the_bones_moves(seed):
    random = np.random.default_rng(seed)
    points, weights = (
        random.normal(size=(9, 3)),
        random.dirichlet(np.ones(3), 9) * (random.random((9, 3)) < 0.7),
    )
    turns, (starts, ends) = Rotation.random(3, random).as_matrix(), random.normal(size=(2, 3, 3))
    expected = np.einsum(
        "nb,nbi->ni", weights, np.einsum("bij,nbj->nbi", turns, points[:, None] - starts) + ends
    )
    np.testing.assert_allclose(
        skinned(points, sp.csr_matrix(weights), rigid_moves(turns, starts, ends)[None])[0],
        expected,
        atol=1e-12,
    )
