"""Data at the corners of triangles, and what it becomes in formats that keep it at vertices."""

import numpy as np

from tasks.model.arrays import Floats, Ints, Mask

SAME_VALUE = 1e-5  # interpolated UVs differ by rounding


def distinct_rows(rows: Floats) -> tuple[Ints, Ints]:
    """The first of each kind of row, in sorted order, and each row's kind. Far faster than `np.unique`."""
    order = np.lexsort(rows.T[::-1])
    is_new = np.ones(len(rows), bool)
    is_new[1:] = (rows[order[1:]] != rows[order[:-1]]).any(axis=1)
    kind = np.empty(len(rows), np.int64)
    kind[order] = np.cumsum(is_new) - 1
    return order[is_new], kind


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
    apart = np.flatnonzero(np.abs(data - data[corner[vertex]]).max(axis=1) > SAME_VALUE)
    first, copy = distinct_rows(np.column_stack([vertex[apart], np.rint(data[apart] / SAME_VALUE)]))
    split = vertex.copy()
    split[apart] = count + copy
    return (
        split.reshape(-1, 3),
        np.append(np.arange(count), vertex[apart[first]]),
        np.append(corner, apart[first]),
    )


def vertex_means(corners: Floats, faces: Ints, count: int) -> Floats:
    """[count, 3] the mean over each vertex's corners, and 0 where it has none."""
    vertex = faces.ravel()
    sums = np.stack([np.bincount(vertex, channel, count) for channel in corners.reshape(-1, 3).T], axis=1)
    return (sums / np.bincount(vertex, minlength=count).clip(1)[:, None]).astype(np.float32)


def turned(corner_data: Floats, flip: Mask) -> Floats:
    """Data [m, 3, ...] with some triangles wound the other way."""
    result = corner_data.copy()
    result[flip] = corner_data[flip][:, ::-1]
    return result
