"""The samples of an Alembic property, and the values between them."""

from pathlib import Path
from typing import Any

import numpy as np
from alembic3d import Abc

from tasks.load.checks import check_size, cut_off
from tasks.load.scene_clip import Track
from tasks.load.visibility import Switch
from tasks.model.arrays import Floats

ON_SAMPLE = 1e-4  # of the way to the next: exporters round their times
INHERITED, HIDDEN = -1, 0


class Samples:
    def __init__(self, path: Path, source: Any) -> None:
        """`source` is a property or a schema."""
        self.source, count, clock = source, source.getNumSamples(), source.getTimeSampling()
        check_size(path, count, 0)
        self.keys = np.array([clock.getSampleTime(k) for k in range(max(count, 1))])
        if not (np.diff(self.keys) > 0).all():
            raise cut_off(path, "the times of its samples do not rise")

    @property
    def track(self) -> Track:
        return Track(self.keys if len(self.keys) > 1 else self.keys[:0], not self.source.isConstant())

    def __getitem__(self, index: int) -> Any:
        # The bindings take even a whole number for a time.
        return self.source.getValue(Abc.ISampleSelector(float(self.keys[index])))

    def place(self, time: float) -> tuple[int, float]:
        """The sample in force, and how far the time is on the way to the next."""
        position = float(np.interp(time, self.keys, np.arange(len(self.keys))))
        index = int(position + ON_SAMPLE)
        return index, position - index if position - index > ON_SAMPLE else 0

    def held(self, time: float) -> Any:
        return self[self.place(time)[0]]


def visibility(path: Path, item: Any, parent: Switch) -> Switch:
    properties = item.getProperties()
    if not any(header.getName() == "visible" for header in properties.propertyheaders):
        return parent
    samples = Samples(path, properties.getProperty("visible"))
    keys = np.union1d(samples.keys, parent.keys)
    states = np.array([samples.held(key) for key in keys])
    values = np.where(states == INHERITED, parent.at(keys), states != HIDDEN)
    return Switch(keys, values) if values.any() != values.all() else Switch(keys[:0], values[:1])


def points_at(samples: Samples, time: float) -> Floats:
    index, share = samples.place(time)
    points = np.array(samples[index]).reshape(-1, 3)
    if share and (after := np.array(samples[index + 1])).shape == points.shape:
        return points + share * (after - points)
    return points


def matrix_at(transforms: tuple[Samples, ...], time: float) -> Floats:
    """For row vectors, under these transforms from the root down."""
    world = np.eye(4)
    for samples in transforms:
        index, share = samples.place(time)
        sample = samples[index]
        matrix = _matrix(sample)
        if share:
            matrix = _between(matrix, _matrix(samples[index + 1]), share)
        world = matrix @ world if sample.getInheritsXforms() else matrix
    return world


def _matrix(sample: Any) -> Floats:
    matrix = sample.getMatrix()
    return np.array([[matrix[row][column] for column in range(4)] for row in range(4)])


def _between(one: Floats, other: Floats, share: float) -> Floats:
    """The rotation is mixed apart from the stretch (Shoemake and Duff 1992), so that nothing shrinks."""
    from scipy.linalg import polar
    from scipy.spatial.transform import Rotation, Slerp

    mixed, linear = one + share * (other - one), np.array([one, other])[:, :3, :3]
    volumes = np.linalg.det(linear)
    if volumes.prod() > 0:
        sign = np.sign(volumes[0])
        turns, stretches = zip(*(polar(sign * own, "left") for own in linear), strict=True)
        turn = Slerp([0, 1], Rotation.from_matrix(turns))(share).as_matrix()
        mixed[:3, :3] = sign * (stretches[0] + share * (stretches[1] - stretches[0])) @ turn
    return mixed
