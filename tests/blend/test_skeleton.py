import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from tasks.blend.body import make_body
from tasks.blend.cage import NEW, recover
from tasks.blend.inverse_kinematics import reach
from tasks.blend.skeleton import Skeletons
from tasks.blend.track import chained
from tasks.geometry import quaternions as quat
from tasks.geometry.sampling import Taps
from tasks.model.timing import Playback
from tasks.rig.cage.carry import carry_rig
from tests.blend.staging import (
    TRANSFER,
    Pair,
    axis_length,
    bend,
    collapsed,
    framed,
    misfit,
    pose_error,
    rings,
)
from tests.creatures import bodies, damage, resample


@pytest.mark.parametrize(("degrees", "elbow"), [(120, False), (120, True), (110, True)])
def test_a_bar_is_bent_half_as_far_at_its_full_length(degrees, elbow):
    pair = Pair.of(bodies.bar(0).sequence, bodies.bar(degrees, elbow=elbow).sequence)
    middle = pair.play(frames=3).vertices[1]
    assert bend(middle) == pytest.approx(degrees / 2, abs=5)
    assert axis_length(middle) == pytest.approx(2, rel=0.03)


def test_the_ends_of_an_arch_are_not_planted_as_feet():
    straight, arch = (bodies.bar(turn, elbow=True).sequence for turn in (0, 120))
    result = Pair.of(straight, framed(arch, arch.vertices * [-1, -1, 1])).play(frames=3)
    assert result.motion.feet == () and axis_length(result.vertices[1]) == pytest.approx(2, rel=0.03)


def twisted(bar, degrees):
    points = bar.vertices[0]
    angles = np.outer(degrees, (points[:, 0] / 1.2 + 0.5).clip(0, 1) - 0.5)
    turns = Rotation.from_euler("x", angles.reshape(-1, 1), degrees=True)
    return turns.apply(np.tile(points, (len(degrees), 1))).reshape(len(degrees), -1, 3)


def test_twists_through_180_degrees_neither_pinch_nor_pop():
    bar = bodies.bar(0).sequence
    degrees = np.r_[0, np.linspace(100, 420, 33)]
    pair = Pair.of(
        framed(bar, twisted(bar, degrees)),
        framed(bar, twisted(bar, -degrees / 4)),
        source_rest=0,
        target_rest=0,
    )
    run = pair.play({"band": 0}, shape=0.5, motion=0.5, source_range=[1, 33], target_range=[1, 33], fps=48)
    radii = np.array(
        [np.linalg.norm(rings(f) - rings(f).mean(1, keepdims=True), axis=2)[8:-8] for f in run.vertices]
    )
    assert radii.min() > 0.09
    steps = np.linalg.norm(np.diff(run.vertices, axis=0), axis=2).max(axis=1)
    assert steps.max() < 1.5 * np.median(steps)


def test_turning_one_legs_bones_moves_no_other_leg(horse_camel):
    rig, clip = horse_camel.rigged.rigs[0], horse_camel.rigged.sequences[0]
    poses = tuple(carry_rig(rig, frame) for frame in clip.vertices)
    body = make_body(
        clip.faces,
        horse_camel.surface,
        0,
        rig,
        rig,
        poses,
        Playback(0, 14, 24),
        np.full(len(rig.rest.joints), rig.embedding.frame),
    )
    proxy = horse_camel.rigged.anatomies[0].proxy
    limb = body.skeleton.limb[
        rig.embedding.sections.labels[proxy.vertex_near(np.arange(clip.vertices.shape[1]))]
    ]
    rest = Skeletons(rig.rest.joints[None], chained(body.track.stance, body.skeleton.parents)[None])

    def rebuilt(posed):
        cage = recover(
            body.cage, posed.joints, posed.orientations, np.ones(1), Taps(np.array([[-1]]), np.ones((1, 1)))
        )
        return rig.coordinates @ cage[0, :, NEW]

    turn = quat.from_vector(np.array([0.8, 0, 0]))
    legs = [number for number, name in enumerate(body.skeleton.limb_names) if name.endswith("leg")]
    assert len(legs) == 4
    for leg in legs:
        posed, chain = rest.copy(), body.chains()[leg]
        posed.orientations[0, chain] = quat.compose(turn, rest.orientations[0, chain])
        posed.joints[0, chain] = rest.joints[0, chain[0]] + quat.rotate(
            turn, rest.joints[0, chain] - rest.joints[0, chain[0]]
        )
        moves = np.linalg.norm(rebuilt(posed) - rebuilt(rest), axis=1)
        assert moves[limb == leg].max() > 0.2
        assert moves[(limb != leg) & np.isin(limb, legs)].max() < 0.005


