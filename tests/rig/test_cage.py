from functools import cache
from pathlib import Path
from types import SimpleNamespace

import igl
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

import data
from flows import correspond
from flows.compose import defaults
from tasks.geometry.mesh import diagonal, face_areas, unit
from tasks.load.sequence import read_sequence
from tasks.load.settings import DatasetSettings
from tasks.model.rig_settings import RigSettings
from tasks.rig.cage import enclose
from tasks.rig.cage.build import build_rig
from tasks.rig.cage.carry import carry_rig
from tasks.rig.cage.winding import Rays
from tests.creatures import bodies, damage, measures, resample

SEEDS = st.integers(0, 2**32 - 1)


def rigged(source, target):
    both = correspond.rig(source, target, None, defaults(DatasetSettings), defaults(RigSettings))
    return [
        SimpleNamespace(clip=clip, anatomy=anatomy, rig=rig)
        for clip, anatomy, rig in zip(both.sequences, both.anatomies, both.rigs, strict=True)
    ]


@cache
def animals(folder, source, target):
    return rigged(*(read_sequence(folder / f"{name}.npz") for name in (source, target)))


@pytest.fixture(scope="module")
def bundled():
    return animals(Path(data.__file__).parent, "horse", "camel")


@pytest.fixture(scope="module")
def horse(bundled):
    return bundled[0]


def rebuilt_with(body, **settings):
    return build_rig(body.clip, body.anatomy, body.rig.embedding, defaults(RigSettings, **settings))


def worst_error(rig, clip):
    """The RMS of the worst frame, in % of the diagonal."""
    misses = np.array([rig.coordinates @ carry_rig(rig, frame).cage - frame for frame in clip.vertices])
    return 100 * np.sqrt((misses**2).sum(axis=2).mean(axis=1).max()) / diagonal(clip.vertices[0])


def count_outside(cage, faces, points):
    return int((igl.winding_number(cage, faces, points.astype(float)) < 0.5).sum())


def assert_encloses(body):
    rig, frame = body.rig, body.clip.vertices[body.rig.embedding.frame]
    cage = carry_rig(rig, frame).cage
    assert cage == pytest.approx(rig.rest.cage, abs=1e-6 * rig.size)
    assert count_outside(cage, rig.cage_faces, frame[np.unique(body.clip.faces)]) == rig.outside == 0
    shape = measures.topology(rig.cage_faces)
    assert shape == measures.SPHERE
    assert face_areas(cage, rig.cage_faces).sum() < 1.5 * rig.size**2
    assert abs(rig.coordinates).sum(axis=1).max() < 3.7


def ball(rng):
    points = unit(rng.normal(size=(40, 3)))
    faces = ConvexHull(points).simplices.astype(np.int64)
    return points, np.where(np.linalg.det(points[faces] - points.mean(0))[:, None] > 0, faces, faces[:, ::-1])


def test_the_bundled_animals_are_enclosed_snugly(bundled):
    for body in bundled:
        assert_encloses(body)
        gaps = measures.distance_to(body.clip, body.rig.embedding.frame, body.rig.rest.cage)
        assert gaps.max() < 0.08 * body.rig.size


def test_damaged_bodies_are_enclosed():
    dog = bodies.quadruped(frames=3)
    armoured = damage.with_unused_vertices(damage.with_shells(damage.with_holes(dog)))
    for pair in ((armoured, damage.in_patches(dog)), (damage.in_solid_parts(dog), resample.decimated(dog))):
        for body in rigged(*(creature.sequence for creature in pair)):
            assert_encloses(body)


def test_the_real_animals_are_enclosed_and_the_horse_is_rebuilt(shared_data):
    horse, camel = animals(shared_data, "horse_gallop", "camel_gallop")
    assert_encloses(horse)
    assert_encloses(camel)
    assert worst_error(horse.rig, horse.clip) < 0.5


def test_the_cage_alone_rebuilds_every_frame(horse):
    error = worst_error(horse.rig, horse.clip)
    assert error < 0.5
    assert horse.rig.cage_errors[-1] == pytest.approx(error, rel=0.4)


def test_refinement_adds_vertices_and_lowers_the_error(horse):
    rigs = [rebuilt_with(horse, cage_tolerance=0.1, cage_refinements=rounds) for rounds in range(3)]
    assert [len(rig.cage_errors) for rig in rigs] == [1, 2, 3]
    assert (np.diff([len(rig.rest.cage) for rig in rigs]) > 0).all()
    assert (np.diff([worst_error(rig, horse.clip) for rig in rigs]) < 0).all()
    assert len(rebuilt_with(horse, cage_tolerance=50).rest.cage) == len(rigs[0].rest.cage)


