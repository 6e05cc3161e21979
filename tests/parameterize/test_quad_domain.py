"""A quad domain lays both pieces one to one on the same patches."""

import numpy as np
import pytest

from tasks.geometry.mesh import face_areas
from tasks.parameterize.quad_domain import quad_domain
from tests.rig.mapping import usual


def cross(u, v):
    return u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0]


@pytest.mark.parametrize("branches", [1, 2, 3], ids=["terminals", "tubes", "junctions"])
def test_every_patch_is_filled_once_without_a_fold(branches):
    segments = [one for one in usual().segmentation.segments if min(one.branches, 3) == branches]
    assert segments
    for segment in segments:
        domain = quad_domain(segment)
        quads = domain.corners[domain.quads]
        sides = np.roll(quads, -1, axis=1) - quads
        assert (cross(sides, np.roll(sides, -1, axis=1)) > 0).all()
        for chart, piece in ((domain.source, segment.source), (domain.target, segment.target)):
            corners = chart.flat[chart.faces]
            areas = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2
            assert areas.min() > -1e-12, segment.name
            within = (cross(sides, corners[:, :, None, None] - quads) > -1e-7).all(axis=(1, 3))
            assert within.any(axis=1).all(), segment.name
            assert areas @ within == pytest.approx(cross(quads, sides).sum(axis=1) / 2, abs=1e-5)
            covered = face_areas(chart.points[:, :3], chart.faces).sum()
            assert covered == pytest.approx(face_areas(piece.points, piece.faces).sum())


def test_the_tips_of_a_terminal_share_one_place_in_the_domain():
    terminals = [one for one in usual().segmentation.segments if one.branches == 1]
    assert terminals
    for segment in terminals:
        domain = quad_domain(segment)
        one, other = (np.abs(chart.flat).sum(axis=1).argmin() for chart in (domain.source, domain.target))
        assert np.abs([domain.source.flat[one], domain.target.flat[other]]).max() < 1e-9
        assert np.linalg.norm(domain.source.points[one, 3:] - domain.target.points[other]) < 0.03
