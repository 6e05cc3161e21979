import sys

import numpy as np
import pytest

from tasks.export.clip import Clip
from tasks.export.formats import write_clip
from tasks.load.isolated import read_isolated
from tasks.load.sequence import read_sequence
from tasks.model.errors import InputError, OutputError
from tests.export.scenes import BLUE, dressed, fading, layered, torus
from tests.load.common import POLYGONS, PYRAMID, fans, refusal, save
from tests.load.test_usd import assert_layers_are_read_back

alembic = pytest.importorskip("alembic3d")
imath = pytest.importorskip("imath")
Abc, Geom = alembic.Abc, alembic.AbcGeom
read_alembic = pytest.importorskip("tasks.load.alembic").read_alembic  # sound files need no process
FACES = np.array(fans(POLYGONS))[:, [0, 2, 1]]


def integers(values):
    return imath.IntArrayFromBuffer(np.array(values, np.int32))


def clock(item, fps=24, start=0.0):
    return item.getArchive().addTimeSampling(alembic.AbcCoreAbstract.TimeSampling(1 / fps, start))


def add_mesh(parent, frames=(PYRAMID,), name="m", holes=None, polygons=POLYGONS, **timing):
    """With `holes` it is a subdivision cage."""
    kind, sample_kind = (
        (Geom.OSubD, Geom.OSubDSchemaSample) if holes else (Geom.OPolyMesh, Geom.OPolyMeshSchemaSample)
    )
    mesh = kind(parent, name, clock(parent, **timing))
    indices, sizes = integers(np.concatenate(polygons)), integers([*map(len, polygons)])
    for frame in frames:
        points = imath.V3fArrayFromBuffer(np.array(frame, np.float32))
        mesh.getSchema().set(sample_kind(points, indices, sizes))
    if holes:  # the bindings' setHoles fails
        mesh.getProperties().getProperty(".geom").getProperty(".holes").setValue(integers(holes))
    return mesh


def add_transform(parent, name, shifts=((0, 0, 0),), degrees=None, inherits=True, **timing):
    transform = Geom.OXform(parent, name, clock(parent, **timing))
    for shift, angle in zip(shifts, degrees or [0] * len(shifts), strict=True):
        sample = Geom.XformSample()
        sample.setTranslation(imath.V3d(*shift))
        sample.setYRotation(angle)
        sample.setInheritsXforms(inherits)
        transform.getSchema().set(sample)
    return transform


def add_visibility(item, states):
    visibility = Geom.CreateVisibilityProperty(item, clock(item))
    for state in states:
        visibility.setValue(state)


def archive(path, fill):
    file = Abc.OArchive(str(path))
    fill(file.getTop())
    return path


def test_points_and_nested_transforms_set_the_length_and_a_camera_does_not(tmp_path):
    def fill(top):
        outer = add_transform(top, "outer", [(k, 0, 0) for k in range(3)], fps=30, start=1.0)
        add_mesh(
            add_transform(outer, "body", degrees=[90]), [PYRAMID * k for k in (1, 2, 3)], fps=30, start=1.0
        )
        add_mesh(add_transform(outer, "free", [(0, 7, 0)], inherits=False))
        add_transform(top, "camera", [(k, 0, 0) for k in range(99)])
        Geom.OPoints(top, "dust")

    sequence = read_sequence(archive(tmp_path / "a.ABC", fill))
    np.testing.assert_allclose(sequence.vertices[:, 1], [[0, 0, -1], [1, 0, -2], [2, 0, -3]], atol=1e-6)
    np.testing.assert_array_equal(sequence.vertices[:, 5:], [PYRAMID + np.array([0, 7, 0])] * 3)
    np.testing.assert_array_equal(sequence.faces, np.r_[FACES, FACES + 5])
    assert (sequence.fps, sequence.parts) == (30, ("body", "free"))
    assert sequence.notes == ("Only meshes are read. Left out: Points.",)


def test_between_samples_a_transform_turns_and_points_move_straight(tmp_path):
    def fill(top):
        add_mesh(add_transform(top, "turning", [(0, 0, 0)] * 2, [0, 90], fps=12))
        add_mesh(top, [PYRAMID, 3 * PYRAMID], "growing", fps=12)
        add_mesh(top, [PYRAMID * k for k in (1, 2, 3)], "baked")

    middle = read_alembic(archive(tmp_path / "a.abc", fill)).vertices[1]
    np.testing.assert_allclose(middle[[1, 6]], [[0.5**0.5, 0, -(0.5**0.5)], [2, 0, 0]], atol=1e-6)


