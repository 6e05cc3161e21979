"""When to sample a keyframed animation."""

from pathlib import Path

import numpy as np

from tasks.load.checks import bad_file, check_size
from tasks.model.arrays import Floats
from tasks.model.sequence import DEFAULT_FPS

SAME_TIME = 5e-4  # seconds
# Keys on nearly every frame are baked if they come this fast, or if there are so many.
BAKED_FPS, BAKED_KEYS, BAKED_SHARE = 8, 25, 0.75
SMOOTH_FPS = 20
COMMON_RATES = (24, 30, 25, 48, 50, 60)
FINEST_FPS = 120


def tidy_rate(fps: float) -> float:
    """Undo the rounding of key times, so that 23.99999 is 24."""
    return next((round(fps, digits) for digits in (0, 3) if abs(round(fps, digits) - fps) < 1e-4 * fps), fps)


def lie_on_frames(keys: Floats, fps: float) -> bool:
    """Whether frames at this rate from the first of the sorted `keys` meet all the others."""
    frames = (keys - keys[0]) * fps
    return bool(np.abs(frames - frames.round()).max() <= SAME_TIME * fps)


def sample_times(path: Path, keys: Floats, notes: list[str]) -> tuple[Floats, float]:
    """Even times from the first key to the last, and their rate. In seconds.

    Baked keys are the frames. Sparse or uneven ones get a rate that is smooth and meets each of them.
    """
    keys = np.unique(keys).astype(float)
    if not np.isfinite(keys).all():
        raise bad_file(path, "a key's time is NaN or infinite")
    distinct = keys[np.diff(keys, prepend=-np.inf) > SAME_TIME]
    if len(distinct) < 2:
        return distinct if len(distinct) else np.zeros(1), DEFAULT_FPS
    gaps, duration = np.sort(np.diff(distinct)), keys[-1] - keys[0]
    # The mean of the gaps near the median is free of the rounding that any single gap has.
    usual = gaps[np.abs(gaps / gaps[(len(gaps) - 1) // 2] - 1) < 0.05].mean()
    steps = round(duration / usual)
    check_size(path, steps + 1, 0)
    if (rate := _finer_rate(distinct, steps / duration)) is not None:
        steps = max(round(duration * rate), 1)
        check_size(path, steps + 1, 0)
        notes.append(f"Its keys are sparse or uneven, so it is sampled at {rate:g} frames a second.")
    fps = tidy_rate(float(steps / duration))
    return np.linspace(keys[0], keys[-1], steps + 1), fps


def _finer_rate(keys: Floats, usual: float) -> int | None:
    """None if the keys' `usual` rate will do."""
    gaps = np.diff(keys) * usual  # in frames
    is_full = len(gaps) >= BAKED_SHARE * gaps.sum() and np.abs(gaps - gaps.round().clip(1)).max() < 0.1
    if is_full and (usual > BAKED_FPS - 0.01 or len(keys) >= BAKED_KEYS):
        return None
    if usual >= SMOOTH_FPS:
        if gaps.min() > BAKED_SHARE:
            return None
        return next((rate for rate in COMMON_RATES if rate > usual and lie_on_frames(keys, rate)), None)
    rates = (*COMMON_RATES, *range(COMMON_RATES[0], FINEST_FPS))
    return next((rate for rate in rates if lie_on_frames(keys, rate)), FINEST_FPS)
