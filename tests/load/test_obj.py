import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasks.load.sequence import read_sequence, sequence_files
from tests.export.scenes import BLUE, RED, png
from tests.export.test_formats import centre_colors
from tests.load.common import PYRAMID, assert_mesh, meshes, numbers, obj_text, refusal, save

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"


@given(
    meshes(),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["", "\ufeff"]),
    st.sampled_from([" ", "\t", "  "]),
    st.lists(st.sampled_from(["{}", "{}/1", "{}//1", "{}/1/1", "{}/1/"]), min_size=4, max_size=4),
    st.booleans(),
)
def test_every_spelling_gives_the_same_mesh(scratch, mesh, newline, mark, gap, forms, relative):
    points, polygons = mesh
    lines = [f"v {numbers(point)} # a point" for point in points] + ["vt .5 .5", "vn 0 0 1", "", "g 马"]
    for face in polygons:
        indices = np.add(face, -len(points) if relative else 1)
        lines.append(
            " f " + " ".join(form.format(index) for form, index in zip(forms, indices, strict=False))
        )
    text = mark + "".join(line.replace(" ", gap) + newline for line in lines)
    assert_mesh(read_sequence(save(scratch / "a.obj", text)), points, polygons)


def test_negative_indices_count_from_their_own_line(tmp_path):
    sequence = read_sequence(save(tmp_path / "a.obj", (TRIANGLE + "f -3 -2 -1\n") * 2))
    assert sequence.faces.tolist() == [[0, 1, 2], [3, 4, 5]]


def test_continued_lines_other_encodings_and_no_last_line_break(tmp_path):
    text = "# Löwe in C:\\models\\\n" + obj_text().replace("f 1 2 3 4", "f 1 2 \\\n3 4").rstrip()
    assert_mesh(read_sequence(save(tmp_path / "a.obj", text.encode("cp1252"))))


@pytest.mark.parametrize("start", range(6))
def test_a_concave_polygon_keeps_its_area(tmp_path, start):
    outline = [[0, 0, 0], [3, 0, 0], [3, 1, 0], [1, 1, 0], [1, 3, 0], [0, 3, 0]]
    sequence = read_sequence(save(tmp_path / "a.obj", obj_text(outline, [np.roll(range(6), start)])))
    a, b, c = sequence.vertices[0][sequence.faces.T]
    areas = np.cross(b - a, c - a)[:, 2] / 2
    assert areas.min() >= 0 and areas.sum() == 5


def test_uv_seams_split_no_vertex(tmp_path):
    text = TRIANGLE + "vt 0 0\nvt 1 0\nvt 0 1\nvt .5\nf 1/1 2/2 3/3\nf 1/4 3/3 2/2\n"
    sequence = read_sequence(save(tmp_path / "a.obj", text))
    assert sequence.vertices.shape == (1, 3, 3)
    assert sequence.appearance.uvs[:, 0].tolist() == [[0, 0], [0.5, 0]]


def test_materials_and_textures(tmp_path):
    library = "newmtl red\nKd 1 0 0\nnewmtl fur\nKd 0 0 0\nmap_Kd -s 1 1 1 C:\\art\\my fur.png\n"
    files = [save(tmp_path / "my look.mtl", library), save(tmp_path / "my fur.png", png([[[0, 0, 255]]]))]
    faces = "usemtl red\nf 1 2 3\nusemtl fur\nf 1 2 3 1\nusemtl red\nf 3 2 1\n"
    path = save(tmp_path / "a.obj", "mtllib my look.mtl\n" + TRIANGLE + faces)
    look = read_sequence(path).appearance
    used = [look.materials[k] for k in look.face_material]
    assert [material.color for material in used] == [(1, 0, 0), (1, 1, 1), (1, 1, 1), (1, 0, 0)]
    assert used[1].texture.image.tobytes() == files[1].read_bytes()
    assert sequence_files(path) == [path, *files]


def test_a_missing_material_file_is_only_a_note(tmp_path):
    sequence = read_sequence(save(tmp_path / "a.obj", "mtllib gone.mtl\nusemtl fur\n" + obj_text()))
    assert_mesh(sequence)
    assert "gone.mtl is missing" in sequence.notes[0]


def test_vertex_colours_become_linear(tmp_path):
    sequence = read_sequence(save(tmp_path / "a.obj", obj_text(np.c_[PYRAMID, np.full((5, 3), 0.5)])))
    np.testing.assert_allclose(sequence.appearance.colors, 0.214, atol=1e-3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("just words\n", "no vertices"),
        (TRIANGLE, "point cloud"),
        (TRIANGLE + "v nan 0 0\nf 1 2 3\n", "vertex 3 (counted from 0) is NaN"),
        (TRIANGLE + "v 1,5 0 0\nf 1 2 3\n", "line 4"),
        (TRIANGLE + "v 1 2", "line 4"),
        (TRIANGLE + "f 1 2 3\nf 1 2 4\n", "line 5 uses vertex index 4, which is out of range"),
        (TRIANGLE + "f 0 1 2\n", "out of range"),
        (TRIANGLE + "f 1 2 -4\n", "out of range"),
        (TRIANGLE + "f 1 2 3\nf 1 2 x\n", "line 5 is a damaged face"),
        (TRIANGLE + "f 1 2 3\nf 1 2", "cut off"),
        (TRIANGLE * 3 + "f 1 2 3", "cut off"),
        (obj_text().encode("utf-16"), "UTF-16"),
    ],
)
def test_bad_files_are_refused(tmp_path, text, cause):
    assert cause in refusal(save(tmp_path / "a.obj", text))


def test_zbrush_polypaint_gives_vertex_colours(tmp_path):
    text = TRIANGLE + "#MRGB ffff0000000000FF\n#MRGB ff00ff00\nf 1 2 3\n"
    assert read_sequence(save(tmp_path / "a.obj", text)).appearance.colors.tolist() == [
        [[1, 0, 0], [0, 0, 1], [0, 1, 0]]
    ]
    short = read_sequence(save(tmp_path / "a.obj", text.replace("#MRGB ff00ff00\n", "")))
    assert short.appearance is None and "#MRGB" in short.notes[0]


@pytest.mark.parametrize(
    ("statement", "color"),
    [
        ("a.1001.png", RED),
        ("-o 0.5 0 0 a.1001.png", BLUE),
        ("-s 3 1 1 a.1001.png", BLUE),
        ("-o 1 0 a.<UDIM>.png", BLUE),
    ],
)
def test_a_map_is_placed_as_its_options_and_tiles_say(tmp_path, statement, color):
    save(tmp_path / "a.1001.png", png([[[255, 0, 0]] * 4 + [[0, 0, 255]] * 4]))
    tile = save(tmp_path / "a.1002.png", png([[[0, 0, 255]] * 8]))
    save(tmp_path / "a.mtl", f"newmtl a\nmap_Kd {statement}\n")
    path = save(tmp_path / "a.obj", f"mtllib a.mtl\n{TRIANGLE}vt 0.25 0.5\nusemtl a\nf 1/1 2/1 3/1\n")
    np.testing.assert_allclose(centre_colors(read_sequence(path)), [color])
    assert (tile in sequence_files(path)) == ("UDIM" in statement)
