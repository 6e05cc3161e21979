"""Walk along the time warp at a pace that passes from the source's to the target's."""

from bisect import bisect_right

import numpy as np

from tasks.model.arrays import Floats
from tasks.model.timing import TimeWarp

MOST_HURRY = 1.0  # the log of the most that the middle is sped up or slowed to spare the ends


class Walker:
    """A place on the curve is a fractional index of its points. The curve repeats beyond its ends."""

    def __init__(self, warp: TimeWarp, fps: float) -> None:
        self._clocks: list[list[float]] = warp.clocks.tolist()
        self._rates = [playback.fps / fps for playback in warp.playbacks]
        self.moving = [side for side, playback in enumerate(warp.playbacks) if not playback.still]
        self.lap = warp.clocks.shape[1] - 1

    def clock(self, side: int, place: float) -> float:
        clock = self._clocks[side]
        whole, share = divmod(place, 1)
        laps, index = divmod(int(whole), self.lap)
        return laps * (clock[-1] - clock[0]) + clock[index] + share * (clock[index + 1] - clock[index])

    def place(self, side: int, reading: float) -> float:
        clock = self._clocks[side]
        laps, within = divmod(reading - clock[0], clock[-1] - clock[0])
        index = min(bisect_right(clock, clock[0] + within), self.lap) - 1
        return (
            laps * self.lap + index + (clock[0] + within - clock[index]) / (clock[index + 1] - clock[index])
        )

    def walk(self, start: float, motion: Floats, speeds: Floats | float = 1.0) -> list[float]:
        """A place for each motion weight. Each step is a geometric mean of the two clips' own steps."""
        places, between = [start], (motion[1:] + motion[:-1]) / 2
        for weight, speed in zip(between.tolist(), (speeds * np.ones(len(between))).tolist(), strict=True):
            here = places[-1]
            own = [self.place(s, self.clock(s, here) + speed * self._rates[s]) - here for s in self.moving]
            places.append(here + max(own[0], 0) ** (1 - weight) * max(own[-1], 0) ** weight)
        return places

    def arrive(self, start: float, goal: float, motion: Floats) -> tuple[list[float], float]:
        """A walk that ends at the goal, and the factor by which even its ends had to be sped up for that."""
        between = (motion[1:] + motion[:-1]) / 2
        middle = 4 * between * (1 - between) * (np.ptp(motion) > 0)
        most = MOST_HURRY * bool(middle.any())

        def attempt(hurry: float) -> tuple[list[float], float]:
            local = np.clip(hurry, -most, most)
            places = self.walk(start, motion, np.exp(local * middle + hurry - local))
            return places, float(np.log((places[-1] - start) / (goal - start)))

        hurry, gain, bounds = 0.0, 1.0, [-20.0, 20.0]
        places, miss = attempt(hurry)
        while abs(miss) > 1e-11 and bounds[1] - bounds[0] > 1e-12:
            bounds[miss > 0] = hurry
            guess = hurry - miss / gain
            guess = guess if bounds[0] < guess < bounds[1] else sum(bounds) / 2
            places, next_miss = attempt(guess)
            hurry, miss, gain = guess, next_miss, max((next_miss - miss) / (guess - hurry), 1e-3)
        return places, float(np.exp(hurry - np.clip(hurry, -most, most)))
