"""skinned.glb, as the glTF reader plays it."""

import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.skinned import gaps, measure
from flows.skinned import skin_result
from tasks.export.settings import Colors
from tasks.geometry.mesh import lengths
from tasks.load.gltf.document import Document
from tasks.load.sequence import read_sequence
from tasks.model.errors import MeshmorphError
from tasks.model.skinned import MOST_GAP
from tasks.skinning.weights import four_largest
from tests.blend.staging import TRANSFER, Pair, framed
from tests.blend.test_retarget import rewritten
from tests.creatures.puppets import person, write_puppet


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """A walker with a second clip, and a short-legged one with no rig."""
    source, target = (tmp_path_factory.mktemp("skinned") / "puppet.glb" for _ in range(2))
    write_puppet(source, person())
    write_puppet(target, person(legs=0.6, head=1.4))
    rewritten(
        source,
        lambda file: file.update(
            animations=[file["animations"][0] | {"name": name} for name in ("Walk", "Again")]
        ),
    )
    inputs = read_sequence(source, "Walk"), replace(read_sequence(target), skin=None)
    return Pair.of(
        *inputs,
        source=str(source),
        target=str(target),
        source_clip="Walk",
        source_clips=["Again"],
        parameterize={"layers": 2},
    )


@pytest.fixture(scope="module")
def morph(pair, tmp_path_factory):
    path = tmp_path_factory.mktemp("morph") / "skinned.glb"
    return path, measure(pair, path, frames=30)


def test_a_morph_follows_the_baked_frames_and_says_how_closely(morph):
    path, figures = morph
    assert figures["gap"] < MOST_GAP and figures["gap"] < 1.1 * figures["reported"]
    assert len(Document(path).all("skins")) == 1
    assert [clip["name"] for clip in Document(path).all("animations")] == [
        "morph",
        "change",
        "source",
        "target",
        "Again",
    ]


def test_one_weight_turns_a_further_clip_into_either_body(pair, morph, tmp_path):
    assert max(gaps(read_sequence(morph[0], "Again"), pair.rigged.sequences[0], 5)) < 2
    path = tmp_path / "changed.glb"
    path.write_bytes(morph[0].read_bytes())
    document = Document(path)
    change = document.item("animations", 1)

    def at_the_end_of_the_change(file):
        for channel in change["channels"]:
            values = document.array(change["samplers"][channel["sampler"]]["output"])
            last = values.reshape(len(document.array(change["samplers"][0]["input"])), -1)[-1]
            file["nodes"][channel["target"]["node"]][channel["target"]["path"]] = last.tolist()

    rewritten(path, at_the_end_of_the_change)
    target, placement = pair.rigged.sequences[1], pair.animate(frames=2).motion.target_placement
    placed = framed(target, target.vertices @ placement[:3, :3].T + placement[:3, 3])
    assert max(gaps(read_sequence(path, "target"), placed, 5)) < 2
    driven = {json.dumps(channel["target"]) for channel in change["channels"]}
    assert not driven & {json.dumps(own["target"]) for own in document.item("animations", 4)["channels"]}


def test_an_unrigged_target_gets_named_bones_and_every_clip(pair, tmp_path):
    path = tmp_path / "skinned.glb"
    assert measure(pair, path, **TRANSFER)["gap"] < MOST_GAP
    played, again = read_sequence(path, "transfer"), read_sequence(path, "Again")
    assert len(played.faces) == len(pair.rigged.sequences[1].faces)
    assert {"root", "left-leg-1", "right-arm-1"} <= set(played.skin.names)
    assert np.diff(played.skin.weights.indptr).max() <= 4 and "weights" not in Document(path).item(
        "meshes", 0
    )
    assert lengths(again.vertices - played.vertices).mean() < 0.03 * np.ptp(played.vertices[0])


def test_further_clips_of_a_source_without_bones_are_refused(pair):
    bare = replace(pair.rigged, sequences=tuple(replace(own, skin=None) for own in pair.rigged.sequences))
    with pytest.raises(MeshmorphError, match="source_clips"):
        skin_result(pair.dataset, Colors.fade, bare, pair.animate(frames=2, shape=0))


def test_weights_do_not_jump_where_a_fifth_bone_takes_over():
    one, other = four_largest(
        np.array([[0.4, 0.2, 0.2, 0.1001, 0.0999], [0.4, 0.2, 0.2, 0.0999, 0.1001]])
    ).toarray()
    np.testing.assert_allclose(one, other, atol=1e-3)
