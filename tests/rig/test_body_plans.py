"""Unlike bodies, and bodies that are alike in a way that the map must respect."""

import numpy as np
import pytest

from tests.creatures import damage, resample
from tests.rig.mapping import Mapping, body, lanky, stocky, usual

FORE, HIND = ("foreleg", "arm", "wing"), ("hindleg", "leg")


def role(tip):
    side, _, part = tip.rpartition("_")
    return side, "fore" if part in FORE else "hind" if part in HIND else part


def assert_limbs_agree(mapping, at_least):
    partners = mapping.partners()
    assert [role(tip) for tip in partners] == [role(tip) for tip in partners.values()]
    assert len(partners) >= at_least


@pytest.mark.parametrize(
    ("source", "target", "limbs"),
    [
        pytest.param(lanky, lambda: stocky(tusks=True, antlers=True), 6, id="gains tusks and antlers"),
        pytest.param(lambda: body(tusks=True, tail=0), stocky, 5, id="loses tusks, gains a tail"),
        pytest.param(lambda: body("person"), stocky, 5, id="person to quadruped"),
        pytest.param(lambda: body("bird", frames=4), lambda: lanky(frames=6), 6, id="bird to quadruped"),
        pytest.param(lambda: body("person"), lambda: body("bird"), 5, id="person to bird"),
    ],
)
def test_limbs_meet_their_like(source, target, limbs):
    mapping = Mapping(source(), target())
    assert_limbs_agree(mapping, limbs)
    mapping.check(gap=0.5, flipped=1, tip=0.1)


def test_people_who_face_opposite_ways():
    other = damage.moved(body("person", legs=0.8, girth=1.3, seed=1), heading=180)
    mapping = Mapping(body("person"), other)
    assert_limbs_agree(mapping, 5)
    mapping.check()


def test_a_headless_body():
    Mapping(lanky(), stocky(head=False)).check()


def test_a_tube_takes_the_head_and_the_tail():
    mapping = Mapping(lanky(frames=6), body("tube", frames=4))
    assert mapping.partners() == {"head": "head", "tail": "tail"}
    mapping.check(tip=0.15)


def test_bodies_without_limbs_get_a_chain_of_segments():
    mapping = Mapping(body("blob"), body("tube", frames=4))
    mapping.check()
    branches = sorted(segment.branches for segment in mapping.segmentation.segments)
    assert branches[:2] == [1, 1] and set(branches[2:]) == {2}


def test_two_clips_of_one_mesh_get_the_identity():
    clip = damage.with_shells(usual().source)
    other = damage.moved(clip).sequence
    surface = Mapping(clip, type(other)(other.vertices[2:5], other.faces)).surface
    assert np.array_equal(surface.faces, other.faces)
    for where in (surface.on_source, surface.on_target):
        assert np.array_equal(where.interpolate(other.faces, other.vertices[0]), other.vertices[0])


def test_a_remeshed_copy_in_other_poses_is_found_again():
    copy = resample.remeshed(usual().source)
    mapping = Mapping(lanky(), copy)
    mapping.check(gap=0.35, flipped=0.6)
    assert mapping.overlay.marker_errors(copy.markers).mean() < 0.012


def test_symmetric_bodies_get_a_symmetric_map():
    source = lanky(symmetric=True)
    overlay = Mapping(source, stocky(symmetric=True)).overlay
    images = overlay.on_target.points[: len(source.twin)]
    skew = np.linalg.norm(images[source.twin] * [-1, 1, 1] - images, axis=1) / overlay.target.size
    assert skew.mean() < 0.003 and skew.max() < 0.02
