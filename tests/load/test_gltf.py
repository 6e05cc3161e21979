import copy
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation

from tasks.geometry.colors import colors_at
from tasks.load.sequence import read_sequence, sequence_files
from tasks.model.surface import SurfacePoints
from tests.export.scenes import png
from tests.load.common import POLYGONS, PYRAMID, assert_sound_or_refused, fans, refusal, save
from tests.load.gltf_builder import TRIANGLE, Gltf

HIDDEN = {"KHR_node_visibility": {"visible": False}}
FRAMES = np.arange(25) / 24


@pytest.fixture
def gltf():
    return Gltf()


@pytest.fixture
def read(gltf, tmp_path):
    return lambda clip=None: read_sequence(gltf.save(tmp_path / "a.glb"), clip)


def close(actual, expected):
    np.testing.assert_allclose(actual, np.broadcast_to(expected, actual.shape), atol=1e-5)


@given(
    st.sampled_from(["int8", "uint8", "int16", "uint16", "float32"]),
    st.sampled_from(["uint8", "uint16", "uint32", None]),
    st.sampled_from([0, 4, 12]),
    st.booleans(),
    st.sampled_from(["a.glb", "a.gltf"]),
)
def test_every_storage_gives_the_same_triangles(scratch, dtype, index_type, padding, normalized, name):
    gltf, points, faces = Gltf(), PYRAMID * 100, np.array(fans(POLYGONS))
    normalized &= dtype != "float32"
    stored = gltf.accessor(
        points if index_type else points[faces.ravel()], dtype, padding, normalized=normalized
    )
    indices = {"indices": gltf.accessor(faces.ravel(), index_type)} if index_type else {}
    gltf.node(
        {"attributes": {"POSITION": stored}, **indices}, scale=[np.iinfo(dtype).max if normalized else 1] * 3
    )
    gltf.json["extensionsRequired"] = ["KHR_mesh_quantization"]
    sequence = read_sequence(gltf.save(scratch / name))
    assert sequence.vertices.shape == (1, 5, 3)
    np.testing.assert_allclose(sequence.vertices[0, sequence.faces], points[faces], rtol=1e-6)


def test_linear_rotation_turns_evenly_the_short_way(gltf, read):
    turn = Rotation.from_euler("z", 160, degrees=True)
    gltf.clip(gltf.node(), "rotation", [0, 1], [[0, 0, 0, 1], -turn.as_quat()])
    close(read().vertices, [(turn**t).apply(TRIANGLE) for t in FRAMES])


def test_steps_land_on_their_keys(gltf, read):
    gltf.clip(gltf.node(), "translation", 1 + np.arange(50) / 30, np.arange(50)[:, None] * [1, 0, 0], "STEP")
    sequence = read()
    assert sequence.fps == 30
    close(sequence.vertices[:, 1, 0], np.arange(50))


def test_a_channel_holds_between_steps_and_outside_its_keys(gltf, read):
    gltf.clip(gltf.node(), "translation", [0.25, 0.75], [[1, 0, 0], [2, 0, 0]], "STEP")
    gltf.channel(0, "scale", [0.25, 0.75], [[1, 1, 1], [1, 3, 1]])
    gltf.channel(gltf.node(), "translation", [0, 1], [[5, 0, 0], [6, 0, 0]])
    close(read().vertices[::6, 1, :2], [[1, 1], [1, 1], [1, 2], [2, 3], [2, 3]])


def test_cubic_splines(gltf, read):
    keys, (values, slopes) = [0, 0.75, 1], np.random.default_rng(0).normal(size=(2, 3, 3))
    incoming, outgoing = slopes.copy(), slopes.copy()
    incoming[0] = outgoing[-1] = 99  # never used
    gltf.clip(
        gltf.node(),
        "translation",
        keys,
        np.stack([incoming, values, outgoing], 1).reshape(-1, 3),
        "CUBICSPLINE",
    )
    close(read().vertices, TRIANGLE + CubicHermiteSpline(keys, values, slopes)(FRAMES)[:, None])


