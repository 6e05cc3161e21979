"""A result of two layers: each has its own look and shading, and only those that are shown are seen."""

from dataclasses import replace

import numpy as np
import pytest
from pxr import Usd, UsdGeom, UsdShade

from flows.compose import defaults
from tasks.export.glb_base import base_shape
from tasks.export.outputs import write_outputs
from tasks.export.settings import Colors, Format, OutputSettings
from tasks.export.shading import Normals
from tasks.geometry.mesh import area_normals, face_areas, unit, vertex_normals
from tasks.load.gltf.document import Document
from tasks.load.sequence import read_sequence
from tasks.model.appearance import Material, Shading
from tasks.model.surface import SurfaceMap, SurfacePoints
from tests.export.scenes import (
    BLUE,
    RED,
    dressed,
    faceted,
    layered,
    morph_between,
    painted,
    shaded,
    textured,
    torus,
)
from tests.export.test_formats import centre_colors
from tests.export.test_glb import played
from tests.load.test_looks import corner_normals


def write(folder, kind, scene, **settings):
    return write_outputs(folder, defaults(OutputSettings, formats=[Format[kind]], **settings), *scene).paths[
        1
    ]


def authored(sequence):
    """Normals that lean toward +x, with a hard edge round the first half of the triangles."""
    points, faces = sequence.vertices[0], sequence.faces
    groups = np.repeat(np.arange(len(faces)) < len(faces) // 2, 3).reshape(-1, 3)
    normals = unit(vertex_normals(points, faces)[faces] + (0.2 + 0.2 * groups[..., None]) * [1, 0, 0])
    return shaded(sequence, Shading(groups.astype(int), normals, points[faces]))


def layer_normals(clip, side, frame):
    normals = Normals(clip.layers[side], clip.sequence.vertices)
    return normals.at(frame)[normals.groups]


@pytest.mark.parametrize("kind", ["glb", "obj", "ply", "pc2", "mdd"])
def test_each_end_shows_its_input_alone(tmp_path, kind):
    _, _, *inputs = scene = layered()
    result = read_sequence(write(tmp_path, kind, scene))
    assert len(result.vertices) == 9
    for frame, own in zip((0, -1), inputs, strict=True):
        areas, true_areas = (face_areas(mesh.vertices[frame], mesh.faces) for mesh in (result, own))
        assert areas.sum() == pytest.approx(true_areas.sum(), rel=1e-5)
        mean = np.average(centre_colors(result), axis=0, weights=areas)
        np.testing.assert_allclose(
            mean, np.average(centre_colors(own), axis=0, weights=true_areas), atol=0.03
        )
    assert face_areas(result.vertices[4], result.faces).sum() == pytest.approx(
        face_areas(scene[0].sequence.vertices[4], scene[1].faces).sum(), rel=1e-5
    )


def test_usd_hides_a_layer_and_names_its_materials(tmp_path):
    morph, *_ = scene = layered()
    stage = Usd.Stage.Open(str(write(tmp_path, "usd", scene)))
    for shown, name in zip(morph.shown.T, ("source", "target"), strict=True):
        mesh = UsdGeom.Mesh(stage.GetPrimAtPath(f"/morph/{name}"))
        assert [mesh.ComputeVisibility(frame) != "invisible" for frame in range(9)] == shown.tolist()
        assert [mesh.ComputeLocalToWorldTransform(frame)[0][0] for frame in range(9)] == shown.tolist()
        assert len(mesh.GetPointsAttr().GetTimeSamples()) == shown.sum() + 1
    assert UsdShade.MaterialBindingAPI(mesh).ComputeBoundMaterial()[0].GetPath().name == "fur"
    assert "/morph/target is hidden at first" in read_sequence(tmp_path / "morph.usd").notes[0]


def test_glb_stores_only_what_is_shown(tmp_path):
    morph, *rest = layered()
    document = Document(write(tmp_path, "glb", (morph, *rest)))
    source, target = document.all("meshes")
    assert target["extras"]["targetNames"] == [f"frame_{frame:04d}" for frame in range(1, 9)]
    assert document.item("nodes", 1)["scale"] == [0, 0, 0] and "extensionsUsed" not in document.json
    # The copies along the borders of patches are one vertex again: 13 x 13 with the seams, and 288 centres.
    assert len(document.array(source["primitives"][0]["attributes"]["POSITION"])) == 169 + 288
    only_target = replace(morph, shown=np.tile([False, True], (9, 1)))
    assert [own["name"] for own in Document(write(tmp_path, "glb", (only_target, *rest))).all("meshes")] == [
        "target"
    ]


def test_glb_plays_the_normals_of_each_frame(tmp_path):
    _, _, source, _ = scene = layered()
    points, normals = (played(write(tmp_path, "glb", scene), name)[0] for name in ("POSITION", "NORMAL"))
    at_vertex = np.linalg.norm(points - source.vertices[0][:, None], axis=2).argmin(axis=1)
    np.testing.assert_allclose(
        normals[at_vertex], vertex_normals(source.vertices[0], source.faces), atol=1e-5
    )


@pytest.mark.parametrize("style", [lambda sequence: sequence, faceted, authored])
def test_at_its_own_end_a_layer_is_shaded_as_its_input(style):
    _, surface_map, *inputs = scene = layered(style(torus(9)), style(torus(9, around=6)))
    for side, frame in enumerate((0, 8)):
        _, parent, bary = surface_map.subdivision(side, inputs[side].faces)
        expected = unit(bary @ corner_normals(inputs[side], frame)[parent])
        np.testing.assert_allclose(layer_normals(dressed(*scene), side, frame), expected, atol=1e-4)


@pytest.mark.parametrize("style", [faceted, authored])
def test_two_clips_of_one_mesh_keep_its_shading_in_one_layer(style):
    mesh = style(torus())
    normals = layer_normals(dressed(*morph_between(mesh, mesh)), 0, 4)
    np.testing.assert_allclose(normals[:, 0], corner_normals(mesh, 4).reshape(-1, 3), atol=1e-4)


def test_a_loose_part_of_the_target_is_smooth_beside_authored_normals():
    morph, plain, source, target = morph_between(authored(torus()), torus(around=4))
    count, frames = len(plain.on_source), np.hstack([morph.sequence.vertices, target.vertices])
    on_source = SurfacePoints.joined(plain.on_source, plain.on_source[np.zeros(16, int)])
    faces, parents = np.r_[plain.faces, count + target.faces], np.r_[plain.source_parent, [-1] * 32]
    surface_map = SurfaceMap(faces, on_source, on_source, parents, np.r_[plain.target_parent, :32])
    morph = replace(morph, sequence=replace(morph.sequence, vertices=frames, faces=faces))
    normals = layer_normals(dressed(morph, surface_map, source, target), 0, 4)
    np.testing.assert_allclose(normals[-32:], corner_normals(target, 4), atol=1e-5)


def test_in_the_others_shape_a_layer_is_smooth_across_its_patches():
    clip = dressed(*layered())
    layer, points = clip.layers[0], clip.sequence.vertices[8]
    _, place = np.unique(clip.sequence.vertices[0].round(5), axis=0, return_inverse=True)
    joined, faces = np.zeros((place.max() + 1, 3)), place.ravel()[layer.faces]
    joined[faces] = points[layer.faces]
    np.testing.assert_allclose(layer_normals(clip, 0, 8), vertex_normals(joined, faces)[faces], atol=1e-3)


def test_copies_that_part_while_shown_are_not_joined():
    morph, *rest = layered()
    morph.sequence.vertices[3, :4] += 0.1
    clip = dressed(morph, *rest)
    welded, points = Normals(clip.layers[0], clip.sequence.vertices).welded, clip.sequence.vertices[3]
    np.testing.assert_allclose(points[welded], points[clip.layers[0].faces], atol=1e-6)


@pytest.mark.parametrize(("double_sided", "sign"), [(True, 1), (False, -1)])
def test_an_inside_out_input_keeps_its_winding_only_where_that_shows(double_sided, sign):
    own = painted(torus(9), Material(RED, double_sided=double_sided))
    morph, surface_map, *inputs = layered(replace(own, faces=own.faces[:, ::-1]))
    outward = np.where(surface_map.source_parent[:, None] >= 0, surface_map.faces[:, ::-1], surface_map.faces)
    clip = dressed(morph, replace(surface_map, faces=outward), *inputs)
    true = np.repeat(unit(area_normals(own.vertices[0], own.faces)), 3, axis=0)
    np.testing.assert_allclose(
        unit(area_normals(morph.sequence.vertices[0], clip.layers[0].faces)), sign * true, atol=1e-4
    )
    assert (sign * np.einsum("mcx,mx->mc", layer_normals(clip, 0, 0), true) > 0.8).all()


@pytest.mark.parametrize("side", [0, 1])
def test_one_sides_look_can_cover_both_layers(side):
    inputs = [painted(torus(9), Material(BLUE))] * 2
    inputs[side] = textured(torus(9))
    layers = dressed(*layered(*inputs), (Colors.source, Colors.target)[side]).layers
    assert layers[0].look.materials == layers[1].look.materials == inputs[side].appearance.materials
    np.testing.assert_allclose(layers[0].look.uvs, layers[1].look.uvs, atol=1e-4)


def test_the_compatible_pair_has_every_triangle_and_one_look(tmp_path):
    _, surface_map, *_ = scene = layered()
    write(tmp_path, "obj", scene, extras=True)
    pair = [read_sequence(tmp_path / "extras" / f"{side}_compatible_obj") for side in ("source", "target")]
    for mesh, frame in zip(pair, (0, -1), strict=True):
        np.testing.assert_array_equal(mesh.faces, surface_map.faces)
        np.testing.assert_allclose(mesh.vertices[frame], scene[0].sequence.vertices[frame], atol=1e-6)
    assert centre_colors(pair[0])[:, 2].max() == 0 and (centre_colors(pair[1]) == BLUE).all()


@pytest.mark.parametrize(("later", "stored"), [(60, 60), (50, 60), (5, 5)])
def test_the_base_keeps_a_bent_normal_unless_another_pose_straightens_it(later, stored):
    def leaning(degrees):
        return np.tile([np.sin(np.radians(degrees)), 0, np.cos(np.radians(degrees))], (3, 1))

    points, normals = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]]), [leaning(60), leaning(later)]
    _, base = base_shape(
        np.array([[0, 1, 2]]), np.arange(2), np.ones(2), lambda _: points, normals.__getitem__
    )
    np.testing.assert_allclose(base, leaning(stored), atol=0.003)
