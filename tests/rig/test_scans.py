"""The benchmark's figures, and the accuracy that they show on real scans."""

import numpy as np
import pytest

from benchmarks.map_score import WRONG_LIMB, Mesh, Overlay
from benchmarks.quality import main
from benchmarks.quality_pairs import PAIRS
from tests.creatures import bodies
from tests.rig.mapping import Mapping


def test_the_figures_of_maps_that_can_be_worked_out():
    bar = Mesh.of(bodies.bar().sequence)
    thick = bar._replace(points=bar.points * [1, 2, 2])
    stretched = Overlay(bar, thick, bar, thick).figures()
    assert stretched["anisotropy_median"] == pytest.approx(2) and stretched["flipped"] == 0
    assert stretched["target_gap_max"] < 1e-6
    short = Overlay(bar, thick, bar, bar).figures()
    assert short["target_gap_max"] == pytest.approx(100 * 0.1 / thick.diagonal, rel=0.02)
    turned = Overlay(bar, bar, bar, bar._replace(points=bar.points * [-1, -1, 1]))
    assert turned.marker_errors(np.array([[0, 0]])) == pytest.approx((1.8 + 0.1 * np.pi) / bar.size, rel=0.01)


def test_the_bundled_animals_need_no_scans(capsys):
    main(["--tools", "meshmorph", "--direction", "forwards"])
    head, _, row = (line.split(" | ") for line in capsys.readouterr().out.splitlines() if "|" in line)
    figures = dict(zip(head, row, strict=True))
    assert figures["wrong limb"] == "0 of 5" and float(figures["flipped"]) <= 0.3


@pytest.mark.parametrize(("pair", "most"), [("horse-camel", 0.030), ("cat-lion", 0.017)])
def test_accuracy_without_markers(shared_data, pair, most):
    case = PAIRS[pair](shared_data)
    mapping = Mapping(case.source, case.target)
    mapping.check()
    errors = mapping.overlay.marker_errors(case.markers)
    assert errors.max() < WRONG_LIMB and errors.mean() <= most


def test_a_remeshed_copy_in_poses_that_the_source_never_takes(shared_data):
    case = PAIRS["cat-remeshed"](shared_data)
    mapping = Mapping(case.source, case.target)
    mapping.check(gap=0.35, worst_gap=np.inf, flipped=0.6)
    assert mapping.overlay.marker_errors(case.markers).mean() <= 0.012


def test_an_elephants_ears_and_tail_meet_a_horses(shared_data):
    case = PAIRS["horse-elephant"](shared_data).backwards()
    mapping = Mapping(case.source, case.target)
    mapping.check(gap=0.5, worst_gap=np.inf, flipped=1.0)
    assert mapping.overlay.marker_errors(case.markers).max() < WRONG_LIMB / 2
    assert any("ears" in note for note in mapping.rigged.match.notes)


def test_the_bundled_animals_ears_meet():
    case = PAIRS["bundled"](None)

    def ear_tips(points):
        """On each side, the highest point of the head that is clear of the mane."""
        head = points[:, 2] > points[:, 2].max() - 0.3 * np.ptp(points[:, 2])
        return [np.where(head & (side * points[:, 0] > 0.06), points[:, 1], 0).argmax() for side in (1, -1)]

    pairs = np.transpose([ear_tips(clip.vertices[0]) for clip in (case.source, case.target)])
    assert Mapping(case.source, case.target).misses(pairs).max() < 0.03
