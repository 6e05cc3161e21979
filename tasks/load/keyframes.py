"""When to sample a keyframed animation."""

from pathlib import Path

import numpy as np

from tasks.load.checks import bad_file, check_size
from tasks.model.arrays import Floats
from tasks.model.sequence import DEFAULT_FPS

SAME_TIME = 5e-4  # seconds
SPARSE_FPS = 6


def tidy_rate(fps: float) -> float:
    """Undo the rounding of key times, so that 23.99999 is 24."""
    return next((round(fps, digits) for digits in (0, 3) if abs(round(fps, digits) - fps) < 1e-4 * fps), fps)


def sample_times(path: Path, keys: Floats, notes: list[str]) -> tuple[Floats, float]:
    """Even times from the first key to the last, at the keys' usual rate; and that rate. In seconds."""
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
    fps = tidy_rate(float(steps / duration))
    if fps < SPARSE_FPS:
        notes.append(
            f"Its keys are far apart, so it has {steps + 1} frames at {fps:g} fps. Bake it for more."
        )
    return np.linspace(keys[0], keys[-1], steps + 1), fps
