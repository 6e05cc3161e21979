"""Sections are closed, and cut both bodies into matching segments of two classes."""

import numpy as np
import pytest

from flows.compose import defaults
from tasks.geometry.mesh import face_areas
from tasks.geometry.topology import border_loops
from tasks.model.errors import SettingsError
from tasks.segment.settings import SegmentSettings
from tests.creatures import measures
from tests.rig.mapping import usual


def segments(**settings):
    return usual().remapped(segment=settings).segmentation.segments


@pytest.mark.parametrize("side", [0, 1])
def test_each_section_is_one_closed_curve_and_no_two_touch(side):
    embedding, proxy = usual().rigged.match.embeddings[side], usual().rigged.proxies[side]
    sections, crossed = embedding.sections, []
    triangles = set(map(frozenset, proxy.faces.tolist()))
    for bone in range(1, embedding.skeleton.bones):
        edges = sections.edges[sections.span(bone)]
        assert len(edges) >= 3 and (sections.labels[edges] == [bone, embedding.skeleton.parents[bone]]).all()
        crossed += map(frozenset, np.c_[edges, np.roll(edges, -1, axis=0)].tolist())
    assert len(set(crossed)) == len(crossed) and set(crossed) <= triangles
    assert len(crossed) == np.count_nonzero(np.ptp(sections.labels[proxy.faces], axis=1))


@pytest.mark.parametrize("side", ["source", "target"])
def test_pieces_tile_the_body_as_spheres_with_a_hole_for_each_neighbour(side):
    skeleton = usual().rigged.match.embeddings[0].skeleton
    proxy = usual().rigged.proxies[side == "target"]
    area = 0
    for bone, segment in enumerate(segments()):
        piece = getattr(segment, side)
        neighbours = np.count_nonzero(skeleton.parents[: skeleton.bones] == bone) + (bone > 0)
        assert segment.branches == neighbours == len(piece.borders) == len(border_loops(piece.faces))
        assert measures.shells(piece.faces) == 1 and measures.euler_number(piece.faces) == 2 - neighbours
        for turns in piece.turns:
            assert (np.diff(turns) > 0).all() and np.isin([0, 1, 2, 3], turns.round(9)).all()
        area += face_areas(piece.points, piece.faces).sum()
    whole = getattr(usual().rigged.match.registration, side)
    assert area == pytest.approx(face_areas(whole, proxy.faces).sum())


@pytest.mark.parametrize(
    ("settings", "terminal", "tube", "junction"),
    [
        ({}, 1, 2, 1),
        ({"junction_branches": 2}, 1, 1, 1),
        ({"junction_branches": 9}, 1, 2, 2),
        ({"terminal_class": 2}, 2, 2, 1),
    ],
)
def test_the_thresholds_set_the_classes(settings, terminal, tube, junction):
    classes = {(min(segment.branches, 3), segment.kind) for segment in segments(**settings)}
    assert classes == {(1, terminal), (2, tube), (3, junction)}


@pytest.mark.parametrize("settings", [{"junction_branches": 1}, {"terminal_class": 3}])
def test_thresholds_out_of_range_are_refused(settings):
    with pytest.raises(SettingsError, match=next(iter(settings))):
        defaults(SegmentSettings, **settings)
