"""Bodies without limbs keep their axes and their place, and a stated up axis is believed."""

from dataclasses import replace

import numpy as np
import pytest

from flows.compose import defaults
from tasks.model.character import Character
from tasks.model.rig_settings import RigSettings
from tasks.report.findings import SURE
from tasks.rig.anatomy import survey
from tests.blend.staging import Pair
from tests.creatures import damage, solids
from tests.creatures.creature import rebuilt
from tests.rig.mapping import Mapping, body, lanky, markers_at, stocky


@pytest.mark.parametrize(
    ("source", "target"),
    [(solids.sphere, solids.box), (solids.torus, solids.sphere), (solids.box, solids.cone)],
)
def test_solids_neither_tumble_nor_sink(source, target):
    pair = Pair.of(source(), target())
    frames, ends = pair.play(frames=7).vertices, [pair.compatible(side)[0] for side in (0, 1)]
    for frame in frames:
        # Each frame is a mix of the two solids as they stand, scaled and moved but not turned.
        mixes = np.c_[ends[0].ravel(), ends[1].ravel(), np.tile(np.eye(3), (len(frame), 1))]
        fit = np.linalg.lstsq(mixes, frame.ravel())[0]
        assert np.abs(mixes @ fit - frame.ravel()).mean() < 0.02
        assert np.abs(fit[[2, 4]]).max() < 0.1 and -0.01 < frame[:, 1].min() - frames[0][:, 1].min() < 0.15


def test_a_fish_meets_a_quadruped_head_to_head_and_upright():
    mapping = Mapping(damage.moved(body("fish", frames=8)), lanky(frames=6))
    assert mapping.partners() == {"head": "head", "tail": "tail"}
    heights = mapping.overlay.on_source.points[:, 1], mapping.overlay.on_target.points[:, 1]
    assert np.corrcoef(heights)[0, 1] > 0.5


def test_a_stated_up_axis_is_believed():
    lying = damage.z_up(lanky()).sequence
    guessed, stated = (
        survey(Character.of(replace(lying, up_axis=up)), defaults(RigSettings)).up for up in (None, "y")
    )
    assert guessed.tolist() == [0, 0, 1] and stated.tolist() == [0, 1, 0]


def test_half_an_animal_keeps_its_forelegs_and_is_doubted():
    whole = stocky()
    points, faces = whole.sequence.vertices, whole.sequence.faces
    half = rebuilt(whole, points, faces[(points[0, faces, 2] > 0).all(axis=1)])
    mapping = Mapping(lanky(), half)
    assert all(mapping.partners()[name] == name for name in ("head", "left_foreleg", "right_foreleg"))
    assert mapping.pairing.confidence < SURE
    assert {limb.name for limb in mapping.pairing.unpaired[0]} >= {"left-hindleg", "right-hindleg"}


def test_markers_on_two_tips_make_a_limb():
    source, target = lanky(), body(tail=0, legs=0.9)
    x, y, z = target.sequence.vertices[0].T
    pair = [(source.tips["tail"], np.argmin(z + np.abs(x) - 0.3 * y))]
    assert "tail" not in Mapping(source, target).partners()
    mapping = Mapping(source, target, markers_at(source, target, pair))
    assert "tail" in mapping.partners() and mapping.pairing.unpaired == ((), ())
    mapping.check(flipped=1)
