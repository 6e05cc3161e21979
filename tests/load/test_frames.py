import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasks.load import checks
from tasks.load.sequence import read_sequence
from tests.load.common import POLYGONS, PYRAMID, obj_text, refusal, save


def write_frames(folder, names):
    """Each is shifted by its place in `names`."""
    for shift, name in enumerate(names):
        save(folder / name, obj_text(PYRAMID + shift))
    return folder


def shifts(path):
    return read_sequence(path).vertices[:, 0, 0].tolist()


@given(
    st.sets(st.integers(0, 2000), min_size=2, max_size=6),
    st.sampled_from(["f{}.obj", "{:04d}.OBJ", "v2.{}.obj"]),
)
def test_frames_come_in_order_of_number(tmp_path_factory, frames, pattern):
    folder = write_frames(tmp_path_factory.mktemp("frames"), map(pattern.format, sorted(frames)))
    assert shifts(folder) == list(range(len(frames)))


def test_strays_are_passed_over_and_named(tmp_path):
    strays = ["walk-reference.obj", "floor.obj", "walk-2 copy.obj", "walk-2 (1).obj"]
    write_frames(tmp_path, ["walk-1.obj", "Walk-2.OBJ", "walk-10.obj", *strays])
    for name in ("._walk-1.obj", ".DS_Store", "notes.txt", "walk-1.mtl", "old.obj/inside.txt"):
        save(tmp_path / name, b"\0\5junk")
    assert shifts(tmp_path) == [0, 1, 2]
    assert all(name in read_sequence(tmp_path).notes[0] for name in strays)


def test_names_without_numbers_go_in_natural_order(tmp_path):
    assert shifts(write_frames(tmp_path, ["a.obj", "B.obj", "c.obj", "pose-reference.obj"])) == [0, 1, 2]


@pytest.mark.parametrize("given", ["", "*.obj", "马 [1],a_*.obj", "*_[12].obj"])
def test_awkward_characters_in_folders_and_globs(tmp_path, given):
    folder = write_frames(tmp_path / "take [2], 骆驼", ["马 [1],a_1.obj", "马 [1],a_2.obj"])
    assert shifts(folder / given) == [0, 1]


def test_globs_ignore_case_and_frames_may_be_negative(tmp_path):
    assert shifts(write_frames(tmp_path, ["f_-2.obj", "F_-1.OBJ", "f_0.Obj"]) / "f_*.obj") == [0, 1, 2]


def test_a_folder_of_different_inputs_is_ambiguous(tmp_path):
    save(write_frames(tmp_path, ["floor.obj"]) / "horse.glb", "data")
    assert "floor.obj, horse.glb" in refusal(tmp_path)


def test_two_sets_of_frames_need_a_glob(tmp_path):
    write_frames(tmp_path, ["run_1.obj", "run_2.obj", "walk_1.obj", "walk_2.obj"])
    assert "run_*.obj" in refusal(tmp_path)
    assert shifts(tmp_path / "walk_*.obj") == [2, 3]


def test_two_takes_in_one_folder_are_not_joined(tmp_path):
    write_frames(tmp_path, [f"take{take}_{frame}.obj" for take in (1, 2) for frame in (1, 2, 3)])
    assert "take1_*.obj" in refusal(tmp_path)


def test_one_number_twice_is_ambiguous(tmp_path):
    assert "same frame number" in refusal(write_frames(tmp_path, ["f1.obj", "f2.obj", "f02.obj"]))


@pytest.mark.parametrize(
    "text", [obj_text(polygons=POLYGONS[::-1]), obj_text(polygons=POLYGONS[1:]), obj_text() + "v 0 0 0\n"]
)
def test_the_first_frame_with_other_connectivity_is_named(tmp_path, text):
    write_frames(tmp_path, ["f1.obj", "f2.obj"])
    for name in ("f3.obj", "f10.obj"):
        save(tmp_path / name, text)
    assert "f3.obj: its connectivity differs" in refusal(tmp_path)


def test_other_normal_indices_are_no_other_connectivity(tmp_path):
    save(write_frames(tmp_path, ["f1.obj"]) / "f2.obj", obj_text(PYRAMID + 1).replace("f 1 2", "f 1//4 2//4"))
    assert shifts(tmp_path) == [0, 1]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("a.stl", ".glb"),
    ],
)
def test_other_formats_are_refused_with_a_way_out(tmp_path, name, words):
    assert words in refusal(save(tmp_path / name, "data"))


def test_missing_paths(tmp_path):
    assert "no OBJ, PLY or OFF" in refusal(tmp_path)
    write_frames(tmp_path, ["horse.obj"])
    assert "Did you mean horse.obj?" in refusal(tmp_path / "hrose.obj")
    assert "no file matches" in refusal(tmp_path / "*.ply")
    assert "only glTF and FBX files have named clips" in refusal(tmp_path / "horse.obj", "Walk")


def test_the_limit_is_met_before_later_frames_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(checks, "MAX_POSITIONS", 9)
    save(write_frames(tmp_path, ["f1.obj"]) / "f2.obj", "")
    assert "past the limit of 9" in refusal(tmp_path)


def test_quads_from_maya(shared_data):
    folder = shared_data / "files" / "maya_quads"
    sequence = read_sequence(folder)
    assert (sequence.vertices.shape, len(sequence.faces), sequence.fps) == ((8, 26, 3), 48, 24)
    np.testing.assert_array_equal(sequence.vertices[-1], read_sequence(folder / "*_120.obj").vertices[0])