@pytest.mark.parametrize(
    ("keys", "fps"),
    [
        (np.array([0, 4, 8, 12, 13, 14, 16, 20, 24]) / 24, 24),
        (np.array([0, 7, 30]) / 30, 30),
        (np.array([0, 2, 4, 6, 7, 8, 10, 12, 14]) / 60, 60),
        ([0, 0.5, 1], 24),
        ([0, 0.35, 1], 60),
        (np.arange(13) / 12, 12),  # baked
        (np.arange(30) / 2, 2),
    ],
)
def test_every_key_is_a_frame_and_only_baked_keys_are_all_the_frames(gltf, read, keys, fps):
    heights = np.arange(len(keys)) % 2
    gltf.clip(gltf.node(), "translation", keys, np.outer(heights, [0, 1, 0]))
    sequence = read()
    assert sequence.fps == fps
    close(sequence.vertices[:, 0, 1], np.interp(np.arange(round(keys[-1] * fps) + 1) / fps, keys, heights))


@pytest.mark.parametrize("idler", ["camera", "hidden mesh", "joint without weights", "channel that holds"])
def test_only_keys_that_move_the_character_set_the_length(gltf, read, idler):
    attributes = {
        "JOINTS_0": gltf.accessor(np.zeros((3, 4)), "uint8"),
        "WEIGHTS_0": gltf.accessor([[1, 0, 0, 0]] * 3),
    }
    bone, spare = gltf.add("nodes"), gltf.add("nodes")
    gltf.node(gltf.primitive(attributes=attributes), skin=gltf.add("skins", joints=[bone, spare]))
    gltf.clip(bone, "translation", FRAMES, np.outer(FRAMES, [0, 1, 0]))
    nodes = {"camera": gltf.add("nodes"), "hidden mesh": gltf.node(extensions=HIDDEN)}
    sizes = np.ones(601) + np.arange(601) * (idler != "channel that holds")
    node = bone if idler == "channel that holds" else nodes.get(idler, spare)
    gltf.channel(node, "scale", np.arange(601) / 60, np.outer(sizes, [1, 1, 1]))
    close(read().vertices, TRIANGLE + np.outer(FRAMES, [0, 1, 0])[:, None])


def test_what_shows_during_the_clip_is_read(gltf, read):
    gltf.node()
    gltf.add("nodes", children=[2], extensions=HIDDEN)
    gltf.node(name="Spare", translation=[5, 0, 0])
    late = gltf.node(translation=[9, 0, 0], extensions=HIDDEN)
    gltf.clip(late, "pointer", [0, 0.5, 1], [0, 1, 1], "STEP")
    pointer = {"pointer": f"/nodes/{late}/extensions/KHR_node_visibility/visible"}
    target = {"path": "pointer", "extensions": {"KHR_animation_pointer": pointer}}
    gltf.json["animations"][0]["channels"][0]["target"] = target
    sequence = read()
    close(sequence.vertices[12:], np.vstack([TRIANGLE, TRIANGLE + np.array([9, 0, 0])]))
    close(np.ptp(sequence.vertices[:12, 3:], axis=1), 0)
    assert "Hidden, and left out: Spare." in sequence.notes


@pytest.mark.parametrize("keyed", [1, 150])
def test_a_deep_tree_does_not_hold_every_matrix_of_every_frame(gltf, read, monkeypatch, keyed):
    monkeypatch.setattr("tasks.load.gltf.scene.MOST_MATRICES", 50_000)
    for depth in range(150):
        gltf.add("nodes", children=[depth + 1])
    gltf.node()
    times = np.array([0, 0.02, 0.04, 60])
    gltf.add("animations", samplers=[], channels=[])
    for node in range(keyed):
        gltf.channel(node, "translation", times, np.outer(times, [1 / 60 / keyed, 0, 0]))
    tracemalloc.start()
    sequence, peak = read(), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    close(sequence.vertices[:, 1, 0], np.linspace(0, 1, 3001))
    assert peak < 150 * 3001 * 128 / 3


def test_a_buffer_may_be_a_link_to_another_folder(gltf, tmp_path):
    gltf.node()
    path = gltf.save(tmp_path / "model" / "a.gltf", uri="a.bin")
    (tmp_path / "model" / "a.bin").symlink_to(save(tmp_path / "store" / "1234", gltf.data))
    close(read_sequence(path).vertices, TRIANGLE)


