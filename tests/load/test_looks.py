"""Materials and shading, as each format states them."""

import numpy as np
import pytest

from tasks.export.clip import Clip
from tasks.export.shading import Normals
from tasks.geometry.colors import pixels_of
from tasks.geometry.mesh import area_normals, unit
from tasks.load.parts import without_parts
from tasks.load.sequence import read_sequence, sequence_files
from tasks.model.appearance import AlphaMode, Wrap
from tasks.runtime.codec import decode, encode
from tests.export.scenes import png
from tests.load.common import save
from tests.load.gltf_builder import TRIANGLE, Gltf
from tests.load.rich_gltf import NEAREST, images, rich_gltf
from tests.load.test_usd import mesh, stage

# Two triangles of equal area that meet at a right angle, and face +z and +y.
FOLD = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
USD_FOLD = """int[] faceVertexCounts = [3, 3]
int[] faceVertexIndices = [0, 1, 2, 0, 3, 1]
point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
"""
HARD, SOFT, AUTHORED = [[0, 0, 1], [0, 1, 0]], [[0, 0.5**0.5, 0.5**0.5]] * 2, [[0.6, 0, 0.8]] * 2


def corner_normals(sequence, frame=0):
    normals = Normals(Clip(sequence).layers[0], sequence.vertices)
    return normals.at(frame)[normals.groups]


def test_a_gltf_material_is_read_whole_and_can_be_cached(tmp_path):
    look = read_sequence(rich_gltf(tmp_path / "a.glb", beyond_usd=True)).appearance
    look = decode(encode(look, lambda array: array), lambda array: array)
    (own,) = look.materials
    assert (own.name, own.color, own.alpha, own.double_sided) == ("Löwe fur", (1, 0.5, 0.75), 0.875, False)
    assert (own.alpha_mode, own.alpha_cutoff, own.metallic, own.roughness) == (
        AlphaMode.mask,
        0.25,
        0.5,
        0.75,
    )
    coat = own.extensions["KHR_materials_clearcoat"]["clearcoatTexture"]
    maps = own.texture, own.metallic_roughness_map, own.normal_map, own.occlusion_map, own.emissive_map, coat
    assert [texture.image.tobytes() for texture in maps] == images()
    assert [texture.uv_set for texture in maps] == [1, 0, 0, 1, 0, 0]
    assert [texture.strength for texture in maps] == [1, 1, 0.5, 0.25, 1, 1]
    assert (own.texture.mag_filter, own.texture.wrap_u) == (NEAREST, Wrap.mirror)
    assert (look.alphas == 0.75).all()
    # KHR_texture_transform's own formula, which has v pointing down.
    u, v = 2 * look.uv_sets[1][..., 0], 3 * (1 - look.uv_sets[1][..., 1])
    placed = 0.25 + np.cos(0.5) * u + np.sin(0.5) * v, 1 - (0.125 - np.sin(0.5) * u + np.cos(0.5) * v)
    np.testing.assert_allclose(look.uvs, np.stack(placed, axis=2), atol=1e-5)


def test_gltf_with_no_material_or_normals_is_flat_and_has_no_look_of_its_own(tmp_path):
    (gltf := Gltf()).node(gltf.primitive(np.r_[TRIANGLE, TRIANGLE[[1, 0]], [[0, 0, -1]]]))
    sequence = read_sequence(gltf.save(tmp_path / "a.glb"))
    assert sequence.appearance.materials[0].metallic == 1 and not sequence.appearance.has_color
    flat = unit(area_normals(sequence.vertices[0], sequence.faces))
    np.testing.assert_allclose(corner_normals(sequence) - flat[:, None], 0, atol=1e-6)


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 1, 1), (-1, 1, 3)])
def test_gltf_normals_follow_their_node(tmp_path, scale):
    gltf = Gltf()
    node = gltf.node(gltf.primitive(attributes={"NORMAL": gltf.accessor([[0.6, 0, 0.8]] * 3)}), scale=scale)
    gltf.clip(node, "rotation", [0, 0.1], [[0, 0, 0, 1], [0, 0, 0.5**0.5, 0.5**0.5]])
    sequence, (x, y, z) = read_sequence(gltf.save(tmp_path / "a.glb")), unit(np.divide([0.6, 0, 0.8], scale))
    np.testing.assert_allclose(corner_normals(sequence, 0)[0], [[x, y, z]] * 3, atol=1e-5)
    np.testing.assert_allclose(corner_normals(sequence, 1)[0], [[-y, x, z]] * 3, atol=1e-5)


