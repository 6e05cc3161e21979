import logging
import os
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tasks.model.errors import GeometryError
from tasks.runtime.files import atomic_file
from tasks.runtime.task import task

HELD_FRAME = 5


@dataclass(frozen=True, eq=False)
class Body:
    points: np.ndarray


@task(step="model")
def model(size):
    logging.getLogger("tasks.toy").info("Modelled <b>%d</b> points", size)
    return Body(np.random.default_rng(0).normal(size=(3, size)).T)


@task(step="pose")
def pose(frame, body, gain, gate):
    if gain < 0:
        raise GeometryError("The gain is negative.")
    if frame == HELD_FRAME and gate and (Path(gate) / "closed").exists():
        (Path(gate) / f"waiting-{os.getpid()}").touch()
        while (Path(gate) / "closed").exists():
            time.sleep(0.02)
    return body.points @ np.linalg.qr(np.random.default_rng(frame).normal(size=(3, 3)))[0] * gain


@task(step="save", cache=False)
def save(path, frames):
    with atomic_file(path) as draft:
        np.save(draft, frames)
