"""Draco, meshopt and VRM."""

import DracoPy
import meshopt
import numpy as np
import pytest

from tasks.export.glb_container import Glb
from tasks.load.gltf.packed import read_packed
from tasks.load.sequence import read_sequence
from tests.load.common import POLYGONS, PYRAMID, fans, refusal
from tests.load.gltf_builder import Gltf
from tests.load.test_gltf import FRAMES, close

FACES = np.array(fans(POLYGONS), np.uint32)
JOINTS, WEIGHTS = np.outer(np.arange(5) == 4, [1, 0, 0, 0]), np.tile([1, 0, 0, 0], (5, 1))


def rigged(gltf, primitive, extension):
    """The second bone lifts the apex."""
    bones = [gltf.add("nodes", children=[1]), gltf.add("nodes")]
    gltf.node(primitive, skin=gltf.add("skins", joints=bones))
    gltf.clip(1, "translation", FRAMES, np.outer(FRAMES, [0, 1, 0]))
    gltf.json |= {"extensionsUsed": [extension], "extensionsRequired": [extension]}
    return gltf


def with_draco(kept=None):
    gltf, more = Gltf(), {7: JOINTS.astype(np.uint8), 9: WEIGHTS.astype(np.float32)}
    data = DracoPy.encode(PYRAMID, FACES, quantization_bits=20, generic_attributes=more)
    (position,) = {own["unique_id"] for own in DracoPy.decode(data).attributes} - {7, 9}
    kinds = {"POSITION": (5126, "VEC3"), "JOINTS_0": (5121, "VEC4"), "WEIGHTS_0": (5126, "VEC4")}
    attributes = {
        name: gltf.add("accessors", componentType=code, type=kind, count=5)
        for name, (code, kind) in kinds.items()
    }
    packed = {
        "bufferView": gltf.view(data[:kept]),
        "attributes": dict(zip(kinds, (position, 7, 9), strict=True)),
    }
    name = "KHR_draco_mesh_compression"
    return rigged(gltf, {"attributes": attributes, "extensions": {name: packed}}, name)


def with_meshopt(kept=None):
    gltf, name = Gltf(), "EXT_meshopt_compression"

    def accessor(values, dtype, mode="ATTRIBUTES"):
        values, index = values.astype(dtype), gltf.accessor(values, dtype)
        data = meshopt.encode_gltf_buffer(values, mode)[:kept]
        gltf.view(data)
        packed = gltf.json["bufferViews"].pop() | {"count": len(values), "byteStride": values[0].nbytes}
        gltf.json["bufferViews"][-1] |= {"buffer": 1, "extensions": {name: packed | {"mode": mode}}}
        return index

    attributes = {
        "POSITION": accessor(PYRAMID, "float32"),
        "JOINTS_0": accessor(JOINTS, "uint8"),
        "WEIGHTS_0": accessor(WEIGHTS, "float32"),
    }
    return rigged(
        gltf, {"attributes": attributes, "indices": accessor(FACES.ravel(), "uint32", "TRIANGLES")}, name
    )


def centres(frames, faces):
    """Both encoders may renumber."""
    own = frames[:, faces].mean(axis=2)
    return own[:, np.argsort(own[0] @ [1, 10, 100])]


@pytest.mark.parametrize("build", [with_draco, with_meshopt])
def test_a_compressed_rig_plays_and_is_packed_as_a_plain_file(tmp_path, build):
    expected = PYRAMID + FRAMES[:, None, None] * np.outer(JOINTS[:, 0], [0, 1, 0])
    packed = read_packed(path := build().save(tmp_path / "a.glb"))
    assert "compression" not in packed.document
    Glb(packed).write(tmp_path / "plain.glb")
    for character in map(read_sequence, (path, tmp_path / "plain.glb")):
        close(centres(character.vertices, character.faces), centres(expected, FACES))
        assert len(character.skin.names) == 2


@pytest.mark.parametrize("build", [with_draco, with_meshopt])
def test_compressed_data_that_is_cut_short(tmp_path, build):
    assert "cut off or damaged" in refusal(build(kept=-12).save(tmp_path / "a.glb"))


@pytest.mark.parametrize(
    "extensions",
    [
        {"VRMC_vrm": {"humanoid": {"humanBones": {"hips": {"node": 0}, "head": {"node": 1}}}}},
        {"VRM": {"humanoid": {"humanBones": [{"bone": "hips", "node": 0}, {"bone": "head", "node": 1}]}}},
    ],
)
def test_a_vrm_names_its_bones_by_their_roles(tmp_path, extensions):
    gltf = with_meshopt()
    gltf.json["extensions"] = extensions
    gltf.json["extensionsRequired"] += extensions
    assert read_sequence(gltf.save(tmp_path / "a.vrm")).skin.names == ("hips", "head")
