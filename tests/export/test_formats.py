from dataclasses import replace

import numpy as np
import pytest

from tasks.export.clip import Clip
from tasks.export.formats import destinations, write_clip
from tasks.geometry.colors import colors_at
from tasks.load.sequence import read_sequence
from tasks.model.appearance import Material
from tasks.model.surface import SurfacePoints
from tests.export.scenes import BLUE, RED, painted, textured, torus

KINDS = ["glb", "usd", "usda", "abc", "obj", "ply", "pc2", "mdd"]


def round_trip(path, sequence):
    write_clip(path, Clip(sequence))
    return read_sequence(destinations(path)[0])


def centre_colors(sequence):
    count = len(sequence.faces)
    return colors_at(sequence.appearance, SurfacePoints(np.arange(count), np.full((count, 3), 1 / 3)))


@pytest.mark.parametrize("kind", ["npz", *KINDS])
def test_positions_numbering_and_rate_survive(tmp_path, kind):
    original = torus()
    copy = round_trip(tmp_path / f"骆驼 [1].{kind}", original)
    np.testing.assert_allclose(copy.vertices, original.vertices, rtol=0, atol=1e-6 if kind == "glb" else 0)
    np.testing.assert_array_equal(copy.faces, original.faces)
    assert copy.fps == (24 if kind in ("obj", "ply", "pc2") else 30)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("original", [textured(torus()), painted(torus(), Material(RED), Material(BLUE))])
def test_uvs_and_colours_survive(tmp_path, kind, original):
    copy = round_trip(tmp_path / f"my mesh.{kind}", original)
    np.testing.assert_allclose(copy.appearance.uvs, original.appearance.uvs, atol=1e-6)
    same = np.abs(centre_colors(copy) - centre_colors(original)).max(axis=1) < 0.01
    is_baked = kind == "ply" or (kind == "abc" and original.appearance.materials[0].texture)
    assert same.mean() > 0.6 if is_baked else same.all()  # one colour a vertex blurs the borders


@pytest.mark.parametrize("kind", ["npz", "usd"])
def test_axes_and_units_are_recorded(tmp_path, kind):
    copy = round_trip(tmp_path / f"a.{kind}", replace(torus(), up_axis="z", meters_per_unit=0.01))
    assert (copy.up_axis, copy.meters_per_unit) == ("z", 0.01)


@pytest.mark.parametrize("kind", ["glb", "abc"])
def test_z_up_centimetres_turn_into_y_up_metres(tmp_path, kind):
    copy = round_trip(tmp_path / f"a.{kind}", replace(torus(), up_axis="z", meters_per_unit=0.01))
    np.testing.assert_allclose(
        copy.vertices, torus().vertices[..., [0, 2, 1]] * [0.01, 0.01, -0.01], atol=1e-7
    )


def test_mixed_winding_is_evened_out_with_its_uvs(tmp_path):
    original = torus()
    faces, uvs = original.faces.copy(), original.appearance.uvs.copy()
    faces[::3], uvs[::3] = faces[::3, ::-1], uvs[::3, ::-1]
    mixed = replace(original, faces=faces, appearance=replace(original.appearance, uvs=uvs))
    assert "96 triangles" in write_clip(tmp_path / "a.glb", Clip(mixed))[0]
    copy = read_sequence(tmp_path / "a.glb")
    np.testing.assert_array_equal(copy.faces, original.faces)
    np.testing.assert_allclose(copy.appearance.uvs, original.appearance.uvs, atol=1e-6)


def test_fewer_frames_leave_no_stale_ones(tmp_path):
    round_trip(tmp_path / "a.ply", torus(frames=6))
    assert len(round_trip(tmp_path / "a.ply", torus(frames=3)).vertices) == 3
