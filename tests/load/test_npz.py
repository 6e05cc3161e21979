import zipfile

import numpy as np
import pytest

from tasks.load.sequence import read_sequence
from tests.load.common import POLYGONS, PYRAMID, assert_mesh, fans, refusal, save

GOOD = {"vertices": PYRAMID[None], "faces": np.array(fans(POLYGONS))}


def test_any_number_type_and_a_single_frame(tmp_path):
    np.savez_compressed(
        tmp_path / "a.npz", vertices=np.asfortranarray(PYRAMID, ">f8"), faces=GOOD["faces"].astype("u2")
    )
    sequence = read_sequence(tmp_path / "a.npz")
    assert_mesh(sequence)
    assert sequence.fps == 24


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"vertices": np.zeros((1, 5, 2))}, "shape [1, 5, 2]"),
        ({"vertices": np.zeros((0, 5, 3))}, "no frames"),
        ({"vertices": np.stack([PYRAMID, PYRAMID + np.inf])}, "vertex 0 of frame 1"),
        ({"vertices": np.array([None])}, "wrong type"),
        ({"vertices": np.zeros((50_001, 5, 3), "i1")}, "past the limit of 50,000"),
        ({"faces": GOOD["faces"] + 1}, "out of range"),
        ({"faces": GOOD["faces"] + 0.5}, "not whole"),
        ({"faces": []}, "point cloud"),
        ({"fps": 0}, "frame rate"),
        ({"fps": [24, 30]}, "single value"),
    ],
)
def test_bad_arrays_are_refused(tmp_path, change, cause):
    np.savez(tmp_path / "a.npz", **GOOD | change)
    assert cause in refusal(tmp_path / "a.npz")


def test_a_missing_array_and_a_cut_file(tmp_path):
    np.savez(tmp_path / "a.npz", verts=PYRAMID)
    assert "no array 'vertices', only: verts" in refusal(tmp_path / "a.npz")
    assert "cut off" in refusal(save(tmp_path / "b.npz", (tmp_path / "a.npz").read_bytes()[:-30]))


def test_a_header_that_claims_too_much_takes_no_memory(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        for name in GOOD:
            with archive.open(f"{name}.npy", "w") as file:
                np.lib.format.write_array_header_1_0(
                    file, {"descr": "<f4", "fortran_order": False, "shape": (10**12, 3)}
                )
    assert "more than the file holds" in refusal(tmp_path / "a.npz")
