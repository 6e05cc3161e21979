import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasks.load.sequence import read_sequence
from tests.load.common import POLYGONS, PYRAMID, assert_mesh, meshes, numbers, refusal, save

ENCODINGS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}


def ply_bytes(points=PYRAMID, polygons=POLYGONS, encoding="ascii", newline="\n", length="uchar"):
    """With a red channel before z, a flag before each face's list and a trailing element, to be skipped."""
    header = ["ply", f"format {encoding} 1.0", "comment 马", f"element vertex {len(points)}"]
    header += ["property float x", "property double y", "property uchar red", "property float32 z"]
    header += [
        f"element face {len(polygons)}",
        "property short flag",
        f"property list {length} int vertex_indices",
    ]
    header += ["element edge 1", "property int vertex1", "end_header", ""]
    code = {"uchar": "B", "int": "i"}[length]
    rows = [("fdBf", (x, y, 7, z)) for x, y, z in points]
    rows += [(f"h{code}{len(face)}i", (-1, len(face), *face)) for face in polygons] + [("i", (0,))]
    order = ENCODINGS[encoding]
    body = (
        struct.pack(order + form, *row) if order else (numbers(row) + newline).encode() for form, row in rows
    )
    return newline.join(header).encode() + b"".join(body)


def off_text(points=PYRAMID, polygons=POLYGONS, header="OFF\n", color=""):
    lines = [f"{header}{len(points)} {len(polygons)} 0", *map(numbers, points)]
    return "\n".join(lines + [numbers([len(face), *face]) + color for face in polygons]) + "\n"


@given(
    meshes(),
    st.sampled_from(list(ENCODINGS)),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["uchar", "int"]),
)
def test_every_ply_encoding_gives_the_same_mesh(scratch, mesh, encoding, newline, length):
    assert_mesh(read_sequence(save(scratch / "a.ply", ply_bytes(*mesh, encoding, newline, length))), *mesh)


@given(
    meshes(),
    st.sampled_from(["OFF\n", "OFF", "\ufeffOFF # made here\r\n\r\n", ""]),
    st.sampled_from(["", " 9 9 9"]),
)
def test_every_off_spelling_gives_the_same_mesh(scratch, mesh, header, color):
    assert_mesh(read_sequence(save(scratch / "a.OFF", off_text(*mesh, header, color))), *mesh)


def test_off_colours_of_vertices_and_of_faces(tmp_path):
    of_vertices = off_text(np.c_[PYRAMID, np.tile([255, 0, 0, 255], (5, 1))], header="COFF\n")
    for text in (of_vertices, off_text(color=" 1.0 0.0 0.0")):
        colors = read_sequence(save(tmp_path / "a.off", text)).appearance.colors
        np.testing.assert_allclose(colors, np.tile([1, 0, 0], (6, 3, 1)), atol=1e-6)


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data[:-9], "cut off"),
        (lambda data: data[:60], "cut off"),
        (lambda data: data.replace(b"vertex 5", b"vertex 5000000000000"), "claims 5,000,000,000,000"),
        (lambda data: data.replace(b"face 5", b"face 0"), "point cloud"),
        (lambda data: data.replace(b"double", b"quad"), "not valid PLY"),
    ],
)
def test_bad_ply_is_refused(tmp_path, encoding, change, cause):
    assert cause in refusal(save(tmp_path / "a.ply", change(ply_bytes(encoding=encoding))))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ply", ply_bytes(polygons=[[0, 1, 5]]), "out of range"),
        ("a.ply", ply_bytes(PYRAMID * np.nan, encoding="binary_big_endian"), "NaN"),
        ("a.off", off_text(polygons=[[0, 1, -1]]), "out of range"),
        ("a.off", off_text(polygons=[]), "point cloud"),
        ("a.off", off_text()[:-3], "face 4 has fewer indices"),
        ("a.off", off_text().replace("5 5 0", "900000000 5 0"), "claims 900,000,000"),
        ("a.off", "solid cube\n", "does not start with OFF"),
    ],
)
def test_bad_meshes_are_refused(tmp_path, name, content, cause):
    assert cause in refusal(save(tmp_path / name, content))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_binary_header_may_end_otherwise_than_its_lines(tmp_path, newline, ending):
    content = ply_bytes(encoding="binary_little_endian", newline=newline)
    content = content.replace(f"end_header{newline}".encode(), f"end_header{ending}".encode())
    assert_mesh(read_sequence(save(tmp_path / "a.ply", content)))


def test_after_a_header_with_cr_alone_an_lf_is_data(tmp_path):
    points = PYRAMID.copy()
    points[0, 0] = np.frombuffer(b"\n\0\0?", "<f4")[0]
    content = ply_bytes(points, encoding="binary_little_endian", newline="\r")
    assert_mesh(read_sequence(save(tmp_path / "a.ply", content)), points)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_triangle_strips_alternate_restart_and_follow_the_faces(tmp_path, encoding):
    header = f"ply\nformat {encoding} 1.0\nelement vertex 5\n" + "".join(f"property int {k}\n" for k in "xyz")
    for element, rows in (("face", 1), ("tristrips", 2)):
        header += f"element {element} {rows}\nproperty list int int vertex_indices\n"
    points = (4 * PYRAMID).astype(int)
    lists = [[0, 3, 4], [0, 1, 2, 3, 4, -1, 4, 3, 2], [1, 0, 4, 4, 2, 2, 3, 0]]
    rows, order = [*points, *([len(own), *own] for own in lists)], ENCODINGS[encoding]
    body = (np.array(row, f"{order}i4").tobytes() if order else f"{numbers(row)}\n".encode() for row in rows)
    path = save(tmp_path / "a.ply", f"{header}end_header\n".encode() + b"".join(body))
    triangles = [[0, 3, 4], [0, 1, 2], [2, 1, 3], [2, 3, 4], [4, 3, 2], [1, 0, 4], [3, 2, 0]]
    assert_mesh(read_sequence(path), points, triangles)