def test_a_cage_loses_its_holes(tmp_path):
    def fill(top):
        # The library has already written a first sample with no holes, so the cage shows only later.
        add_visibility(add_mesh(top, holes=[0]), [0] * 24 + [1])

    sequence = read_alembic(archive(tmp_path / "a.abc", fill))
    np.testing.assert_array_equal(sequence.faces, FACES[2:])


def test_visibility_is_inherited_and_a_mesh_for_each_frame_gives_the_frames(tmp_path):
    def fill(top):
        add_visibility(hidden := add_transform(top, "hidden"), [0])
        add_visibility(add_mesh(hidden), [-1])
        for frame in range(3):
            add_visibility(add_mesh(top, [PYRAMID + frame], f"m{frame}"), [int(k == frame) for k in range(3)])

    sequence = read_alembic(archive(tmp_path / "a.abc", fill))
    np.testing.assert_array_equal(sequence.vertices, [PYRAMID + frame for frame in range(3)])


@pytest.mark.parametrize(
    ("fill", "cause"),
    [
        (lambda top: Geom.OPoints(top, "dust"), "only: Points"),
        (lambda top: add_mesh(top, [PYRAMID, np.r_[PYRAMID, PYRAMID]]), "differs from frame 1"),
        (lambda top: add_mesh(top, polygons=[[0, 1, 9]]), "out of range"),
    ],
)
def test_what_is_no_sequence_is_refused(tmp_path, fill, cause):
    with pytest.raises(InputError, match=cause):
        read_alembic(archive(tmp_path / "a.abc", fill))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[: len(data) // 2], "cut off or damaged"),
        (lambda data: data[:5] + b"\0" + data[6:], "finished"),
        (lambda data: b"\x89HDF\r\n" + data, "as Ogawa"),
    ],
)
def test_a_damaged_file_is_refused_quietly(tmp_path, capfd, damage, cause):
    path = archive(tmp_path / "a.abc", add_mesh)
    assert cause in refusal(save(path, damage(path.read_bytes())))
    assert capfd.readouterr().err == ""


def test_a_crash_in_the_library_is_one_error(tmp_path, monkeypatch):
    save(tmp_path / "crashing.py", "import os\ndef read(path):\n    print('noise')\n    os._exit(139)\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(InputError, match=r"a\.abc: .* the Alembic library crashed on it"):
        read_isolated("Alembic", "crashing:read", tmp_path / "a.abc")


def test_without_the_extra_the_message_says_how_to_install_it(tmp_path, monkeypatch):
    path = archive(tmp_path / "a.abc", add_mesh)
    monkeypatch.setitem(sys.modules, "alembic3d", None)
    assert "pip install alembic3d" in refusal(path)
    with pytest.raises(OutputError, match="pip install alembic3d"):
        write_clip(tmp_path / "b.abc", Clip(torus()))


def test_both_layers_of_our_own_result_are_read_back(tmp_path):
    assert_layers_are_read_back(tmp_path / "morph.abc")


def test_a_hidden_layer_is_invisible_and_scaled_to_nothing(tmp_path):
    write_clip(tmp_path / "morph.abc", clip := dressed(*layered()))
    root = Abc.IArchive(str(tmp_path / "morph.abc")).getTop().getChild("morph")
    for layer in clip.layers:
        holder, times = Geom.IXform(root, layer.name), [Abc.ISampleSelector(k / 30) for k in range(9)]
        assert [not Geom.IsAncestorInvisible(holder, time) for time in times] == layer.shown.tolist()
        assert [holder.getSchema().getValue(time).getMatrix()[0][0] for time in times] == layer.shown.tolist()


def test_colours_fade_with_the_shape(tmp_path):
    write_clip(tmp_path / "a.abc", dressed(*fading()))
    holder = Abc.IArchive(str(tmp_path / "a.abc")).getTop().getChild("a").getChild("mesh")
    colors = Geom.IC3fGeomParam(Geom.IPolyMesh(holder, "meshShape").getSchema().getArbGeomParams(), "Color")
    blues = [colors.getExpandedValue(Abc.ISampleSelector(k / 30)).getVals()[0].b for k in range(5)]
    np.testing.assert_allclose(blues, np.linspace(0, BLUE[2], 5), atol=1e-6)
