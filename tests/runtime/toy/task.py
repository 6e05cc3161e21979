import logging
import os
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tasks.model.errors import GeometryError
from tasks.runtime.files import atomic_file
from tasks.runtime.task import step_task

HELD_FRAME = 5


@dataclass(frozen=True, eq=False)
class Body:
    points: np.ndarray


@step_task("model")
def model(size):
    logging.getLogger("tasks.toy").info("Modelled <b>%d</b> points", size)
    return Body(np.random.default_rng(0).normal(size=(3, size)).T)


@step_task("pose")
def pose(frames, body, gain, gate):
    return tuple(one_pose(frame, body, gain, gate) for frame in frames)


def one_pose(frame, body, gain, gate):
    if gain < 0:
        raise GeometryError("The gain is negative.")
    if frame == HELD_FRAME and gate and (Path(gate) / "closed").exists():
        logging.getLogger("tasks.toy").warning("At the gate")
        (Path(gate) / f"waiting-{os.getpid()}").touch()
        while (Path(gate) / "closed").exists():
            time.sleep(0.02)
    return body.points @ np.linalg.qr(np.random.default_rng(frame).normal(size=(3, 3)))[0] * gain


@step_task("save", cached=False)
def save(path, frames):
    with atomic_file(path) as draft:
        np.save(draft, frames)
