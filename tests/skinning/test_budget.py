"""parameterize.max_triangles."""

from dataclasses import replace

import numpy as np
import pytest

from flows import correspond
from flows.budget import on_the_files, within_budget
from flows.compose import compose
from flows.morph_settings import CONFIG
from tasks.geometry.mesh import diagonal, face_areas, lengths
from tasks.geometry.topology import twins
from tasks.load.dataset import Inputs
from tasks.model.appearance import Appearance, Material
from tasks.model.character import Character
from tasks.model.errors import SettingsError
from tasks.remesh.simplify import simplified
from tests.blend.staging import Pair
from tests.rig.mapping import lanky, stocky


def two_islands(size=21):
    """A square whose halves have a material and a UV island each."""
    x, y = np.mgrid[:size, :size].reshape(2, -1) / (size - 1)
    first = np.arange(size * size).reshape(size, size)[:-1, :-1].reshape(-1, 1)
    faces = np.r_[first + np.array([0, size, 1]), first + np.array([1, size, size + 1])]
    right = (x[faces].mean(axis=1) > 0.5).astype(np.int64)
    look = Appearance((Material(), Material()), right, np.c_[x, y][faces] + 5 * right[:, None, None])
    return Character(np.c_[x, y, 0 * x][None].astype(np.float32), faces, appearance=look)


def test_simplifying_keeps_borders_seams_and_uvs():
    simple = simplified((two_islands(),), 20)[0].character
    points, look = simple.vertices[0], simple.appearance
    assert len(simple.faces) <= 20
    np.testing.assert_allclose(np.bincount(look.face_material, face_areas(points, simple.faces)), 0.5, 1e-5)
    np.testing.assert_allclose(
        look.uvs, points[simple.faces, :2] + 5 * look.face_material[:, None, None], atol=1e-6
    )


@pytest.fixture(scope="module")
def inputs():
    return Inputs(*(Character.of(body(frames=3).sequence) for body in (lanky, stocky)), None, ())


def mapped(inputs, budget):
    settings = compose(CONFIG, [f"parameterize.max_triangles={budget}", "parameterize.layers=2"])
    fewer, settings = within_budget(inputs, settings)
    return fewer, Pair.of(fewer.source, fewer.target, parameterize=vars(settings.parameterize))


def test_a_budget_above_the_inputs_keeps_them_whole(inputs):
    budget = len(inputs.source.faces) + len(inputs.target.faces) + 200
    fewer, pair = mapped(inputs, budget)
    assert fewer is inputs and len(pair.surface.faces) <= budget and "max_triangles" in pair.surface.notes[-1]
    settings = replace(compose(CONFIG, ["parameterize.layers=2"]).parameterize, max_triangles=budget - 201)
    segments = correspond.segment(pair.rigged, compose(CONFIG, []).segment)
    with pytest.raises(SettingsError, match=f"needs {budget - 200:,} triangles"):
        correspond.parameterize(pair.rigged, segments, settings)


def test_a_budget_below_the_inputs_simplifies_them_and_says_so(inputs):
    fewer, pair = mapped(inputs, 3000)
    assert 2100 < len(pair.surface.faces) <= 3000 and len(fewer.notes) == 2
    assert (twins(fewer.source.faces) >= 0).all()
    filed = on_the_files(pair.surface, fewer).on_target.interpolate(
        inputs.target.faces, inputs.target.vertices[0]
    )
    assert lengths(filed - pair.compatible(1)[0]).max() < 0.01 * diagonal(filed)
