"""The map holds for meshes as they come."""

import numpy as np
import pytest

from tests.creatures import damage, resample
from tests.creatures.creature import rebuilt
from tests.rig.mapping import Mapping, lanky, stocky, usual

SIDES = pytest.mark.parametrize("side", [0, 1], ids=["source", "target"])


def spoilt(side, change):
    pair = [usual().source, usual().target]
    pair[side] = change(pair[side])
    return Mapping(*pair)


def test_clean_bodies_meet_every_limit():
    usual().check()
    assert usual().figures["anisotropy_median"] < 1.5 and usual().figures["anisotropy_p95"] < 3
    assert {limb.name for limb in usual().correspondence.limbs} == {
        tip.replace("_", "-") for tip in lanky().tips
    }


def test_heading_unit_order_up_axis_and_winding_change_nothing():
    source = damage.inverted(damage.z_up(damage.shuffled(damage.moved(usual().source, 1))))
    target = damage.mixed_winding(damage.shuffled(damage.moved(usual().target, 2), 3))
    mapping = Mapping(source, target)
    mapping.check()
    images = mapping.surface.on_target[np.argsort(source.origin)]
    unmoved = images.interpolate(target.sequence.faces, usual().overlay.target.points[target.origin])
    drift = np.linalg.norm(unmoved - usual().overlay.on_target.points[: len(unmoved)], axis=1)
    assert drift.mean() < 0.012 * usual().overlay.target.size


@SIDES
def test_a_still_mesh_with_slivers_and_unused_vertices(side):
    still = (lanky, stocky)[side]()
    spoilt(side, lambda _: damage.with_unused_vertices(damage.with_slivers(still))).check()


@SIDES
@pytest.mark.parametrize("change", [damage.with_holes, damage.with_handle, damage.with_fins])
def test_holes_handles_and_fins(side, change):
    # A handle of the source cannot lie on a target without one unless part of it turns over.
    spoilt(side, change).check(flipped=0.6 if (change, side) == (damage.with_handle, 0) else 0.3)


def test_loose_shells_of_both_sides_are_kept_and_only_they_vanish():
    mapping = Mapping(damage.with_shells(usual().source), damage.with_shells(usual().target, 1))
    overlay = mapping.overlay
    shells = 100 - 50 * sum(
        (whole.size / part.size) ** 2
        for whole, part in (
            (usual().overlay.source, overlay.source),
            (usual().overlay.target, overlay.target),
        )
    )
    mapping.check(vanished=shells + 0.5)
    assert overlay.on_target.distance(overlay.target.points[mapping.target.origin < 0]).max() < 1e-4


@SIDES
def test_a_body_in_open_patches(side):
    spoilt(side, damage.in_patches).check(vanished=100)


@SIDES
def test_a_body_of_solid_parts(side):
    # Always the lanky body: the stocky one's parts are so thick that they swallow its tail.
    robot, other = damage.in_solid_parts(usual().source), usual().target
    mapping = Mapping(other, robot) if side else Mapping(robot, other)
    mapping.check(gap=0.8, worst_gap=np.inf, flipped=2, vanished=100, tip=0.15)
    assert len(mapping.correspondence.limbs) == len(lanky().tips)


@SIDES
def test_300_vertices(side):
    spoilt(side, resample.decimated).check()


def test_a_dense_mesh_is_mapped_like_the_coarse_one():
    Mapping(resample.subdivided(lanky(), 40_000), stocky()).check()


def test_a_leg_that_passes_through_another():
    body = stocky()
    points = body.sequence.vertices.copy()
    hip = 0.5 * points[..., 1].max()
    points[..., 0] -= (
        1.3 * np.sign(points[..., 0]) * 0.17 * ((hip - points[..., 1]) / hip - 0.35).clip(0) / 0.65
    )
    crossed = rebuilt(body, points, body.sequence.faces)
    assert points[0, body.tips["left_foreleg"], 0] < points[0, body.tips["right_foreleg"], 0]
    Mapping(lanky(), crossed).check(flipped=1)
