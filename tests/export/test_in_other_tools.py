"""Blender, three.js and Khronos's validator as judges. Opt-in: docs/formats.md says how to run them."""

import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import cKDTree

from benchmarks import characters
from benchmarks.rendered_ends import VIEWERS, differing, end_differences, shot
from flows.compose import defaults
from tasks.export.clip import Clip
from tasks.export.formats import write_clip
from tasks.export.outputs import write_outputs
from tasks.export.settings import Format, OutputSettings
from tasks.geometry.mesh import diagonal, vertex_normals
from tasks.load.sequence import read_sequence
from tasks.model.appearance import Material
from tests.export.scenes import BLUE, RED, faceted, fading, layered, morph_between, painted, textured, torus
from tests.load.rich_gltf import rich_gltf

HERE = Path(__file__).parent
TOLERANCE = 1e-4
MOST_DIFFERENT = 1  # % of the pixels
VIEWED = [("blender", "glb"), ("blender", "usd"), ("three", "glb")]
VARIABLES = {"blender": "MESHMORPH_BPY_PYTHON", "three": "MESHMORPH_NODE_MODULES"}
SAMPLES = [
    ("horse.glb", "Gallop"),
    ("alpaca.glb", "Walk"),
    ("bull.glb", "Gallop"),
    ("wolf.glb", "Walk"),
    ("fox.glb", "Walk"),
    ("fox.glb", "Run"),
    ("fox.glb", "Survey"),
    ("cesium_man.glb", None),
    ("cesium_man.usdz", None),
]


def tool(variable):
    if not os.environ.get(variable):
        pytest.skip(f"opt-in: set {variable} (see docs/formats.md)")
    return os.environ[variable]


@pytest.fixture
def blender(tmp_path):
    python = tool("MESHMORPH_BPY_PYTHON")

    def evaluate(path, like, clip=None):
        arguments = [path, len(like.vertices), like.fps, tmp_path / "seen.npz", *filter(None, [clip])]
        subprocess.run([python, HERE / "blender_judge.py", *map(str, arguments)], check=True)
        return np.load(tmp_path / "seen.npz")

    return evaluate


@pytest.fixture
def validate():
    environment = os.environ | {"NODE_PATH": tool("MESHMORPH_NODE_MODULES")}

    def problems(path):
        report = subprocess.check_output(["node", HERE / "validate_gltf.cjs", path], env=environment)
        return [message for message in json.loads(report)["messages"] if message["severity"] < 2]

    return problems


def worst_gap(ours, theirs):
    """Each of Blender's vertices must follow one of ours through every frame, and the other way round."""
    one, other = (points.transpose(1, 0, 2) for points in (ours, theirs))
    gaps = []
    for a, b in ((one, other), (other, one)):
        nearest = cKDTree(a.reshape(len(a), -1)).query(b.reshape(len(b), -1))[1]
        gaps.append(np.linalg.norm(a[nearest] - b, axis=2).max())
    gap = max(gaps) / diagonal(ours[0])
    print(f"worst gap {gap:.1e}")
    return gap


@pytest.mark.parametrize(("name", "clip"), SAMPLES)
def test_we_read_what_blender_evaluates(blender, shared_data, name, clip, monkeypatch):
    if clip == "Run":
        # Its uneven keys put frames between them. There Blender mixes quaternions linearly, where glTF asks
        # for slerp. Without its sinc, our slerp is that same mix.
        monkeypatch.setattr(np, "sinc", np.ones_like)
    ours = read_sequence(shared_data / "files" / name, clip)
    assert worst_gap(ours.vertices, blender(shared_data / "files" / name, ours, clip)["points"]) < TOLERANCE


@pytest.mark.parametrize("kind", ["glb", "usd", "obj", "ply", "pc2", "mdd"])
def test_blender_plays_our_morph(blender, tmp_path, kind):
    scene = fading()
    written = write_outputs(tmp_path, defaults(OutputSettings, formats=[Format[kind]]), *scene)
    ours = scene[0].sequence
    seen = blender(written.paths[1], ours)
    assert worst_gap(ours.vertices, seen["points"]) < TOLERANCE
    for frame in (0, -1):
        vertex = cKDTree(ours.vertices[frame]).query(seen["points"][frame])[1][seen["corner_vertex"][frame]]
        smooth = vertex_normals(ours.vertices[frame], ours.faces)[vertex]
        assert np.mean((smooth * seen["normals"][frame]).sum(axis=1)) > 0.99
    if kind != "ply":
        assert (seen["uvs"].min(), seen["uvs"].max()) == pytest.approx((0.1, 0.9), abs=1e-4)
    assert seen["color_0"][0, :, 2].max() < 0.01
    if kind not in ("pc2", "mdd"):
        assert np.abs(seen["color_1" if kind == "glb" else "color_0"][-1, :, :3] - BLUE).max() < 0.01


