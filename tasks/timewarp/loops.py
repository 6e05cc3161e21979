"""Find out whether a clip loops, and how many strides the loop holds."""

from dataclasses import replace

import numpy as np

from tasks.geometry.level import headings, to_level
from tasks.geometry.mesh import diagonal
from tasks.geometry.sampling import seam_gap
from tasks.model.arrays import Floats
from tasks.model.errors import require
from tasks.model.timing import Playback

# Distances are RMS over the body, as shares of its diagonal.
WIDEST_GAP = 0.02
ROUNDING = 1e-5
GAP_TO_RANGE = 0.3  # a slight one-way motion also ends near its start, but is no loop
UNUSUAL = 1.3  # times the most that is seen inside the clip
STARTLING, STARTLED_SHARE = 3, 1 / 3  # times the most that a point does elsewhere, and how many points must
JUMP, JERKY = 0.03, 1.45  # unrelated poses are far apart, with second differences √3 times the first
SHORTEST_LOOP = 4
REPEATING = 0.75  # the share of the motion's energy that must repeat with each stride


def find_playback(points: Floats, up: Floats, whole: Playback, loops: bool | None = None) -> Playback:
    """How the clip with these points [F, k, 3] plays. `loops` overrides the finding."""
    count = whole.count
    require(
        not loops or count > SHORTEST_LOOP,
        f"A clip of {count} frames is too short to loop. Leave timewarp.source_loops and target_loops unset.",
    )
    poses = _in_place(points, up)
    step, bend = _sizes(np.diff(poses, axis=0)), _sizes(np.diff(poses, 2, axis=0))
    jumps = count > 2 and np.median(step) > JUMP and np.median(bend) > JERKY * np.median(step)
    if count == 1 or (jumps and not loops):
        return replace(whole, flowing=False)
    if count <= SHORTEST_LOOP or loops is False:
        return whole

    gaps = {period: seam_gap(count, period).of(poses) for period in (count, count - 1)}
    period = min(gaps, key=lambda period: np.linalg.norm(gaps[period]))
    gap = np.linalg.norm(gaps[period])
    # Without a repeated frame the gap is estimated, and lively motion looks like a gap too.
    jolts = np.abs(np.diff(poses, 3, axis=0)) / 2 * (period == count)
    noise = UNUSUAL * _sizes(jolts).max()
    # Jolting feet can hide a gap in the whole, but not in the calm parts of the body.
    startled = (np.abs(gaps[period]) > STARTLING * jolts.max(axis=0)).reshape(3, -1).any(axis=0)
    gapped = bool(gap > ROUNDING and (gap > noise or startled.mean() > STARTLED_SHARE))
    closed = poses[:period] - gapped * np.outer(np.arange(period) / period, gaps[period])
    kink = _sizes(np.diff(closed[[-2, -1, 0, 1]], 2, axis=0)).max()
    tolerance = min(WIDEST_GAP, GAP_TO_RANGE * _sizes(poses - poses[0]).max()) + ROUNDING
    # A pop in the middle of a clip must not excuse any ending.
    usual = min(noise, np.median(step))
    if loops or (gap <= np.hypot(tolerance, usual) and kink <= UNUSUAL * bend.max() + tolerance / 4):
        return replace(whole, period=period, cycles=_strides(closed), gapped=gapped)
    return whole


def _in_place(points: Floats, up: Floats) -> Floats:
    """[F, 3k]: each frame without its heading and level position."""
    level = to_level(points, up)
    level -= level.mean(axis=1, keepdims=True)
    level *= np.exp(-1j * headings(level, level[0]))[:, None]
    return np.c_[level.real, level.imag, points @ up] / (diagonal(points[0]) * np.sqrt(points.shape[1]))


def _sizes(poses: Floats) -> Floats:
    return np.linalg.norm(poses, axis=1)


def _strides(loop: Floats) -> int:
    energy = (np.abs(np.fft.rfft(loop - loop.mean(axis=0), axis=0)) ** 2).sum(axis=1)
    if loop.std(axis=0).max() < ROUNDING:
        return 1
    counts = range(1, len(loop) // SHORTEST_LOOP + 1)
    return max(count for count in counts if energy[::count].sum() >= REPEATING * energy.sum())
