"""Converting a file keeps its look."""

from dataclasses import replace

import numpy as np
import pytest

from tasks.export.clip import Clip
from tasks.export.formats import write_clip
from tasks.load.gltf.document import Document
from tasks.load.sequence import read_sequence
from tasks.model.appearance import Material
from tests.export.scenes import BLUE, RED, faceted, painted, torus
from tests.export.test_formats import centre_colors, round_trip
from tests.load.gltf_builder import Gltf
from tests.load.rich_gltf import TRANSFORM, rich_gltf
from tests.load.test_looks import corner_normals

MAPS = "texture", "metallic_roughness_map", "normal_map", "occlusion_map", "emissive_map"


@pytest.mark.parametrize("kind", ["glb", "usd"])
def test_every_map_and_uv_set_survives(tmp_path, kind):
    original = read_sequence(rich_gltf(tmp_path / "a.glb"))
    look, copy = original.appearance, round_trip(tmp_path / f"copy.{kind}", original).appearance
    np.testing.assert_allclose([copy.uvs, *copy.uv_sets], [look.uvs, *look.uv_sets], atol=1e-5)
    (before,), (after,) = look.materials, copy.materials
    assert after.name.endswith("fur")
    assert after.alpha_cutoff / after.alpha == pytest.approx(before.alpha_cutoff / before.alpha)
    for name in ("color", "alpha_mode", "metallic", "roughness", "double_sided"):
        assert getattr(after, name) == getattr(before, name)
    glow = after.extensions.get("KHR_materials_emissive_strength", {}).get("emissiveStrength", 1)
    assert np.multiply(after.emissive, glow).tolist() == [0.25, 0, 0.125]
    for one, other in ((getattr(before, name), getattr(after, name)) for name in MAPS):
        assert np.array_equal(one.image, other.image)
        assert (one.uv_set, one.strength, one.wrap_u) == (other.uv_set, other.strength, other.wrap_u)


def test_glb_keeps_extensions_filters_and_vertex_alpha(tmp_path):
    original = read_sequence(rich_gltf(tmp_path / "a.glb", beyond_usd=True))
    look = round_trip(tmp_path / "copy.glb", original).appearance
    before, after = (Document(tmp_path / name).json for name in ("a.glb", "copy.glb"))
    assert set(after["extensionsUsed"]) == set(before["extensionsUsed"]) and "extensionsRequired" not in after
    assert after["samplers"] == before["samplers"] and (look.alphas == 0.75).all()
    assert [image["name"] for image in after["images"]] == [image["name"] for image in before["images"]]
    base = after["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]
    assert base["extensions"]["KHR_texture_transform"]["offset"] == pytest.approx(TRANSFORM["offset"])


def test_usd_says_what_it_cannot_hold(tmp_path):
    tinted = read_sequence(rich_gltf(tmp_path / "a.glb", beyond_usd=True))
    assert (
        "without its nearest filter, clearcoatTexture, vertex colours"
        in write_clip(tmp_path / "a.usd", Clip(tinted))[0]
    )


def test_usd_leaves_out_triangles_that_are_lines(tmp_path):
    original = painted(torus(), Material(RED), Material(BLUE))
    faces = original.faces.copy()
    faces[0, 1] = faces[0, 0]
    copy = round_trip(tmp_path / "a.usd", replace(original, faces=faces))
    np.testing.assert_array_equal(copy.faces, faces[1:])
    np.testing.assert_array_equal(centre_colors(copy), centre_colors(original)[1:])


def test_obj_says_which_maps_it_cannot_place(tmp_path):
    notes = write_clip(tmp_path / "a.obj", Clip(read_sequence(rich_gltf(tmp_path / "a.glb"))))
    assert len(notes) == 1 and "map_Pr, map_Pm, map_Ke, map_Bump" in notes[0]


def test_a_glb_with_no_material_or_normals_gains_none(tmp_path):
    (gltf := Gltf()).node()
    round_trip(tmp_path / "copy.glb", read_sequence(gltf.save(tmp_path / "a.glb")))
    (primitive,) = Document(tmp_path / "copy.glb").item("meshes", 0)["primitives"]
    assert "material" not in primitive and list(primitive["attributes"]) == ["POSITION"]


@pytest.mark.parametrize("kind", ["glb", "usd", "obj"])
def test_hard_edges_and_namesakes_survive(tmp_path, kind):
    original = faceted(painted(torus(), Material(RED, name="a"), Material(BLUE, name="a", metallic=0.5)))
    copy = round_trip(tmp_path / f"a.{kind}", original)
    np.testing.assert_allclose(corner_normals(copy, 3), corner_normals(original, 3), atol=0.01)
    used = [copy.appearance.materials[k] for k in copy.appearance.face_material[[0, -1]]]
    assert [(own.name[0], own.color, own.metallic) for own in used] == [("a", RED, 0), ("a", BLUE, 0.5)]