@pytest.mark.parametrize("name", ["fox.glb", "fox.usd", "fox.pc2"])
def test_blender_plays_a_textured_character(blender, shared_data, tmp_path, name):
    fox = read_sequence(shared_data / "files" / "fox.glb", "Run")
    fox = replace(fox, fps=24)
    write_clip(tmp_path / name, Clip(fox))
    seen = blender(tmp_path / name, fox)
    assert worst_gap(fox.vertices, seen["points"]) < TOLERANCE
    assert seen["images"] == 1


@pytest.mark.parametrize("name", ["z_up.glb", "z_up.usd"])
def test_blender_shows_z_up_centimetres_upright_in_metres(blender, tmp_path, name):
    upright = torus()
    stored = 100 * upright.vertices[..., [0, 2, 1]] * np.float32([1, -1, 1])
    write_clip(tmp_path / name, Clip(replace(upright, vertices=stored, up_axis="z", meters_per_unit=0.01)))
    assert worst_gap(upright.vertices, blender(tmp_path / name, upright)["points"]) < TOLERANCE


def test_blender_plays_a_long_clip_with_shared_targets(blender, tmp_path):
    long = torus(frames=400)
    assert "share" in write_clip(tmp_path / "long.glb", Clip(long))[0]
    assert worst_gap(long.vertices, blender(tmp_path / "long.glb", long)["points"]) < TOLERANCE


def shrunk(sequence):
    vertices = sequence.vertices.copy()
    vertices[0] = 0
    return replace(sequence, vertices=vertices)


@pytest.mark.parametrize(
    "scene",
    [
        fading,
        lambda: morph_between(torus(), torus()),
        lambda: morph_between(torus(frames=1), painted(torus(), Material(RED)), weight=0.5),
        lambda: morph_between(textured(torus(frames=400)), painted(torus(), Material(RED))),
        lambda: morph_between(replace(textured(torus()), up_axis="z", meters_per_unit=0.01), torus()),
        lambda: morph_between(painted(torus(), Material(RED), Material(BLUE)), torus()),
        lambda: morph_between(shrunk(torus()), torus()),
        lambda: morph_between(faceted(textured(torus())), painted(torus(), Material(RED))),
        layered,
        lambda: layered(painted(torus(2), Material(RED), Material(BLUE)), shrunk(torus(2))),
        lambda: layered(textured(torus(400)), faceted(torus(400, around=6))),
    ],
)
def test_our_glb_is_valid(validate, tmp_path, scene):
    write_outputs(tmp_path, defaults(OutputSettings, extras=True), *scene())
    for path in tmp_path.rglob("*.glb"):
        assert validate(path) == []


@pytest.mark.parametrize(("name", "clip"), SAMPLES)
def test_converted_samples_are_valid(validate, shared_data, tmp_path, name, clip):
    write_clip(tmp_path / "copy.glb", Clip(read_sequence(shared_data / "files" / name, clip)))
    assert validate(tmp_path / "copy.glb") == []


def test_a_material_with_every_map_is_valid(validate, tmp_path):
    original = rich_gltf(tmp_path / "a.glb", beyond_usd=True)
    write_clip(tmp_path / "copy.glb", Clip(read_sequence(original)))
    assert [problem["code"] for problem in validate(tmp_path / "copy.glb")] == [
        "MESH_PRIMITIVE_GENERATED_TANGENT_SPACE"  # a warning that the original gets too
    ]


@pytest.mark.parametrize(("viewer", "kind"), VIEWED)
@pytest.mark.parametrize("alpha_mode", ["MASK", "BLEND"])
def test_a_material_with_every_map_renders_as_it_did(tmp_path, viewer, kind, alpha_mode):
    tool(VARIABLES[viewer])
    paths = rich_gltf(tmp_path / "a.glb", alpha_mode, beyond_usd=kind == "glb"), tmp_path / f"copy.{kind}"
    write_clip(paths[1], Clip(mesh := read_sequence(paths[0])))
    shots = [shot(characters.Clip(path, None), 0, mesh.fps, mesh.vertices[0], path) for path in paths]
    VIEWERS[viewer](shots)
    assert differing(*shots) < MOST_DIFFERENT


@pytest.mark.parametrize(("viewer", "kind"), VIEWED)
def test_the_ends_of_a_layered_morph_render_as_its_inputs(tmp_path, viewer, kind):
    tool(VARIABLES[viewer])
    morph, surface_map, *inputs = scene = layered()
    originals = [characters.Clip(tmp_path / f"{side}.glb", None) for side in ("source", "target")]
    for original, mesh in zip(originals, inputs, strict=True):
        write_clip(original.path, Clip(mesh))
    result = write_outputs(tmp_path, defaults(OutputSettings, formats=[Format[kind]]), *scene).paths[1]
    assert max(end_differences(viewer, result, morph, surface_map, inputs, originals)) < MOST_DIFFERENT