def test_parents_matrices_mirrors_and_the_default_scene(gltf, read):
    child = gltf.node(
        scale=[-2, 1, 1], rotation=Rotation.from_euler("z", 90, degrees=True).as_quat().tolist()
    )
    parent = gltf.add("nodes", children=[child], matrix=[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1])
    gltf.add("scenes", nodes=[gltf.node()])
    gltf.json["scene"] = gltf.add("scenes", nodes=[parent])
    sequence = read()
    close(sequence.vertices, [[5, -2, 0], [4, 0, 0], [5, 0, 1]])
    assert sequence.faces.tolist() == [[0, 2, 1]]


def skinned_with_a_sparse_target(gltf):
    """Vertex 0 follows joint 0, vertex 1 joint 1, and vertex 2 both, through a second set of joints."""
    sparse = {
        "count": 1,
        "indices": {"bufferView": gltf.view(b"\1"), "componentType": 5121},
        "values": {"bufferView": gltf.view(np.float32([0, 1, 0]).tobytes())},
    }
    target = gltf.add("accessors", componentType=5126, count=3, type="VEC3", sparse=sparse)
    attributes = {}
    for k, weights in enumerate([[255, 0, 100], [0, 255, 100]]):
        attributes[f"JOINTS_{k}"] = gltf.accessor(np.full((3, 4), k), "uint8")
        attributes[f"WEIGHTS_{k}"] = gltf.accessor(np.outer(weights, [1, 0, 0, 0]), "uint8", normalized=True)
    joints = [gltf.add("nodes", children=[1]), gltf.add("nodes", translation=[0, 1, 0])]
    binds = np.stack([np.eye(4)] * 2)
    binds[1, 3, 1] = -1
    skin = gltf.add("skins", joints=joints, inverseBindMatrices=gltf.accessor(binds))
    node = gltf.node(
        gltf.primitive(attributes=attributes, targets=[{"POSITION": target}]),
        skin=skin,
        translation=[9, 9, 9],
    )
    gltf.clip(joints[1], "scale", [0, 1], [[1, 1, 1], [3, 3, 3]])
    gltf.channel(node, "weights", [0, 1], [0, 0.5])


def test_morph_targets_come_before_the_skin_which_ignores_its_node(gltf, read):
    skinned_with_a_sparse_target(gltf)
    close(read().vertices[[0, -1]], [TRIANGLE, [[1, 0, 0], [0, 2.5, 0], [0, -1, 2]]])


def test_each_mesh_has_its_own_skin(gltf, read):
    attributes = {
        "JOINTS_0": gltf.accessor(np.zeros((3, 4)), "uint16"),
        "WEIGHTS_0": gltf.accessor([[1, 0, 0, 0]] * 3),
    }
    for shift in (2, 4):
        skin = gltf.add("skins", joints=[gltf.add("nodes", translation=[shift] * 3)])
        gltf.node(gltf.primitive(attributes=attributes), skin=skin)
    close(read().vertices[0], np.vstack([TRIANGLE + 2, TRIANGLE + 4]))


def test_only_vertices_that_always_coincide_are_welded(gltf, read):
    gltf.node(gltf.primitive(), gltf.primitive([[0, 0, 1 + 1e-7], [0, 1, 0], [2, 1, 1]]))
    gltf.clip(gltf.node(), "translation", [0, 1, 2], [[0, 0, 0], [0, 1e-3, 0], [0, 0, 0]])
    assert read().faces.tolist() == [[0, 1, 2], [2, 1, 3], [4, 5, 6]]


@pytest.mark.parametrize(("mode", "faces"), [(5, [[0, 1, 2], [1, 3, 2]]), (6, [[1, 2, 0], [2, 3, 0]])])
def test_strips_and_fans(gltf, read, mode, faces):
    gltf.node(gltf.primitive(PYRAMID[:4], mode=mode))
    assert read().faces.tolist() == faces


def test_clips_by_full_name_or_unique_ending(gltf, read, tmp_path):
    node = gltf.node()
    for shift, name in enumerate(["Rig|Walk", "Rig|Run", "Old|Run", None]):
        gltf.clip(node, "translation", [0], [[shift, 0, 0]], name=name)
    assert [read(clip).vertices[0, 1, 0] for clip in ("Walk", "Rig|Walk", "Old|Run", "animation_3")] == [
        0,
        0,
        2,
        3,
    ]
    for clip in (None, "Run", "Trot"):
        assert "Walk, Rig|Run, Old|Run, animation_3" in refusal(tmp_path / "a.glb", clip)


