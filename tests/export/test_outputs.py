import imageio_ffmpeg
import numpy as np
import pytest

from flows.compose import defaults
from tasks.export.extras import SkeletonTrack
from tasks.export.outputs import Rigging, check_outputs, write_outputs
from tasks.export.ply import PlyFrames
from tasks.export.settings import Format, OutputSettings
from tasks.export.video import write_mp4
from tasks.load.sequence import read_sequence
from tasks.model.errors import OutputError, SettingsError
from tasks.runtime.ledger import LEDGER
from tests.export.scenes import BLUE, fading, torus
from tests.load.common import save

# These scenes have no rig to skin.
EVERYTHING = defaults(OutputSettings, formats=[kind for kind in Format if kind is not Format.skinned])


def pictures():
    return (np.full((33, 47, 3), (200, 40 * k, 30), np.uint8) for k in range(5))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_default_files_hold_the_morph_and_its_map(tmp_path):
    morph, surface_map, *_ = scene = fading()
    written = write_outputs(tmp_path, defaults(OutputSettings), *scene)
    assert {path.name for path in written.paths} == {"morph.npz", "morph.glb", "correspondence.npz"}
    assert set(tmp_path.iterdir()) == {*written.paths, tmp_path / LEDGER}
    saved, where = np.load(tmp_path / "morph.npz"), np.load(tmp_path / "correspondence.npz")
    assert (saved["vertices"].dtype, saved["fps"], saved["format_version"]) == (np.float32, 30, 1)
    for name in ("shape_weight", "motion_weight", "source_time", "target_time"):
        np.testing.assert_array_equal(saved[name], getattr(morph.timeline, name))
    np.testing.assert_array_equal(where["source_face"], surface_map.on_source.face)
    np.testing.assert_array_equal(where["target_bary"], surface_map.on_target.bary)


def test_a_second_run_replaces_the_first_and_nothing_else(tmp_path):
    mine = save(tmp_path / "notes.txt", "mine")
    for _ in range(2):
        written = write_outputs(tmp_path, EVERYTHING, *fading(), video_frames=pictures())
    assert set(tmp_path.iterdir()) == {*written.paths, tmp_path / "morph.obj", mine, tmp_path / LEDGER}
    for last in ("morph_obj/morph_0004.obj", "morph_ply/morph_0004.ply"):
        np.testing.assert_allclose(read_sequence(tmp_path / last).appearance.colors - BLUE, 0, atol=1e-3)
    assert "morph.usd" in write_outputs(tmp_path, defaults(OutputSettings), *fading()).notes[0]


@pytest.mark.parametrize(
    "name",
    [
        *(f"morph.{kind}" for kind in ("npz", "glb", "usd", "pc2", "obj", "mp4")),
        "morph_ply/sketch.txt",
        "report.html",
    ],
)
def test_a_users_file_is_never_overwritten(tmp_path, name):
    mine = save(tmp_path / name, "mine")
    with pytest.raises(OutputError, match=f"{name}: it exists and is not a result"):
        check_outputs(tmp_path, EVERYTHING, [], report_files=["report.html"])
    assert contents(tmp_path) == {mine: b"mine"}


@pytest.mark.parametrize("name", ["morph.npz", "morph_ply/morph_0000.ply"])
def test_an_earlier_result_that_is_now_an_input_is_kept(tmp_path, name):
    settings = defaults(OutputSettings, formats=[Format.npz, Format.ply])
    write_outputs(tmp_path / "run", settings, *fading())
    (tmp_path / "link").symlink_to(tmp_path / "run" / name)
    with pytest.raises(OutputError, match="it is an input"):
        write_outputs(tmp_path / "run", settings, *fading(), inputs=[tmp_path / "link"])


@pytest.mark.parametrize("name", ["morph.glb", "morph.pc2", "morph_ply/morph_0002.ply"])
def test_a_result_that_was_edited_in_place_is_kept(tmp_path, name):
    write_outputs(tmp_path, EVERYTHING, *fading(), video_frames=pictures())
    edited = bytearray((tmp_path / name).read_bytes())
    edited[len(edited) // 2] ^= 1
    (tmp_path / name).write_bytes(edited)
    with pytest.raises(OutputError, match=f"{name}: .* or was changed"):
        check_outputs(tmp_path, EVERYTHING, [])


def test_a_users_page_beside_an_earlier_result_is_kept(tmp_path):
    save(tmp_path / "report.html", "mine")
    write_outputs(tmp_path, defaults(OutputSettings), *fading())
    with pytest.raises(OutputError, match=r"report\.html: it exists"):
        check_outputs(tmp_path, defaults(OutputSettings), [], report_files=["report.html"])


def test_a_folder_cannot_lie_inside_a_file(tmp_path):
    with pytest.raises(OutputError, match="it is a file"):
        check_outputs(save(tmp_path / "run", "mine"), defaults(OutputSettings), [])


def test_a_failure_halfway_leaves_the_earlier_frames(tmp_path, monkeypatch):
    settings = defaults(OutputSettings, formats=[Format.ply])
    write_outputs(tmp_path, settings, *fading())
    before = contents(tmp_path / "morph_ply")

    def frame(self, number):
        if number == 3:
            raise OSError(28, "No space left on device")
        return b"new"

    monkeypatch.setattr(PlyFrames, "frame", frame)
    with pytest.raises(OutputError, match="No space left"):
        write_outputs(tmp_path, settings, *fading())
    assert contents(tmp_path / "morph_ply") == before and len(list(tmp_path.iterdir())) == 3


def test_extras(tmp_path):
    morph, _, source, _ = scene = fading()
    joints = source.vertices[:, [0, 30, 60]]
    rigging = Rigging({"morph": SkeletonTrack(joints, np.array([-1, 0, 1]), 30)}, {"source": torus(around=4)})
    write_outputs(tmp_path, defaults(OutputSettings, extras=True), *scene, rigging=rigging)
    extras = tmp_path / "extras"
    for side in ("source", "target"):
        mesh = read_sequence(extras / f"{side}_compatible.npz")
        np.testing.assert_array_equal(mesh.faces, morph.sequence.faces)
        np.testing.assert_allclose(mesh.vertices, morph.sequence.vertices, atol=1e-6)
    np.testing.assert_array_equal(np.load(extras / "morph_skeleton.npz")["joints"], joints)
    np.testing.assert_allclose(
        read_sequence(extras / "morph_skeleton.glb").vertices[:, [0, 5, -1]], joints, atol=1e-6
    )
    assert read_sequence(extras / "source_cage.glb").vertices.shape == (5, 16, 3)


def test_mp4_has_every_frame_in_its_colours(tmp_path):
    write_mp4(tmp_path / "a.mp4", pictures(), 30)
    metadata, *frames = imageio_ffmpeg.read_frames(str(tmp_path / "a.mp4"))
    assert (metadata["size"], metadata["fps"]) == ((48, 34), 30)
    np.testing.assert_allclose([list(frame[:3]) for frame in frames], [p[0, 0] for p in pictures()], atol=5)


def test_a_failed_rendering_leaves_no_video(tmp_path):
    with pytest.raises(ValueError, match="8-bit RGB"):
        write_mp4(tmp_path / "a.mp4", [*pictures(), np.zeros((2, 2, 3))], 30)
    assert list(tmp_path.iterdir()) == []


def test_an_unknown_format_lists_the_choices():
    with pytest.raises(SettingsError, match="npz, glb"):
        defaults(OutputSettings, formats=["fbx"])
