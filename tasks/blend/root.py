"""The root's path. Velocities are blended, not positions, so clips need not share a place or a heading."""

from dataclasses import dataclass

import numpy as np

from tasks.blend.body import Body
from tasks.blend.ground import Ground
from tasks.blend.skeleton import mixed
from tasks.geometry.level import to_level
from tasks.geometry.sampling import Taps, smoothed
from tasks.model.arrays import Floats
from tasks.model.timing import Cues

BELT_SECONDS = 0.15
SLIGHT_VEER = 0.2  # radians
WALKING = 0.1  # body heights a second


@dataclass(frozen=True, eq=False)
class Journey:
    """T' is the number of frames, and one more in a loop: the first frame of the next lap."""

    clocks: Floats  # [2, T']
    strides: Floats  # [2, T'] the result's legs against each side's
    course: Floats  # [T']
    level: Floats  # [T'] complex
    heights: Floats  # [T]
    belt: Floats  # [T' - 1] the ground's steps, complex
    in_place: Floats  # [T' - 1] the share of the motion that comes from clips that stay in place

    @property
    def lap(self) -> tuple[complex, complex]:
        """The turn and the shift from the first frame to the last."""
        turn = complex(np.exp(1j * (self.course[-1] - self.course[0])))
        return turn, complex(self.level[-1] - turn * self.level[0])


def _between(values: Floats) -> Floats:
    return (values[..., 1:] + values[..., :-1]) / 2


def _veer(bodies: tuple[Body, ...], ground: Ground) -> float:
    """The turn that makes two loops run the same way. Rest frames only nearly tell, as bodies sway."""
    ways = []
    for body, footing in zip(bodies, ground.sides, strict=True):
        track, period = body.track, body.track.playback.period
        way = (track.steps * np.exp(-1j * track.course[:period])).mean() - footing.belt if period else 0
        ways.append(way * (abs(way) * track.playback.fps > WALKING * footing.height))
    angle = float(np.angle(ways[0] * np.conjugate(ways[1]))) if all(ways) else 0.0
    return angle if abs(angle) < SLIGHT_VEER else 0.0


def travel(
    bodies: tuple[Body, ...], ground: Ground, cues: Cues, taps: tuple[Taps, ...], growth: Floats
) -> Journey:
    count, up, clocks = len(growth), bodies[0].up, cues.clocks
    if cues.lap is not None:
        clocks = np.c_[clocks, clocks[:, 0] + cues.lap]
    frames = np.arange(clocks.shape[1]) % count
    shape, motion = cues.timeline.shape_weight[frames], cues.timeline.motion_weight[frames]
    legs = [footing.leg for footing in ground.sides]
    strides = growth[frames] * mixed(legs, shape) / np.array(legs)[:, None]
    routes = [body.track.route(clock) for body, clock in zip(bodies, clocks, strict=True)]
    courses, places = (np.array(values) for values in zip(*routes, strict=True))

    course = courses[0, 0] + np.r_[0, mixed(np.diff(courses), _between(motion)).cumsum()]
    course += motion * _veer(bodies, ground)
    ahead = np.diff(places) * np.exp(1j * _between(course - courses))
    steps = mixed(ahead * _between(strides), _between(motion))
    first = bodies[0].track
    start = to_level(first.root[0], up) + np.diff(first.route(np.array([0, clocks[0, 0]]))[1])[0]
    belts = np.array([[footing.belt] for footing in ground.sides]) * np.diff(clocks) * _between(strides)

    # The warp hurries and holds back the clips within a stride, which the ground should not follow.
    belt, mixing = mixed(belts, _between(motion)), _between(16 * motion * (1 - motion)).clip(0, 1)
    belt += mixing * (smoothed(belt, BELT_SECONDS * cues.timeline.fps, cues.cyclic) - belt)
    treadmills = [footing.belt != 0 for footing in ground.sides]
    stills = [playback.still for playback in cues.playbacks]

    # Heights are taken from the ground, so that they grow with the body.
    base, rests, bobs = ground.sides[0].ground, [], []
    for body, at, raised, stride in zip(bodies, taps, (0, ground.raised), strides, strict=True):
        rests.append(body.track.rest_root @ up + raised - base)
        bobs.append((at.of(body.track.root) - body.track.rest_root) @ up * stride[:count])
    return Journey(
        clocks,
        strides,
        course,
        start + np.r_[0, steps.cumsum()],
        base + growth * mixed(rests, shape[:count]) + mixed(bobs, motion[:count]),
        belt * np.exp(1j * course[:-1]),
        np.where(stills, treadmills[::-1], treadmills) @ [1 - _between(motion), _between(motion)],
    )