def test_more_cage_vertices_can_be_asked_for(horse):
    few, many = (rebuilt_with(horse, cage_vertices=count, cage_refinements=0) for count in (50, 400))
    assert len(many.rest.cage) - len(few.rest.cage) == pytest.approx(350, abs=20)
    assert few.outside == many.outside == 0


def test_no_limbs_bones_move_another_limb(bundled):
    for body in bundled:
        rig, limb_of = body.rig, body.rig.embedding.skeleton.limb
        proxy = body.anatomy.proxy
        # A vertex's limb is beyond doubt when the whole proxy triangle under it lies in that limb.
        under = limb_of[rig.embedding.sections.labels[proxy.faces[proxy.anchors.face]]]
        for limb in range(limb_of.max() + 1):
            pull = abs(rig.coordinates) @ (rig.skin @ (limb_of == limb))
            assert np.median(pull[(under == limb).all(axis=1)]) > 0.9
            assert pull[((under != limb) & (under >= 0)).all(axis=1)].max() == 0
            assert pull[(under < 0).all(axis=1)].max() > 0.2  # the shoulder follows a little


@given(seed=SEEDS)
def test_a_rigid_motion_moves_the_whole_rig_rigidly(horse, seed):
    rng = np.random.default_rng(seed)
    turn, shift = Rotation.from_quat(rng.normal(size=4)).as_matrix(), 100 * rng.normal(size=3)
    frame = rng.choice(horse.clip.vertices).astype(float)
    still, moved = carry_rig(horse.rig, frame), carry_rig(horse.rig, frame @ turn.T + shift)
    for part in ("cage", "joints"):
        assert np.allclose(getattr(moved, part), getattr(still, part) @ turn.T + shift, atol=1e-6)
    assert np.allclose(moved.rotations, turn @ still.rotations, atol=1e-6)


def test_sections_are_closed_and_stay_on_the_surface_round_their_joints(horse):
    rig, sections = horse.rig, horse.rig.embedding.sections
    triangles = set(map(frozenset, horse.anatomy.proxy.faces.tolist()))
    frame = (rig.embedding.frame + 5) % len(horse.clip.vertices)
    pose = carry_rig(rig, horse.clip.vertices[frame])
    carried = sections.interpolate(rig.fit.carrier @ horse.clip.vertices[frame, rig.fit.sources])
    assert np.abs(carried - rig.sections).max() > 0.05 * rig.size
    assert measures.distance_to(horse.clip, frame, carried).max() < 0.01 * rig.size
    for bone in range(1, rig.embedding.skeleton.bones):
        edges, curve = sections.edges[sections.span(bone)], carried[sections.span(bone)]
        assert set(map(frozenset, np.c_[edges, np.roll(edges, 1, axis=0)].tolist())) <= triangles
        assert np.linalg.norm(pose.joints[bone] - curve.mean(axis=0)) < 0.25 * diagonal(curve)


@given(seed=SEEDS)
def test_winding_numbers_agree_with_libigl_on_a_tangled_surface(seed):
    rng = np.random.default_rng(seed)
    vertices, faces = ball(rng)
    vertices, points = vertices + 0.5 * rng.normal(size=vertices.shape), 0.7 * rng.normal(size=(300, 3))
    assert (
        Rays(points).winding_numbers(vertices, faces) == igl.winding_number(vertices, faces, points).round()
    ).all()


@given(seed=SEEDS)
def test_caps_cover_any_points_even_on_a_tangled_cage(seed):
    rng = np.random.default_rng(seed)
    vertices, faces = ball(rng)
    cage = enclose.Cage(vertices + 0.3 * rng.normal(size=vertices.shape), faces, np.arange(len(vertices)))
    points = rng.normal(size=(20, 3))
    cage, outside = enclose.capped(cage, points, np.arange(len(points)))
    assert count_outside(cage.points, cage.faces, points) == outside == 0
    assert measures.topology(cage.faces)["closed"] and len(cage.seats) == len(cage.points)


def test_what_is_left_outside_is_counted(horse, monkeypatch):
    for name in ("FIRST_ROUNDS", "LATER_ROUNDS"):
        monkeypatch.setattr(enclose, name, 0)
    monkeypatch.setattr(enclose, "MOST_CAPS", 3)
    rig = rebuilt_with(horse)
    assert (
        count_outside(rig.rest.cage, rig.cage_faces, horse.clip.vertices[rig.embedding.frame])
        == rig.outside
        > 0
    )
