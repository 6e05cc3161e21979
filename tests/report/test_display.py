import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tasks.geometry.mesh import face_areas, lengths
from tasks.geometry.topology import components
from tasks.report.coarsen import coarsen
from tasks.report.framing import frame_clip
from tasks.report.labels import segment_of
from tasks.report.sampling import excerpts
from tests.creatures import bodies


@given(st.integers(1, 50_000), st.integers(10, 240))
def test_excerpts_hold_both_ends_and_never_strobe(count, most):
    frames = excerpts(count, most)
    assert len(frames) <= most and (frames[0], frames[-1]) == (0, count - 1)
    assert (np.diff(frames) > 0).all() and (np.diff(frames) > 2).sum() < 5
    assert len(frames) == count or count > most


def test_coarsening_keeps_the_shape_and_never_joins_parts_that_touch(pair):
    points, faces = pair[1].vertices[0], pair[1].faces
    both = np.r_[points, points + 1e-4], np.r_[faces, faces + len(points)]
    mesh = coarsen([both[0]], both[1], 1000)
    assert mesh.coarser and 500 < len(mesh.kept) <= 1000
    assert components(len(mesh.kept), mesh.faces.ravel(), mesh.faces[:, [1, 2, 0]].ravel()).max() == 1
    assert 0.85 < face_areas(both[0][mesh.kept], mesh.faces).sum() / face_areas(*both).sum() < 1.05


def test_a_soup_of_triangles_is_welded_or_else_thinned(pair):
    points = pair[1].vertices[0][pair[1].faces].reshape(-1, 3)
    faces = np.arange(len(points)).reshape(-1, 3)
    mesh = coarsen([points], faces, 2000)
    assert not mesh.coarser and len(mesh.kept) == pair[1].vertices.shape[1]
    assert np.array_equal(points[mesh.kept][mesh.faces], points[faces])
    mesh = coarsen([points + np.random.default_rng(0).normal(0, 1e-4, points.shape)], faces, 100)
    assert len(mesh.faces) > 0 and len(mesh.kept) <= 100


def test_the_stage_stands_still_or_glides_evenly():
    sway = bodies.bar([0] * 48).sequence.vertices + 0.01 * np.sin(np.arange(48))[:, None, None]
    seconds = np.arange(48) / 24
    assert np.ptp(frame_clip(sway, seconds, np.eye(3)).origins, axis=0).max() == 0
    travelling = sway + 9 * seconds[:, None, None] * [1, 0, 0]
    framing = frame_clip(travelling, seconds, np.eye(3))
    assert abs(np.diff(framing.origins[:, 0]) - 9 / 24).max() < 0.002
    assert abs(framing.place_all(travelling)[..., 1].min()) < 1e-6


def test_vertices_lie_in_their_segments(run):
    sequences, proxies, rigs, *_ = run.given["build_scene"]
    for sequence, proxy, rig in zip(sequences, proxies, rigs, strict=True):
        used, skeleton = np.unique(sequence.faces), rig.embedding.skeleton
        labels = segment_of(proxy, rig.embedding.sections, used)
        assert (labels == rig.embedding.sections.labels[proxy.vertex_near(used)]).mean() > 0.85
        for tip in range(skeleton.bones, len(skeleton.names)):
            nearest = lengths(sequence.vertices[rig.embedding.frame, used] - rig.rest.joints[tip]).argmin()
            assert labels[nearest] == skeleton.parents[tip]
