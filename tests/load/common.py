"""Small meshes, and checks that every reader's tests share."""

import numpy as np
import pytest
from hypothesis import strategies as st

from tasks.load.sequence import read_sequence
from tasks.model.errors import InputError

PYRAMID = np.array([[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1], [0.5, 1.25, 0.5]], np.float32)
POLYGONS = [[0, 1, 2, 3], [1, 0, 4], [2, 1, 4], [3, 2, 4], [0, 3, 4]]
COORDINATES = st.floats(-1e6, 1e6, width=32)


def fans(polygons):
    return [[face[0], face[k], face[k + 1]] for face in polygons for k in range(1, len(face) - 1)]


def numbers(values):
    return " ".join(f"{value:.9g}" for value in values)


def obj_text(points=PYRAMID, polygons=POLYGONS):
    lines = [f"v {numbers(point)}" for point in points] + [
        f"f {numbers(np.add(face, 1))}" for face in polygons
    ]
    return "\n".join(lines) + "\n"


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@st.composite
def meshes(draw):
    """Points, and triangles and quads on them."""
    points = draw(st.lists(st.tuples(*[COORDINATES] * 3), min_size=4, max_size=12))
    face = st.lists(st.integers(0, len(points) - 1), min_size=3, max_size=4)
    return np.array(points, np.float32), draw(st.lists(face, min_size=1, max_size=8))


def assert_mesh(sequence, points=PYRAMID, polygons=POLYGONS):
    assert (sequence.vertices.dtype, sequence.faces.dtype) == (np.float32, np.int64)
    np.testing.assert_array_equal(sequence.vertices, [points])
    np.testing.assert_array_equal(sequence.faces, fans(polygons))


def refusal(path, clip=None):
    """The message, which must be one line that names the file."""
    with pytest.raises(InputError) as caught:
        read_sequence(path, clip)
    message = str(caught.value)
    assert str(path.parent) in message and "\n" not in message
    return message


def damaged(content, seed):
    """Copies that are cut short, or have a few bytes changed, dropped or added."""
    random = np.random.default_rng(seed)
    for _ in range(12):
        data = bytearray(content)
        for _ in range(random.integers(1, 4)):
            start = random.integers(len(data) + 1)
            end = len(data) if random.random() < 0.15 else start + random.integers(3)
            data[start:end] = bytes(random.choice(list(b"019-./ \ne\0\xff\x7f"), random.integers(3)).tolist())
        yield bytes(data)


def assert_sound_or_refused(path):
    try:
        sequence = read_sequence(path)
    except InputError as error:
        assert str(path.parent) in str(error)
    else:
        assert np.isfinite(sequence.vertices).all()
        assert 0 <= sequence.faces.min() <= sequence.faces.max() < sequence.vertices.shape[1]
