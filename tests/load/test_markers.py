import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tasks.load.markers import read_markers
from tasks.model.errors import InputError
from tasks.model.sequence import MeshSequence
from tests.load.common import damaged, save

# Vertex k lies at x = k. The last one is in no face.
POINTS = np.c_[np.arange(18_001), np.zeros((18_001, 2))].astype(np.float32)
MESH = MeshSequence(POINTS[None], np.arange(18_000).reshape(-1, 3))


def pairs(folder, text):
    markers = read_markers(save(folder / "m.csv", text), MESH, MESH)
    return np.c_[markers.source[:, 0], markers.target[:, 0]].tolist()


@given(
    st.lists(st.integers(0, 17_999), min_size=2, max_size=12, unique=True),
    st.sampled_from([",", ";", "\t", ", ", " "]),
    st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    st.sampled_from(
        [[], [["source", "target"]], [["Markers"], [], ["Source", "TARGET"]], [["horse", "camel"]]]
    ),
    st.sampled_from(["{}", '"{}"', "{}.0"]),
    st.sampled_from(["", "\ufeff"]),
)
def test_every_way_of_saving_gives_the_same_pairs(scratch, vertices, delimiter, newline, top, form, mark):
    expected = [list(pair) for pair in zip(vertices[::2], vertices[1::2], strict=False)]
    rows = top + [[form.format(vertex) for vertex in pair] for pair in expected] + [["", ""]]
    assert pairs(scratch, mark + newline.join(map(delimiter.join, rows))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "target,source\n15000,1200\n4,3\n",
        "sep=;\nsource;target;;\n1.200;15.000;;\n;;;\n3;4;;\n",
        'source,target\n"1,200","15,000"\n3,4\nTotal,15004\n',
        "id,source vertex,target_vertex,note\n1,1200,15000,nose\n2,3,4,left ear\n",
        "nose,1200,15000\n# checked 2 times\near,3,4\nagain,3,4\n",
        "1200,0,0,15000,0,0\n3.0,0.001,0,4,0,0\n",
        "source_x;source_y;source_z;target\n1200,0;0,250;0;15000\n3;0;0;4\n",
    ],
)
def test_other_layouts(tmp_path, text):
    assert pairs(tmp_path, text) == [[1200, 15000], [3, 4]]


def test_rows_are_those_of_the_spreadsheet(tmp_path):
    assert read_markers(
        save(tmp_path / "m.csv", "source,target\n\n1,2\n\n3,4"), MESH, MESH
    ).rows.tolist() == [3, 5]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("5,18001", "row 3: the target vertex 18001 is out of range"),
        ("-1,5", "row 3: the source vertex -1 is out of range"),
        ("18000,5", "row 3: the source vertex 18000 is in no face"),
        ("1,5", "row 3 contradicts row 2: one source point"),
        ("5,6\n7,2", "row 4 contradicts row 2: one target point"),
        ("5.5,6", "row 3: the source '5.5' is not a whole number"),
        ("#REF!,#REF!", "row 3"),
        ("5,", "row 3: the target value is missing"),
        ("5,1,200", "row 3 has more numbers"),
        ("5,15.000", "row 3: the target '15.000' could have a decimal mark or a thousands separator"),
    ],
)
def test_bad_rows_are_named(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        pairs(tmp_path, f"source,target\n1,2\n{rows}\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("source,target\n", "no markers"),
        ("1,2,3\n", "2 or 6 columns"),
        ("1,0,0,2,9000,0\n", "row 1: the target point"),
    ],
)
def test_bad_tables_are_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        pairs(tmp_path, text)


@settings(max_examples=10)
@given(st.integers(0, 2**32))
def test_damage_never_gives_a_traceback(scratch, seed):
    for content in damaged(b'source;target\n1;"2"\n30;40\n', seed):
        try:
            assert len(pairs(scratch, content)) > 0
        except InputError as error:
            assert "m.csv" in str(error)