def test_colour_is_material_times_texture_times_vertex_colour(gltf, read):
    image = gltf.add(
        "images", bufferView=gltf.view(png([[[255, 255, 0]], [[0, 255, 255]]])), mimeType="image/png"
    )
    texture = {
        "index": gltf.add("textures", source=image),
        "extensions": {"KHR_texture_transform": {"offset": [0, 0.5]}},
    }
    material = gltf.add(
        "materials", pbrMetallicRoughness={"baseColorFactor": [1, 0.5, 1, 1], "baseColorTexture": texture}
    )
    attributes = {
        "TEXCOORD_0": gltf.accessor([[0.5, 0.25]] * 3),
        "COLOR_0": gltf.accessor([[1, 1, 0.25, 1]] * 3),
    }
    gltf.node(gltf.primitive(attributes=attributes, material=material), gltf.primitive(TRIANGLE + 1))
    close(
        colors_at(read().appearance, SurfacePoints(np.arange(2), np.eye(3)[:2])), [[0, 0.5, 0.25], [1, 1, 1]]
    )


def test_a_buffer_beside_the_file(gltf, tmp_path):
    gltf.node()
    path = gltf.save(tmp_path / "a.gltf", uri="parts/my%20data.bin")
    assert "is missing" in refusal(path)
    data = save(tmp_path / "parts" / "my data.bin", gltf.data)
    close(read_sequence(path).vertices, TRIANGLE)
    assert sequence_files(path) == [path, data]


@pytest.mark.parametrize("uri", ["../a.bin", "%2e%2e/a.bin", "..\\a.bin", "{}", "file://{}", "http://{}"])
@pytest.mark.parametrize("as_image", [False, True])
def test_nothing_is_read_from_outside_the_folder(gltf, tmp_path, uri, as_image):
    gltf.node()
    outside = save(tmp_path / "a.bin", gltf.data)
    uri = uri.format(outside)
    if as_image:
        gltf.add("images", uri=uri)
    assert "outside its folder" in refusal(
        gltf.save(tmp_path / "model" / "a.gltf", None if as_image else uri)
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda g: g.json.update(extensionsRequired=["KHR_texture_basisu"]), "Basis Universal"),
        (lambda g: g.json["nodes"][0].update(extensions=HIDDEN), "all of its meshes are hidden"),
        (lambda g: g.json["accessors"][0].update(count=3 * 10**11), "claims 300,000,000,000"),
        (lambda g: g.json["nodes"][0].update(children=[0]), "its own ancestor"),
        (lambda g: g.json["meshes"][0]["primitives"][0].update(mode=0), "point cloud"),
        (lambda g: g.node(g.primitive(indices=g.accessor([0, 1, 3], "uint8"))), "out of range"),
        (lambda g: g.node(g.primitive(TRIANGLE * np.nan)), "NaN"),
        (lambda g: g.clip(0, "scale", [0, 0.001, 0.002, 1e6], np.eye(4, 3)), "frames is past the limit"),
    ],
)
def test_bad_files_are_refused(gltf, tmp_path, change, cause):
    gltf.node()
    change(gltf)
    assert cause in refusal(gltf.save(tmp_path / "a.glb"))


def places(value):
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(child, dict | list):
            yield from places(child)


@pytest.mark.parametrize("wrong", [None, -1, 0, 10**12, 0.5, "x", [], {}])
def test_no_wrong_field_gives_a_traceback(gltf, tmp_path, wrong):
    skinned_with_a_sparse_target(gltf)
    for holder, key in list(places(gltf.json)):
        right, holder[key] = holder[key], copy.copy(wrong)
        assert_sound_or_refused(gltf.save(tmp_path / "a.glb"))
        holder[key] = right


@pytest.mark.parametrize(
    ("name", "clip", "shape"), [("fox.glb", "Walk", (18, 290, 3)), ("cesium_man.glb", None, (49, 2338, 3))]
)
def test_real_characters(shared_data, name, clip, shape):
    sequence = read_sequence(shared_data / "files" / name, clip)
    assert (sequence.vertices.shape, sequence.fps) == (shape, 24)
    assert sequence.appearance.materials[0].texture