def test_a_part_that_is_left_out_takes_its_normals_along(tmp_path):
    gltf = Gltf()
    for k, name in enumerate("ab"):
        gltf.node(gltf.primitive(TRIANGLE + k, {"NORMAL": gltf.accessor(np.eye(3)[[k] * 3])}), name=name)
    rest = without_parts(read_sequence(gltf.save(tmp_path / "a.glb")), ["a"], "exclude")
    np.testing.assert_allclose(corner_normals(rest), [[[0, 1, 0]] * 3], atol=1e-6)


@pytest.mark.parametrize(
    ("faces", "expected"),
    [
        ("f 1 2 3\nf 1 4 2\n", SOFT),
        ("s 1\nf 1 2 3\nf 1 4 2\n", SOFT),
        ("s off\nf 1 2 3\nf 1 4 2\n", HARD),
        ("s 1\nf 1 2 3\ns 2\nf 1 4 2\n", HARD),
        ("vn 3 0 4\ns off\nf 1//1 2//1 3//1\nf 1//-1 4//1 2//1\n", AUTHORED),
    ],
)
def test_obj_shading(tmp_path, faces, expected):
    normals = corner_normals(read_sequence(save(tmp_path / "a.obj", FOLD + faces)))
    np.testing.assert_allclose(normals[:, 0], expected, atol=1e-6)


@pytest.mark.parametrize("normal", ["vn 0 0 1", "vn -1.#IND -1.#IND -1.#IND\nvn 0 0 1"])
def test_broken_obj_normals_are_only_a_note(tmp_path, normal):
    sequence = read_sequence(save(tmp_path / "a.obj", f"{FOLD}{normal}\nf 1//1 2//2 3//1\nf 1 4 2\n"))
    assert "all normals are left out" in sequence.notes[0] and sequence.appearance is None


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("", SOFT),
        ('uniform token subdivisionScheme = "none"', HARD),
        ('normal3f[] normals = [(0, 0, 1), (0, 1, 0)] (interpolation = "uniform")', HARD),
        ('normal3f[] primvars:normals = [(3, 0, 4)] (interpolation = "constant")', AUTHORED),
    ],
)
def test_usd_shading(tmp_path, more, expected):
    normals = corner_normals(read_sequence(stage(tmp_path, mesh(USD_FOLD + more))))
    np.testing.assert_allclose(normals[:, 0], expected, atol=1e-6)


def test_separate_mtl_maps_are_packed_as_gltf_has_them(tmp_path):
    maps = {"map_Kd": [[[9, 8, 7]]], "map_d": [[50, 60]], "map_Pr": [[100]], "map_Pm": [[200]], "bump": [[1]]}
    files = [save(tmp_path / f"{keyword}.png", png(pixels)) for keyword, pixels in maps.items()]
    lines = "".join(f"{keyword} -s 2 3 1 -clamp on {keyword}.png\n" for keyword in maps)
    save(tmp_path / "a.mtl", f"newmtl old fur\nKe 1 0.5 0\n{lines}newmtl glass\nNs 250\nTr 0.75\n")
    path = save(tmp_path / "a.obj", f"mtllib a.mtl\n{FOLD}usemtl old fur\nf 1 2 3\nusemtl glass\nf 1 4 2\n")
    sequence = read_sequence(path)
    glass, fur = sequence.appearance.materials
    assert (glass.name, glass.roughness, glass.alpha, glass.alpha_mode) == (
        "glass",
        0.5,
        0.25,
        AlphaMode.blend,
    )
    assert (fur.name, fur.emissive, fur.roughness, fur.metallic) == ("old fur", (1, 0.5, 0), 1, 1)
    assert pixels_of(fur.texture).tolist() == [[[9, 8, 7, 50], [9, 8, 7, 60]]]
    assert pixels_of(fur.metallic_roughness_map)[0, 0, 1:3].tolist() == [100, 200]
    assert (fur.texture.transform.scale, fur.texture.wrap_u) == ((2, 3), Wrap.clamp)
    assert fur.normal_map is None and "height map" in sequence.notes[0]
    assert set(files) < set(sequence_files(path))
