"""What a writer is given: an animated mesh, and how its colours change."""

from dataclasses import dataclass

import numpy as np

from tasks.model.appearance import Appearance
from tasks.model.arrays import Floats, Ints
from tasks.model.sequence import MeshSequence


@dataclass(frozen=True, eq=False)
class Fade:
    """The colours pass from those of the sequence's appearance to `colors`."""

    colors: Floats  # [N, 3]
    weight: Floats  # [T]

    def at(self, frame: int, start: Floats) -> Floats:
        return start + np.float32(self.weight[frame]) * (self.colors - start)


@dataclass(frozen=True, eq=False)
class Clip:
    sequence: MeshSequence
    fade: Fade | None = None

    @property
    def look(self) -> Appearance:
        return self.sequence.appearance or Appearance()


def split_at_seams(faces: Ints, count: int, corner_data: list[Floats]) -> tuple[Ints, Ints, Ints]:
    """Duplicate each vertex whose corners disagree about `corner_data` (each [m, 3, k]).

    Returns the new faces, and for each new vertex its old number and one of its corners.
    The first `count` vertices keep their numbers.
    """
    vertex = faces.ravel()
    corner = np.zeros(count, np.int64)
    corner[vertex] = np.arange(len(vertex))
    if not corner_data:
        return faces, np.arange(count), corner
    data = np.concatenate([values.reshape(len(vertex), -1) for values in corner_data], axis=1)
    apart = np.flatnonzero(np.abs(data - data[corner[vertex]]).max(axis=1) > 1e-6)
    keys = np.column_stack([vertex[apart], np.rint(data[apart] * 1e6)])
    _, first, copy = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    split = vertex.copy()
    split[apart] = count + copy.ravel()
    return (
        split.reshape(-1, 3),
        np.append(np.arange(count), vertex[apart[first]]),
        np.append(corner, apart[first]),
    )
