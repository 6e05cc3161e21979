import shutil
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasks.load.sequence import read_sequence, sequence_files
from tests.export.scenes import torus
from tests.load.common import PYRAMID, obj_text, refusal, save


def cache_bytes(kind, vertices, fps=24):
    frames, count, _ = vertices.shape
    if kind == "pc2":
        return (
            struct.pack("<12siiffi", b"POINTCACHE2", 1, count, 1, 1, frames)
            + vertices.astype("<f4").tobytes()
        )
    return (
        struct.pack(f">ii{frames}f", frames, count, *np.arange(frames) / fps)
        + vertices.astype(">f4").tobytes()
    )


@given(
    st.sampled_from(["pc2", "mdd"]), st.integers(2, 9), st.sampled_from([12, 29.97, 60]), st.floats(0.01, 100)
)
def test_positions_come_from_the_cache_and_faces_from_the_mesh(scratch, kind, frames, fps, scale):
    moving = torus(frames)
    mesh = save(scratch / "a.obj", obj_text(moving.vertices[0], moving.faces))
    vertices = moving.vertices[..., ::-1] * np.float32(scale)
    path = save(scratch / f"a.{kind}", cache_bytes(kind, vertices, fps))
    sequence = read_sequence(path)
    np.testing.assert_array_equal(sequence.vertices, vertices)
    np.testing.assert_array_equal(sequence.faces, moving.faces)
    assert sequence.fps == (fps if kind == "mdd" else 24)
    assert sequence_files(path) == [path, mesh]


@pytest.mark.parametrize("kind", ["pc2", "mdd"])
def test_bad_caches_are_refused(tmp_path, kind):
    moving, path = torus(), tmp_path / f"a.{kind}"
    content = cache_bytes(kind, moving.vertices)
    assert "a.obj" in refusal(save(path, content))
    save(tmp_path / "a.obj", obj_text(PYRAMID))
    assert "144 points, but a.obj has 5" in refusal(path)
    order = np.random.default_rng(0).permutation(144)
    save(tmp_path / "a.obj", obj_text(moving.vertices[0, order], np.argsort(order)[moving.faces]))
    assert "another order" in refusal(path)
    assert "claims 5 frames of 144 points" in refusal(save(path, content[:-1]))
    assert "cut off" in refusal(save(path, content[:6]))


def test_a_coarse_mesh_in_another_order_is_refused(tmp_path):
    save(tmp_path / "a.obj", obj_text())
    assert "another order" in refusal(save(tmp_path / "a.pc2", cache_bytes("pc2", PYRAMID[None, ::-1])))


def test_a_cache_from_3ds_max(shared_data, tmp_path):
    folder = shared_data / "files" / "max_cache"
    assert read_sequence(folder).vertices.shape == (11, 770, 3)
    for name in ("box.pc2", "box_other_order.obj"):
        shutil.copy(folder / name, tmp_path)
    assert "another order" in refusal(tmp_path / "box.pc2")