@pytest.fixture(scope="module")
def trotter():
    return bodies.quadruped(frames=12)


def test_a_morph_onto_itself_changes_nothing(horse_camel):
    horse = horse_camel.rigged.sequences[0]
    pair = Pair.of(horse, horse)
    assert np.abs(pair.play().vertices - pair.compatible(0)[np.arange(49) % 14]).max() < 0.01


def test_a_morph_onto_a_moved_z_up_copy_changes_nothing(trotter):
    copy = damage.z_up(damage.moved(trotter, heading=140, scale=30)).sequence
    pair = Pair.of(trotter.sequence, framed(copy, np.roll(copy.vertices, -5, axis=0)))
    run = pair.play(frames=25)
    assert (run.timeline.source_time - run.timeline.target_time) % 12 == pytest.approx(5, abs=0.1)
    assert np.abs(run.vertices - pair.compatible(0)[np.arange(25) % 12]).max() < 0.04
    placed = (
        pair.compatible(1)[7] @ run.motion.target_placement[:3, :3].T + run.motion.target_placement[:3, 3]
    )
    assert np.abs(placed - run.vertices[0]).max() < 0.04


def test_transfer_onto_one_still_of_a_remeshed_copy_with_loose_shells(trotter):
    source = damage.z_up(trotter).sequence
    copy = damage.moved(damage.with_shells(resample.remeshed(trotter)), 2).sequence
    pair = Pair.of(source, framed(copy, copy.vertices[:1]), source_rest=0)
    run = pair.play(**TRANSFER)
    assert pose_error(run.vertices, pair.compatible(1, copy.vertices), run.faces) < 0.5
    assert run.vertices[..., 2].min() > source.vertices[..., 2].min() - 0.005
    morph = pair.play()
    assert misfit(morph.vertices[-1], pair.compatible(1)[0]).max() < 1e-3
    assert collapsed(pair, morph) < 1


@given(st.integers(0, 1000))
def test_reaching_moves_the_foot_and_keeps_the_bones_lengths(seed):
    rng = np.random.default_rng(seed)
    bones = rng.normal([[0.3, -1, 0], [-0.5, -1, 0], [0.5, -1, 0], [1, 0, 0]], 0.1, (6, 4, 3))
    before = Skeletons(
        np.pad(bones.cumsum(axis=1), [(0, 0), (1, 0), (0, 0)]), np.tile([0.0, 0, 0, 1], (6, 5, 1))
    )
    after, shift = before.copy(), rng.uniform([-0.4, 0, -0.4], 0.4, (6, 3))
    reach(after, np.arange(5), 3, shift)
    assert after.joints[:, 3:] == pytest.approx(before.joints[:, 3:] + shift[:, None], abs=1e-3)
    assert np.diff(after.joints, axis=1) == pytest.approx(quat.rotate(after.orientations[:, :-1], bones))


@given(st.integers(0, 1000))
def test_quaternions_agree_with_scipy(seed):
    one, other = (Rotation.from_quat(q) for q in np.random.default_rng(seed).normal(size=(2, 20, 4)))
    product = quat.compose(quat.from_matrix(one.as_matrix()), quat.from_vector(other.as_rotvec()))
    assert quat.to_matrix(product) == pytest.approx((one * other).as_matrix())
    assert quat.to_vector(quat.shortest(product)) == pytest.approx((one * other).as_rotvec())


@pytest.mark.parametrize(
    "degrees", [np.linspace(0, 250, 26), np.linspace(230, 20, 22), np.linspace(150, 200, 9)]
)
def test_a_turn_is_followed_past_180_degrees(degrees):
    turns = Rotation.from_euler("z", degrees[:, None], degrees=True).as_matrix()
    assert np.degrees(quat.to_vector(quat.continuous(quat.from_matrix(turns)))[:, 2]) == pytest.approx(
        degrees
    )
