import numpy as np
import pytest
from scipy.spatial import KDTree

from tasks.model.sequence import MeshSequence
from tests.creatures import bodies, damage, resample
from tests.creatures.measures import SPHERE, distance_to, euler_number, shells, topology, volume

LEGS = {f"{side}_{leg}" for side in ("left", "right") for leg in ("foreleg", "hindleg")}


@pytest.fixture(scope="module")
def dog():
    return bodies.quadruped(frames=4)


@pytest.mark.parametrize(
    ("make", "options", "tips"),
    [
        (bodies.quadruped, {"head": False, "tail": 0}, LEGS),
        (
            bodies.quadruped,
            {"tusks": True, "antlers": True},
            LEGS | {"head", "tail", "left_tusk", "right_tusk", "left_antler", "right_antler"},
        ),
        (bodies.person, {}, {"head", "left_arm", "right_arm", "left_leg", "right_leg"}),
        (bodies.bird, {}, {"head", "tail", "left_wing", "right_wing", "left_leg", "right_leg"}),
        (bodies.tube, {}, {"head", "tail"}),
        (bodies.blob, {}, set()),
    ],
)
def test_bodies_are_exactly_symmetric_spheres_with_named_tips(make, options, tips):
    body = make(symmetric=True, **options)
    [rest], faces = body.sequence.vertices, body.sequence.faces
    assert topology(faces) == SPHERE and volume(rest, faces) > 0
    assert 1500 <= len(rest) <= 3000
    assert np.array_equal(rest[body.twin], rest * [-1, 1, 1])
    assert set(map(frozenset, body.twin[faces].tolist())) == set(map(frozenset, faces.tolist()))
    assert set(body.tips) == tips
    for name, tip in body.tips.items():
        side = {"left": 1, "right": -1}.get(name.split("_")[0], 0)
        assert np.sign(rest[tip, 0]) == side


def test_a_clip_swings_opposite_legs_in_turn(dog):
    left, right = (dog.sequence.vertices[:, dog.tips[f"{side}_foreleg"], 2] for side in ("left", "right"))
    assert np.ptp(left) > 0.3
    assert left == pytest.approx(np.roll(right, 2), abs=0.05)


@pytest.mark.parametrize("elbow", [False, True])
def test_a_bar_bends_by_its_angle_and_keeps_its_length(elbow):
    bar = bodies.bar([0, 120], elbow=elbow).sequence
    assert topology(bar.faces) == SPHERE and volume(bar.vertices[0], bar.faces) > 0
    for frame, degrees in zip(bar.vertices, [0, 120], strict=True):
        steps = np.diff(np.vstack([frame[0], frame[1:-1].reshape(81, 20, 3).mean(1), frame[-1]]), axis=0)
        assert np.linalg.norm(steps, axis=1).sum() == pytest.approx(2, rel=1e-3)
        assert np.degrees(np.ptp(np.arctan2(steps[:, 1], steps[:, 0]))) == pytest.approx(degrees, abs=0.5)


@pytest.mark.parametrize(
    ("harm", "changes"),
    [
        (damage.shuffled, {}),
        (damage.inverted, {}),
        (damage.with_slivers, {}),
        (damage.with_unused_vertices, {}),
        (damage.mixed_winding, {"oriented": False}),
        (damage.with_holes, {"closed": False, "euler": -3}),
        (damage.with_handle, {"euler": 0}),
        (damage.with_fins, {"closed": False, "manifold": False, "oriented": False}),
        (damage.with_shells, {"shells": 9, "euler": 18}),
        (resample.decimated, {}),
        (resample.remeshed, {}),
    ],
)
def test_damage_does_what_it_says_and_keeps_the_truth(dog, harm, changes):
    harmed = harm(damage.shuffled(dog, seed=1))
    assert topology(harmed.sequence.faces) == SPHERE | changes
    before, after = dog.sequence.vertices, harmed.sequence.vertices
    assert np.array_equal(before[:, harmed.markers[:, 0]], after[:, harmed.markers[:, 1]])
    for name, tip in dog.tips.items():
        assert np.array_equal(before[:, tip], after[:, harmed.tips[name]])


def test_moving_and_inverting(dog):
    rest, faces = dog.sequence.vertices[0], dog.sequence.faces
    turned = damage.z_up(damage.moved(dog.sequence, heading=90, scale=2, shift=(0, 1, 0)))
    assert turned.sequence.vertices[0] == pytest.approx(2 * rest[:, [2, 0, 1]] + [0, 0, 1], abs=1e-5)
    assert volume(rest, damage.inverted(dog).sequence.faces) == pytest.approx(-volume(rest, faces))


def test_bodies_in_pieces_still_cover_the_body(dog):
    patches, robot = damage.in_patches(dog).sequence, damage.in_solid_parts(dog).sequence
    assert shells(patches.faces) >= 40 and not topology(patches.faces)["closed"]
    assert topology(robot.faces) == SPHERE | {"shells": 30, "euler": 60}
    assert volume(robot.vertices[0], robot.faces) > volume(dog.sequence.vertices[0], dog.sequence.faces)
    for pieces in (patches, robot):
        assert np.median(distance_to(pieces, 2, dog.sequence.vertices[2])) < 0.01
    gaps = KDTree(patches.vertices[0]).query(patches.vertices[0], 2)[0][:, 1]
    assert gaps.min() > 0


def test_vertex_counts_are_met(dog):
    fine = resample.subdivided(dog, 20_000).sequence
    assert fine.vertices.shape == (4, 20_000, 3) and topology(fine.faces) == SPHERE
    assert distance_to(dog.sequence, 3, fine.vertices[3]).max() < 1e-5
    assert resample.decimated(dog).sequence.vertices.shape == (4, 300, 3)


def test_a_remeshed_scan_follows_every_frame_on_other_edges(shared_data):
    with np.load(shared_data / "horse_poses.npz") as file:
        scan = MeshSequence(file["vertices"], file["faces"])
    copy = resample.remeshed(scan)
    vertices, size = copy.sequence.vertices, np.linalg.norm(np.ptp(scan.vertices[0], axis=0))
    assert len(copy.markers) == 100 and euler_number(copy.sequence.faces) == euler_number(scan.faces)
    assert distance_to(scan, 5, vertices[5]).max() < 1e-5 * size
    assert np.quantile(distance_to(copy.sequence, 5, scan.vertices[5]), 0.99) < 0.004 * size
    inherited = KDTree(scan.vertices[0]).query(vertices[0])[0] == 0
    assert inherited[resample.edges_of(copy.sequence.faces)[0]].all(1).mean() < 0.05
