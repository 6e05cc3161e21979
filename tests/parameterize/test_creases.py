"""The compatible mesh takes on the target's creases, in every pose."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.map_score import Mesh
from tasks.geometry.nearest import Surface
from tasks.geometry.substrate import Substrate
from tasks.remesh.crossings import worst_crossings
from tests.creatures import resample
from tests.geometry.test_surfaces import sheet
from tests.rig.mapping import Mapping, lanky, stocky


@given(st.floats(0.05, 0.45), st.floats(0.55, 0.95), st.floats(0.05, 0.95), st.floats(0.05, 0.95))
def test_an_edge_is_split_on_a_crease_that_only_another_pose_has(x0, x1, y0, y1):
    flat, faces = sheet()
    roof = flat - np.outer(np.abs(flat[:, 0] - 0.5), [0, 0, 0.5])
    substrate = Substrate.of(Surface.of(flat, faces), 0.001)
    ends = substrate.surface.nearest(np.array([[x0, y0, 0], [x1, y1, 0]]))
    found = worst_crossings(substrate, np.stack([flat, roof], axis=1), ends, np.array([[0, 1]]))
    share = (0.5 - x0) / (x1 - x0)
    assert found.share == pytest.approx([share], abs=0.01)
    assert substrate.surface.at(found.where)[0] == pytest.approx([0.5, y0 + share * (y1 - y0), 0], abs=0.005)
    assert 0.02 < found.gap[0] < 0.25
    assert worst_crossings(substrate, flat[:, None].copy(), ends, np.array([[0, 1]])).gap < 0.001


def test_a_faceted_target_is_met_in_every_frame():
    mapping = Mapping(lanky(), resample.decimated(stocky(frames=5), 400))
    target = mapping.target.sequence
    for points in target.vertices.astype(float):
        real = Mesh(points, target.faces)
        laid = Mesh(real.at(mapping.surface.on_target), mapping.surface.faces)
        assert np.percentile(laid.distance(real.scatter(3000)), 99) < 0.002 * real.diagonal
