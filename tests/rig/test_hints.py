"""Axis hints and markers overrule the guess."""

import numpy as np
import pytest
from scipy.spatial import KDTree

from tasks.model.errors import InputError
from tasks.model.markers import Markers
from tests.creatures import damage
from tests.creatures.creature import rebuilt
from tests.rig.mapping import Mapping, body, markers_at, usual

HONOURED = 0.005
TURNED_ROUND = {
    "head": "tail",
    "tail": "head",
    "left_foreleg": "right_hindleg",
    "right_foreleg": "left_hindleg",
    "left_hindleg": "right_foreleg",
    "right_hindleg": "left_foreleg",
}


def near_the_map(count, rank):
    """Vertex pairs, whose partner is the `rank`-th nearest to where the map would put it."""
    overlay = usual().overlay
    chosen = np.random.default_rng(count).choice(len(overlay.source.points), count, replace=False)
    near = KDTree(overlay.target.points).query(overlay.on_target.points[chosen], [rank])[1][:, 0]
    partners, first = np.unique(near, return_index=True)
    return np.c_[chosen[first], partners]


def marked(pairs):
    source, target = usual().source, usual().target
    return Mapping(source, target, markers_at(source, target, pairs))


def test_the_pairing_names_a_runner_up():
    pairing = usual().pairing
    assert 0.7 < pairing.confidence < 1
    assert any(limb.name in pairing.runner_up for limb in usual().correspondence.limbs)


def test_a_forward_hint_overrules_the_guess():
    mapping = Mapping(usual().source, usual().target, target_forward="-z")
    assert mapping.partners() == TURNED_ROUND


def test_an_up_hint_stands_the_body_on_that_axis():
    target = usual().target
    lying = rebuilt(target, target.sequence.vertices[..., [1, 2, 0]] * [-1, -1, 1], target.sequence.faces)
    mapping = Mapping(usual().source, lying, target_up="-x")
    assert mapping.rigged.match.embeddings[1].up.tolist() == [-1, 0, 0]
    assert mapping.partners() == usual().partners()


def test_two_markers_turn_the_pairing_round():
    pairs = [(usual().source.tips[tip], usual().target.tips[TURNED_ROUND[tip]]) for tip in ("head", "tail")]
    mapping = marked(pairs)
    assert mapping.partners() == TURNED_ROUND
    assert mapping.misses(pairs).max() < HONOURED


@pytest.mark.parametrize(("count", "rank"), [(2, 20), (400, 1)])
def test_markers_are_honoured_without_spoiling_the_map(count, rank):
    pairs = near_the_map(count, rank)
    assert usual().misses(pairs).max() > 2 * HONOURED
    mapping = marked(pairs)
    assert mapping.misses(pairs).max() < HONOURED
    mapping.check(flipped=1)


def test_markers_may_be_points_inside_triangles():
    overlay, points = usual().overlay, []
    for mesh, vertices in zip((overlay.source, overlay.target), near_the_map(40, 3).T, strict=True):
        faces = (mesh.faces == vertices[:, None, None]).any(axis=2).argmax(axis=1)
        points.append(mesh.points[mesh.faces[faces]].mean(axis=1))
    mapping = Mapping(usual().source, usual().target, Markers(*points, np.arange(len(points[0]))))
    misses = np.linalg.norm(mapping.overlay.images(points[0]) - points[1], axis=1)
    assert misses.max() < HONOURED * overlay.target.size


def test_a_marker_off_the_surface_is_refused_with_its_row():
    markers = markers_at(usual().source, usual().target, near_the_map(3, 1))
    markers.target[2] += 5
    with pytest.raises(InputError, match="row 3"):
        Mapping(usual().source, usual().target, markers)


def test_the_forward_axis_is_never_taken_for_up():
    tube = damage.z_up(body("tube", frames=4))
    mapping = Mapping(tube, body("blob"), source_forward="-y")
    assert mapping.rigged.match.embeddings[0].up[1] == 0
