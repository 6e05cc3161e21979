"""Dynamic time warping in a band round a straight line, between frames as well as on them.

Each frame of the leading clip is one row, and is counted once, so that short paths have no advantage.
"""

from dataclasses import dataclass

import numpy as np

from tasks.geometry.kernel import kernel
from tasks.model.arrays import Floats, Ints
from tasks.timewarp.postures import Postures

COLUMNS_A_ROW = (12, 24)  # the least and the most; a tight slope limit needs finer steps
STIFFNESS = 1.5  # the price of (log slope)², in units of the mean distance that no warp removes
BLOCK = 32
TRIAL_ROWS, TRIAL_COLUMNS = 96, 2048


@dataclass(frozen=True)
class Line:
    """The follower's clock is offset + slope * the leader's."""

    offset: float
    slope: float


def best_line(leader: Postures, follower: Postures, rows: int, slopes: Floats, pace: float) -> Line:
    """The even pairing that fits best. Of near ties, the one nearest to `pace` and to starting together."""
    period, last = follower.playback.period, follower.playback.count - 1
    span = period or last
    trials = np.unique(np.linspace(0, rows - 1, min(rows, TRIAL_ROWS)).round())
    columns = np.linspace(0, span, min(4 * span, max(TRIAL_COLUMNS, span)) + 1)
    table, spacing = leader.at(trials).distances(follower.at(columns)), columns[1]
    costs = np.empty((len(slopes), len(columns)))
    for row, slope in enumerate(slopes):
        clock = columns + slope * trials[:, None]
        cells = (clock % period if period else clock.clip(0, last)) / spacing
        costs[row] = np.take_along_axis(table, cells.round().astype(int), axis=1).mean(axis=0)
        if not period:
            costs[row, clock[-1] > last] = np.inf
    delay = (np.minimum(columns, period - columns) if period else columns) / span
    costs = (costs + 1e-9) * (1 + STIFFNESS * np.log(slopes / pace)[:, None] ** 2) * (1 + 0.01 * delay)
    row, column = np.unravel_index(costs.argmin(), costs.shape)
    return Line(float(columns[column] % span), float(slopes[row]))


def stray_from(
    line: Line,
    leader: Postures,
    follower: Postures,
    rows: Ints,
    band: float,
    slopes: tuple[float, float],
    pinned: bool,
) -> Floats:
    """For these consecutive rows, the follower's clock less the line's. `slopes` are the limits."""
    freedom = max(slopes[1] / line.slope - 1, 1e-3)
    fine = int(np.clip(np.ceil(3 / freedom), *COLUMNS_A_ROW))
    spacing = line.slope / fine
    half = int(band / max(line.slope, 1) * fine)
    moves = np.arange(1 - fine, 10 * fine)
    pace = line.slope + moves * spacing
    moves = moves[(moves == 0) | ((pace >= slopes[0] - 1e-9) & (pace <= slopes[1] + 1e-9))]

    clock = line.offset + line.slope * rows[0] + spacing * np.arange(-half, (len(rows) - 1) * fine + half + 1)
    barred = (np.abs(clock - clock.clip(0, follower.playback.count - 1)) > 1e-6) & (
        not follower.playback.period
    )
    leading, following = leader.at(rows.astype(float)), follower.at(clock)
    cost = np.empty((len(rows), 2 * half + 1), np.float32)
    for first in range(0, len(rows), BLOCK):
        columns = slice(first * fine, (first + BLOCK - 1) * fine + 2 * half + 1)
        block = leading[first : first + BLOCK].distances(following[columns])
        block[:, barred[columns]] = np.inf
        cells = fine * np.arange(len(block))[:, None] + np.arange(2 * half + 1)
        cost[first : first + BLOCK] = np.take_along_axis(block, cells, axis=1)
    if pinned:
        cost[0, :half] = cost[-1, :half] = cost[0, half + 1 :] = cost[-1, half + 1 :] = np.inf

    # Where the clips are alike the warp is free to follow them. Where they are not, it stays nearly even.
    strain, floor = np.log1p(moves / fine) ** 2, 1e-7
    path = _cheapest_path(cost, moves, floor * strain)
    misfit = float(cost[np.arange(len(rows)), path].mean())
    return (_cheapest_path(cost, moves, (STIFFNESS * misfit + floor) * strain) - half) * spacing


@kernel
def _cheapest_path(cost: Floats, moves: Ints, prices: Floats) -> Ints:
    """A column for each row, where the columns of consecutive rows differ by one of the moves."""
    rows, width = cost.shape
    came = np.zeros((rows, width), np.int16)
    total = np.empty((2, width))
    for column in range(width):
        total[0, column] = cost[0, column] + 1e-12 * abs(column - width // 2)
    for row in range(1, rows):
        before, after = total[1 - row % 2], total[row % 2]
        for column in range(width):
            best = np.inf
            for move in range(len(moves)):
                origin = column - moves[move]
                if 0 <= origin < width and before[origin] + prices[move] < best:
                    best, came[row, column] = before[origin] + prices[move], moves[move]
            after[column] = best + cost[row, column]
    path = np.zeros(rows, np.int64)
    for column in range(width):
        if total[1 - rows % 2, column] < total[1 - rows % 2, path[-1]]:
            path[-1] = column
    for row in range(rows - 1, 0, -1):
        path[row - 1] = path[row] - came[row, path[row]]
    return path
