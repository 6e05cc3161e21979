"""In-place locomotion: keyed leg swings, corrected by inverse kinematics so that feet stay planted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import least_squares

from data.figure import Chain, Pose, Skin, smoothstep, turns
from tasks.model.arrays import Floats

Keys = Mapping[float, Sequence[float]]  # for a phase since landing, the degrees that each bone has swung back

# How readily each joint above the foot leaves its keys. A loaded foreleg keeps its knee straight.
GIVE = {"foreleg": (0.7, 1, 1, 0.2, 1.5), "hindleg": (1, 1, 1, 1)}


@dataclass(frozen=True)
class Step:
    """One leg's cycle. Its last bone is the foot."""

    lands: float  # the phase of the gait at which the foot comes down
    ahead: float  # how far ahead of its rest position
    keys: Keys


@dataclass(frozen=True)
class Gait:
    frames: int
    stride: float  # how far the ground moves in one cycle
    stance: float  # the part of a cycle that a foot spends on the ground
    clearance: float  # the least height of a foot in mid-swing
    carriage: Callable[[float], Pose]  # everything but the legs, at a phase from 0 to 1
    steps: Mapping[str, Step]


def wave(phase: float | Floats, peak: float | Floats, beats: int = 1) -> Floats:
    return np.cos(2 * np.pi * beats * (np.asarray(phase) - peak))


def animate(skin: Skin, gait: Gait) -> Floats:
    """One cycle [frames, n, 3], without a repeated last frame."""
    frames = []
    for phase in np.arange(gait.frames) / gait.frames:
        pose = gait.carriage(phase)
        for index, leg in enumerate(skin.chains):
            if leg.name in gait.steps:
                foot = skin.vertices[(skin.owner == index) & (skin.vertices[:, 1] < leg.points[-2, 1])]
                pose[leg.name] = _place_leg(leg, foot, pose[leg.name][1][0], gait, phase)
        frames.append(skin.posed(pose))
    return np.array(frames)


def _place_leg(leg: Chain, foot: Floats, root: Floats, gait: Gait, phase: float) -> tuple[Floats, Floats]:
    step, ankle = gait.steps[leg.name], leg.points[-2]
    phase = (phase - step.lands) % 1
    keys = [*step.keys.values(), step.keys[0]]
    keyed = CubicSpline([*step.keys, 1], keys, bc_type="periodic")(phase)

    swing = max(phase - gait.stance, 0) / (1 - gait.stance)
    free = smoothstep(np.array(min(swing, 1 - swing) / 0.25))
    keyed[-1] *= smoothstep(2 * free)

    def placed(change: Floats) -> tuple[Floats, Floats]:
        """`change` bends each joint above the foot, then leans the leg sideways."""
        rotations = turns(np.outer(keyed + np.r_[change[:-1].cumsum(), 0], [1, 0, 0]))
        rotations[:-1] = turns([[0, 0, change[-1]]]) @ rotations[:-1]
        return leg.placed(root, rotations)

    unchanged = np.zeros(len(keyed))
    rotations, joints = placed(unchanged)
    # Off the ground, the planted position coasts to a halt while the keys take over.
    since = phase if swing < 0.5 else phase - 1
    on_ground = np.clip(since, 0, gait.stance)
    travel = gait.stride * (on_ground + 0.03 * np.tanh((since - on_ground) / 0.03))
    planted = ankle + np.array([0, 0, step.ahead - travel])
    goal = planted + free * (joints[-2] - planted)
    sole = ((foot - ankle) @ rotations[-1, 1]).min()
    goal[1] = max(goal[1], gait.clearance * np.sin(np.pi * swing) ** 0.7 - sole)

    def misfit(change: Floats) -> Floats:
        return np.r_[1e5 * (placed(change)[1][-2] - goal), change / [*GIVE[leg.name.split("_")[1]], 1]]

    rotations, joints = placed(least_squares(misfit, unchanged, method="lm", max_nfev=5000).x)
    if not swing and np.linalg.norm(joints[-2] - goal) > 1e-5:
        raise ValueError(f"The {leg.name} cannot reach the ground {phase:.2f} of a cycle after it lands.")
    return rotations, joints
