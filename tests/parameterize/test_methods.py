"""Both methods map every kind of segment, and the settings choose between them."""

import numpy as np

from tasks.model.segmentation import Method
from tests.creatures import resample
from tests.rig.mapping import Mapping, lanky, stocky, usual

QUADS, FIT = Method.quad_domain, Method.template_fit


def methods(mapping):
    """Pairs of a segment's branches, with 3 for any junction, and its method."""
    return {(min(result.branches, 3), result.method) for result in mapping.mapped.segments}


def test_the_default_is_the_patents_rule():
    assert methods(usual()) == {(1, QUADS), (2, FIT), (3, QUADS)}
    assert not any(result.exception for result in usual().mapped.segments)


def test_the_opposite_rule_gives_another_map_that_is_sound():
    mapping = usual().remapped(parameterize={"class1": FIT, "class2": QUADS})
    assert methods(mapping) == {(1, FIT), (2, QUADS), (3, FIT)}
    for result in mapping.mapped.segments:
        assert result.error < 0.5 and (result.patches > 0) == (result.method is QUADS)
    mapping.check()
    count = len(mapping.overlay.source.points)
    moved = mapping.overlay.on_target.points[:count] - usual().overlay.on_target.points[:count]
    assert np.linalg.norm(moved, axis=1).max() > 1e-3


def test_a_threshold_changes_which_method_maps_a_segment():
    mapping = usual().remapped(segment={"junction_branches": 2})
    assert methods(mapping) == {(1, QUADS), (2, QUADS), (3, QUADS)}
    mapping.check()


def test_without_refinement_the_connectivity_is_the_sources():
    mapping = usual().remapped(parameterize={"refine": False})
    assert np.array_equal(mapping.surface.faces, mapping.source.sequence.faces)
    mapping.check()


def test_a_finer_tolerance_adds_vertices_and_closes_the_gap():
    fine = usual().remapped(parameterize={"tolerance": 0.07})
    assert len(fine.surface.on_source) > len(usual().surface.on_source)
    assert fine.figures["target_gap_p99"] < 0.7 * usual().figures["target_gap_p99"]


def test_refinement_stops_at_twice_the_vertices_of_both_inputs():
    pair = resample.decimated(lanky()), resample.decimated(stocky())
    surface = Mapping(*pair, parameterize={"tolerance": 0.01, "layers": 1}).surface
    assert 1000 < len(surface.on_source) <= 1200
