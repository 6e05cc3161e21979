import numpy as np
import pytest

from tasks.export.settings import Colors
from tasks.geometry.colors import colors_at
from tasks.model.appearance import NEUTRAL_GREY, WHITE, Appearance, Material, Texture, Wrap
from tasks.model.surface import SurfacePoints
from tests.export.scenes import (
    BLUE,
    GREEN,
    RED,
    dressed,
    fading,
    morph_between,
    painted,
    red_over_green,
    textured,
    torus,
)


def only_layer(*scene):
    (layer,) = dressed(*scene).layers
    return layer


def test_uvs_keep_their_seams_on_a_subdivided_mesh():
    uvs, original = only_layer(*fading(), Colors.fade).look.uvs.reshape(-1, 3, 3, 2), torus().appearance.uvs
    np.testing.assert_allclose(uvs[:, :, 0], original, atol=1e-6)
    np.testing.assert_allclose(uvs[:, 0, 2], original.mean(axis=1), atol=1e-6)


@pytest.mark.parametrize(
    ("target", "weight", "colors"),
    [
        (torus(), None, Colors.fade),
        (textured(torus()), None, Colors.fade),
        (painted(torus(), Material(BLUE)), 0, Colors.fade),
        (painted(torus(), Material(BLUE)), None, Colors.source),
    ],
)
def test_the_texture_stays_where_nothing_fades(target, weight, colors):
    layer = only_layer(*morph_between(textured(torus()), target, weight), colors)
    assert layer.fade is None and layer.look.colors is None and layer.look.materials[0].texture


def test_the_targets_texture_keeps_its_seams():
    look = only_layer(*morph_between(painted(torus(), Material(BLUE)), textured(torus())), Colors.target).look
    assert look.materials[0].texture
    np.testing.assert_allclose(look.uvs[:, 0], torus().appearance.uvs.reshape(-1, 2), atol=1e-5)


def test_a_fixed_weight_mixes_once():
    layer = only_layer(*morph_between(torus(), painted(torus(), Material(BLUE)), weight=0.5), Colors.fade)
    assert layer.fade is None
    np.testing.assert_allclose(layer.look.colors - np.add(NEUTRAL_GREY, BLUE) / 2, 0, atol=1e-6)


@pytest.mark.parametrize(
    ("wrap", "expected"),
    [(Wrap.repeat, [GREEN, RED, RED]), (Wrap.clamp, [RED, RED, GREEN]), (Wrap.mirror, [RED, GREEN, GREEN])],
)
def test_textures_wrap(wrap, expected):
    material = Material(WHITE, Texture(red_over_green().image, "png", wrap, wrap))
    look = Appearance((material,), np.zeros(1, int), np.array([[[0, 1.25], [0, 1.75], [0, -0.25]]]))
    np.testing.assert_allclose(
        colors_at(look, SurfacePoints(np.zeros(3, int), np.eye(3))), expected, atol=1e-6
    )
