"""Whatever happens to a file's bytes, it gives a sound mesh or one clear message."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tasks.export.clip import Clip
from tasks.export.formats import write_clip
from tests.export.scenes import torus
from tests.load.common import POLYGONS, PYRAMID, assert_sound_or_refused, damaged, fans, obj_text, save
from tests.load.gltf_builder import Gltf
from tests.load.test_gltf import skinned_with_a_sparse_target
from tests.load.test_ply_off import off_text, ply_bytes
from tests.load.test_point_cache import cache_bytes

MATERIALS = b"newmtl a\nKd 1 0.5 0\nmap_Kd -o 1 1 a.png\n"


def glb(path):
    skinned_with_a_sparse_target(gltf := Gltf())
    return gltf.save(path).read_bytes()


def npz(_):
    np.savez_compressed(file := io.BytesIO(), vertices=PYRAMID, faces=fans(POLYGONS), fps=30)
    return file.getvalue()


SAMPLES = {
    "a.obj": lambda _: (
        "mtllib a.mtl\nusemtl a\n" + obj_text() + "vt 0 1\nf 1/1 2/1 -1/-1 3/1 4/1\n"
    ).encode(),
    "a.mtl": lambda _: MATERIALS,
    "text.ply": lambda _: ply_bytes(),
    "binary.ply": lambda _: ply_bytes(encoding="binary_big_endian"),
    "a.off": lambda _: off_text(color=" 1 0 0").encode(),
    "a.pc2": lambda _: cache_bytes("pc2", PYRAMID[None]),
    "a.mdd": lambda _: cache_bytes("mdd", np.stack([PYRAMID] * 2)),
    "a.glb": glb,
    "a.npz": npz,
}


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=15)
@given(seed=st.integers(0, 2**32))
def test_damage_never_gives_a_traceback(scratch, name, seed):
    mesh = save(scratch / "a.obj", SAMPLES["a.obj"](None))
    for content in damaged(SAMPLES[name](scratch / name), seed):
        path = save(scratch / name, content)
        assert_sound_or_refused(mesh if name == "a.mtl" else path)


def test_damage_to_alembic_never_gives_a_traceback_or_a_crash(tmp_path):
    """With one seed, as each reading starts a process."""
    pytest.importorskip("alembic3d")
    write_clip(path := tmp_path / "a.abc", Clip(torus(frames=2, around=3)))
    for content in damaged(path.read_bytes(), seed=0):
        assert_sound_or_refused(save(path, content))
