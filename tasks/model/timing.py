"""How each clip plays, and how their frames pair up. Pairs hold the source's, then the target's."""

from dataclasses import dataclass

from tasks.model.arrays import Floats
from tasks.model.morph import Timeline


@dataclass(frozen=True)
class Playback:
    """The frames of an input that are used. Its clock counts them from 0, and runs on past a loop's end."""

    first: int
    count: int
    fps: float
    period: int = 0  # frames in the loop, which leaves out a repeated last one; 0 if it does not loop
    cycles: int = 1  # strides in the loop
    gapped: bool = False  # the loop does not close exactly, so the gap is spread over it
    flowing: bool = True  # false for a still, or a set of unrelated poses

    @property
    def still(self) -> bool:
        return self.count == 1

    @property
    def cycle(self) -> float:
        return self.period / self.cycles


@dataclass(frozen=True, eq=False)
class TimeWarp:
    """A curve through pairs of clock readings. Both rise strictly along it, except a still's."""

    playbacks: tuple[Playback, Playback]
    clocks: Floats  # [2, K]
    periodic: bool  # the curve repeats: its last point is its first, one lap later
    cost: Floats  # [r, c] RMS distance between matching joints, in % of sqrt(area), for plotting
    cost_clocks: tuple[Floats, Floats]  # [r] and [c] the readings at which `cost` is sampled
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Cues:
    """What each output frame is made of."""

    timeline: Timeline
    playbacks: tuple[Playback, Playback]
    clocks: Floats  # [2, T]
    lap: Floats | None  # [2] if the result is a loop, how far each clock advances in it
    notes: tuple[str, ...] = ()

    @property
    def cyclic(self) -> bool:
        return self.lap is not None
