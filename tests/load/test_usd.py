import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial import cKDTree

from tasks.export.formats import write_clip
from tasks.load.sequence import read_sequence, sequence_files
from tests.export.scenes import BLUE, GREEN, RED, dressed, layered, png
from tests.export.test_formats import centre_colors
from tests.load.common import refusal, save

pytest.importorskip("pxr")

SQUARE = "[(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]"
FACES = "int[] faceVertexCounts = [4]\nint[] faceVertexIndices = [0, 1, 2, 3]\n"
STILL = f"{FACES}point3f[] points = {SQUARE}\n"


def stage(folder, body, metadata="", name="a.usda"):
    return save(folder / name, f"#usda 1.0\n(\n{metadata}\n)\n{body}\n")


def mesh(body=STILL, name="m", metadata=""):
    return f'def Mesh "{name}" (\n{metadata}\n) {{\n{body}\n}}\n'


def test_points_and_transforms_in_the_stages_own_axes_and_units(tmp_path):
    points = f"point3f[] points.timeSamples = {{10: {SQUARE}, 14: {SQUARE.replace('1', '3')}}}"
    shift = "double3 xformOp:translate.timeSamples = {10: (0, 0, 0), 12: (0, 0, 5), 14: (0, 0, 0)}"
    order = 'uniform token[] xformOpOrder = ["xformOp:translate"]'
    body = f'def Xform "x" {{\n{shift}\n{order}\n{mesh(FACES + points)}}}'
    sequence = read_sequence(
        stage(tmp_path, body, 'upAxis = "Z"\nmetersPerUnit = 0.01\ntimeCodesPerSecond = 60')
    )
    assert sequence.vertices[:, 2].tolist() == [[1, 1, 0], [2, 2, 5], [3, 3, 0]]
    assert (sequence.fps, sequence.up_axis, sequence.meters_per_unit) == (30, "z", 0.01)


def test_hidden_meshes_are_left_out_and_left_handed_ones_turned(tmp_path):
    body = mesh(STILL + 'token visibility = "invisible"', "a") + mesh(
        STILL + 'uniform token purpose = "proxy"', "b"
    )
    body += mesh(
        STILL + 'uniform token orientation = "leftHanded"\ncolor3f[] primvars:displayColor = [(1, 0, 0)]'
    )
    sequence = read_sequence(stage(tmp_path, body))
    assert sequence.faces.tolist() == [[0, 2, 1], [0, 3, 2]]
    assert (sequence.appearance.colors == [1, 0, 0]).all()


def test_an_instanced_skin_with_a_blend_shape(tmp_path):
    identity = "[((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))]"
    binding = 'prepend apiSchemas = ["SkelBindingAPI"]'
    skin = """
        rel skel:skeleton = </r/s>
        int[] primvars:skel:jointIndices = [0, 0, 0, 0] (elementSize = 1; interpolation = "vertex")
        float[] primvars:skel:jointWeights = [1, 1, 1, 1] (elementSize = 1; interpolation = "vertex")
        uniform token[] skel:blendShapes = ["lift"]
        rel skel:blendShapeTargets = </r/lift>"""
    character = f"""def SkelRoot "r" {{
        def Skeleton "s" ({binding}) {{
            uniform token[] joints = ["root"]
            uniform matrix4d[] bindTransforms = {identity}
            uniform matrix4d[] restTransforms = {identity}
            rel skel:animationSource = </r/a>
        }}
        def SkelAnimation "a" {{
            uniform token[] joints = ["root"]
            float3[] translations.timeSamples = {{0: [(0, 0, 0)], 1: [(7, 0, 0)]}}
            quatf[] rotations = [(1, 0, 0, 0)]
            half3[] scales = [(1, 1, 1)]
            uniform token[] blendShapes = ["lift"]
            float[] blendShapeWeights.timeSamples = {{0: [0], 1: [0.5]}}
        }}
        def BlendShape "lift" {{
            uniform vector3f[] offsets = [(0, 0, 4)]
            uniform int[] pointIndices = [0]
        }}
        {mesh(STILL + skin, metadata=binding)}
    }}"""
    part = stage(tmp_path, character, name="part.usda")
    path = stage(tmp_path, 'def "copy" (instanceable = true; references = @part.usda@</r>) {\n}')
    before = part.read_bytes()
    assert read_sequence(path).vertices[:, :2].tolist() == [[[0, 0, 0], [1, 0, 0]], [[7, 0, 2], [8, 0, 0]]]
    assert sequence_files(path) == [path, part] and part.read_bytes() == before


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (mesh()[:-9], "cut off"),
        (f'def Points "p" {{\npoint3f[] points = {SQUARE}\n}}', "point cloud"),
        (mesh(STILL.replace("2, 3]", "2, 4]")), "out of range"),
        (mesh(STILL.replace("[4]", "[400]")), "claims 400"),
        (mesh(STILL.replace("(1, 1, 0)", "(nan, 1, 0)")), "NaN"),
        (mesh(FACES + f"point3f[] points.timeSamples = {{0: {SQUARE}, 1: [(0, 0, 0)]}}"), "from frame 1"),
        (mesh(metadata="references = @gone.usda@"), "gone.usda"),
        (mesh(FACES + "float[] points = [0, 1, 2]"), "/m.points is of the type float[]"),
        (mesh(FACES + "point3f points = (0, 1, 2)"), "/m.points is of the type point3f,"),
        (mesh(FACES + 'string points = "none"'), "/m.points is of the type string"),
        (mesh(FACES + "float2[] points.timeSamples = {0: [(0, 1)]}"), "/m.points is of the type float2[]"),
        (mesh(STILL.replace("int[] faceVertexCounts", "float[] faceVertexCounts")), "must be int[]"),
    ],
)
def test_bad_stages_are_refused_quietly(tmp_path, capfd, body, cause):
    assert cause in refusal(stage(tmp_path, body))
    assert capfd.readouterr().err == ""


def test_a_skeletal_usdz_equals_its_gltf(shared_data):
    usd, gltf = (read_sequence(shared_data / "files" / f"cesium_man.{kind}") for kind in ("usdz", "glb"))
    turned = usd.vertices[..., ::-1] * [1, 1, -1]  # the two were published facing different ways
    gaps = [cKDTree(a).query(b)[0].max() for a, b in zip(gltf.vertices[1:], turned, strict=True)]
    assert np.max(gaps) < 1e-3
    assert usd.appearance.materials[0].texture


def moved(kind, name, value):
    """`name` may end in .timeSamples or .spline."""
    order = f'uniform token[] xformOpOrder = ["xformOp:{name.partition(".")[0]}"]'
    return f"{kind} xformOp:{name} = {value}\n{order}\n"


def keyed(values):
    return "{" + ", ".join(f"{time}: {value}" for time, value in values.items()) + "}"


def shown(**states):
    values = {time[1:]: '"inherited"' if state else '"invisible"' for time, state in states.items()}
    return f"token visibility.timeSamples = {keyed(values)}\n"


def slide(frames, step=1):
    return moved("double3", "translate.timeSamples", keyed({k: (step * k, 0, 0) for k in range(frames)}))


def assert_turns_about_y(sequence, degrees, seconds=1):
    angles = np.radians(np.linspace(0, degrees, len(sequence.vertices)))
    assert sequence.fps >= 24 and len(angles) == round(seconds * sequence.fps) + 1
    np.testing.assert_allclose(
        sequence.vertices[:, 1], np.c_[np.cos(angles), 0 * angles, -np.sin(angles)], atol=1e-5
    )


def skinned(motion, schema='prepend apiSchemas = ["SkelBindingAPI"]', beside="", root="SkelRoot"):
    identity = "[((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))]"
    skin = """rel skel:skeleton = </r/s>
        int[] primvars:skel:jointIndices = [0] (interpolation = "constant")
        float[] primvars:skel:jointWeights = [1] (interpolation = "constant")"""
    return f"""def {root} "r" {{
        def Skeleton "s" ({schema}) {{
            uniform token[] joints = ["root"]
            uniform matrix4d[] bindTransforms = {identity}
            uniform matrix4d[] restTransforms = {identity}
            rel skel:animationSource = </r/walk>
        }}
        {animation("walk", motion)}
        {beside}
        {mesh(STILL + skin, metadata=schema)}
    }}"""


def animation(name, degrees):
    halves = {time: np.radians(angle) / 2 for time, angle in degrees.items()}
    turns = {time: f"[({np.cos(half)}, 0, {np.sin(half)}, 0)]" for time, half in halves.items()}
    return f"""def SkelAnimation "{name}" {{
        uniform token[] joints = ["root"]
        float3[] translations = [(0, 0, 0)]
        quatf[] rotations.timeSamples = {keyed(turns)}
        half3[] scales = [(1, 1, 1)]
    }}"""


BAKED_TURN = {frame: 90 * frame / 24 for frame in range(25)}


@pytest.mark.parametrize(
    ("body", "metadata", "degrees"),
    [
        (mesh(STILL + moved("double", "rotateY.spline", "{0: 0; post linear, 24: 90; post held}")), "", 90),
        (
            mesh(
                STILL
                + moved("double", "rotateY.spline", "{post: linear, 0: 0; post linear, 8: 30; post linear}")
            ),
            "startTimeCode = 0\nendTimeCode = 24",
            90,
        ),
        (skinned(BAKED_TURN, schema=""), "", 90),
        (mesh(STILL + moved("double", "rotateY.timeSamples", "{0: 0, 24: 360}")), "", 360),
        (skinned({0: 0, 24: 150}), "", 150),
    ],
    ids=["spline", "spline past its knots", "skin without its schema", "two keys", "skin in two keys"],
)
def test_every_way_to_key_a_turn_gives_the_turn(tmp_path, body, metadata, degrees):
    assert_turns_about_y(read_sequence(stage(tmp_path, body, metadata)), degrees)


@pytest.mark.parametrize(
    "beside",
    [
        animation("idle", {0: 0, 120: 50}),
        f'def Xform "camera" {{\n{slide(100)}}}',
        mesh(STILL + slide(100) + 'token visibility = "invisible"', "hidden"),
        mesh(STILL + slide(100, step=0), "held"),
    ],
    ids=["unbound animation", "camera", "hidden mesh", "keys that change nothing"],
)
def test_only_keys_that_move_the_character_set_the_length(tmp_path, beside):
    sequence = read_sequence(stage(tmp_path, skinned(BAKED_TURN) + "\n" + beside))
    assert_turns_about_y(sequence, 90)
    assert any("/idle" in note for note in sequence.notes) == ("idle" in beside)


def test_a_skin_under_no_skel_root_is_a_still_that_says_why(tmp_path):
    sequence = read_sequence(stage(tmp_path, skinned(BAKED_TURN, root="Xform")))
    assert len(sequence.vertices) == 1 and "/r/m is under no SkelRoot" in sequence.notes[0]


def test_visibility_counts_within_the_clip_and_is_inherited(tmp_path):
    body = mesh(STILL + shown(t0=False, t5=True), "late")
    body += f'def Xform "x" {{\n{shown(t0=True, t5=False)}{mesh(name="early")}}}'
    sequence = read_sequence(stage(tmp_path, body, "startTimeCode = 10\nendTimeCode = 20"))
    assert (sequence.parts, sequence.vertices.shape, sequence.notes) == (("late",), (1, 4, 3), ())


def swapping(bodies):
    states = ({"t0": False, f"t{k}": True, f"t{k + 1}": False} for k in range(len(bodies)))
    return "".join(
        mesh(body + moved("double3", "translate", (k, 0, 0)) + shown(**own), f"m{k}")
        for k, (body, own) in enumerate(zip(bodies, states, strict=True))
    )


def test_a_mesh_for_each_frame_gives_the_frames(tmp_path):
    sequence = read_sequence(stage(tmp_path, swapping([STILL] * 4) + mesh(name="floor")))
    assert sequence.vertices[:, [0, 4], 0].tolist() == [[0, 0], [1, 0], [2, 0], [3, 0]]
    assert (sequence.parts, sequence.fps, sequence.notes) == (("m0", "floor"), 24, ())


def test_a_remeshed_mesh_for_each_frame_is_refused(tmp_path):
    bodies = [STILL, STILL, STILL.replace("[0, 1, 2, 3]", "[1, 2, 3, 0]")]
    assert "in frame 2 it shows another mesh" in refusal(stage(tmp_path, swapping(bodies)))


def test_a_mesh_is_a_point_on_the_others_while_it_is_hidden(tmp_path):
    prop = STILL + moved("double3", "translate", (0, 9, 0)) + shown(t0=False, t2=True)
    sequence = read_sequence(stage(tmp_path, mesh(STILL + slide(4)) + mesh(prop, "prop")))
    assert sequence.vertices[:, 4:, 1].tolist() == [[1] * 4] * 2 + [[9, 9, 10, 10]] * 2
    assert not np.ptp(sequence.vertices[:2, 4:], axis=1).any()
    assert "/prop is hidden at first" in sequence.notes[0]


def assert_layers_are_read_back(path):
    clip = dressed(*layered())
    write_clip(path, clip)
    copy = read_sequence(path)
    assert (copy.parts, len(copy.vertices), copy.fps) == (("source", "target"), 9, 30)
    for part, layer in enumerate(clip.layers):
        corners = copy.vertices[:, copy.faces[copy.face_part == part]]
        np.testing.assert_array_equal(
            corners[layer.shown], clip.sequence.vertices[:, layer.faces][layer.shown]
        )
        assert not layer.shown.all() and not np.ptp(corners[~layer.shown], axis=(1, 2)).any()


def test_both_layers_of_our_own_result_are_read_back(tmp_path):
    assert_layers_are_read_back(tmp_path / "morph.usd")


def test_holes_are_left_out_with_their_colours(tmp_path):
    body = f"""int[] faceVertexCounts = [4, 3]
        int[] faceVertexIndices = [0, 1, 2, 3, 3, 2, 0]
        int[] holeIndices = [0]
        point3f[] points = {SQUARE}
        color3f[] primvars:displayColor = [{RED}, {BLUE}] (interpolation = "uniform")"""
    sequence = read_sequence(stage(tmp_path, mesh(body)))
    assert sequence.faces.tolist() == [[3, 2, 0]] and (centre_colors(sequence) == BLUE).all()


def shader(name, kind, body):
    return f'def Shader "{name}" {{\nuniform token info:id = "Usd{kind}"\n{body}\n}}\n'


def painted_stage(
    folder, st=(0.25, 0.5), name="st", file="a.png", place="", bind="", color="image.outputs:rgb"
):
    """a.png is red on the left and blue on the right."""
    save(folder / "a.png", png([[[255, 0, 0]] * 4 + [[0, 0, 255]] * 4]))
    primvars = f"texCoord2f[] primvars:st = [{st}]\ntexCoord2f[] primvars:second = [(0.75, 0.5)]\n"
    primvars += f"color3f[] primvars:paint = [{BLUE}]\nrel material:binding{bind} = </look>"
    result, feed = "\nfloat2 outputs:result", "place" if place else "uv"
    image = f"asset inputs:file = @{file}@\nfloat2 inputs:st.connect = </look/{feed}.outputs:result>"
    shaders = [
        shader(
            "s",
            "PreviewSurface",
            f"color3f inputs:diffuseColor.connect = </look/{color}>\ntoken outputs:surface",
        ),
        shader("image", "UVTexture", image + "\nfloat3 outputs:rgb"),
        shader("uv", "PrimvarReader_float2", f'string inputs:varname = "{name}"' + result),
        shader("paint", "PrimvarReader_float3", 'string inputs:varname = "paint"\nfloat3 outputs:result'),
        shader(
            "place", "Transform2d", f"float2 inputs:in.connect = </look/uv.outputs:result>\n{place}" + result
        ),
    ]
    look = f"token outputs:surface.connect = </look/s.outputs:surface>\n{''.join(shaders)}"
    body = mesh(STILL + primvars, metadata='prepend apiSchemas = ["MaterialBindingAPI"]')
    return stage(folder, f'{body}def Material "look" {{\n{look}}}')


@pytest.mark.parametrize(
    "choices",
    [
        {"name": "second"},
        {"place": "float2 inputs:translation = (0.5, 0)"},
        {"color": "paint.outputs:result"},
        {"st": (0.75, 0.5), "bind": ":preview"},
        {"st": (0.75, 0.5), "bind": ":full"},
    ],
    ids=str,
)
def test_every_way_to_say_blue_is_blue(tmp_path, choices):
    np.testing.assert_allclose(centre_colors(read_sequence(painted_stage(tmp_path, **choices))), [BLUE] * 2)


@pytest.mark.parametrize(
    ("st", "place", "color"),
    [
        ((0.5, 0.5), "", RED),
        ((2.5, 0.5), "", GREEN),
        ((1.5, 1.5), "", BLUE),
        ((0.5, 0.5), "float2 inputs:translation = (2, 0)", GREEN),
        ((1.5, -1.5), "float inputs:rotation = 90", BLUE),
    ],
)
def test_each_udim_tile_colours_its_own_square(tmp_path, st, place, color):
    tiles = [
        save(tmp_path / f"skin.{number}.png", png(np.full((size, size, 3), 255) * own))
        for number, size, own in ((1001, 4, RED), (1003, 8, GREEN), (1012, 4, BLUE))
    ]
    path = painted_stage(tmp_path, st, file="skin.<UDIM>.png", place=place)
    np.testing.assert_allclose(centre_colors(read_sequence(path)), [color] * 2, atol=1e-6)
    assert set(tiles) <= set(sequence_files(path))


def test_numbers_of_another_precision_are_read(tmp_path):
    body = skinned(BAKED_TURN).replace("point3f[]", "double3[]").replace("half3[]", "float3[]")
    assert_turns_about_y(read_sequence(stage(tmp_path, body.replace("int[] face", "int64[] face"))), 90)


def test_a_materialx_reference_costs_only_its_material(tmp_path):
    save(tmp_path / "a.mtlx", '<?xml version="1.0"?>\n<materialx version="1.38"/>')
    path = stage(tmp_path, mesh() + 'def Scope "looks" (references = @a.mtlx@</MaterialX>) {\n}')
    sequence = read_sequence(path)
    assert len(sequence.faces) == 2 and "MaterialX files are not read" in sequence.notes[0]
    assert sequence_files(path)[0] == path


@pytest.mark.parametrize("name", ["a.usda", "above.usda"])
def test_a_rate_of_zero_in_any_layer_is_refused_and_does_not_hang(tmp_path, name):
    stage(tmp_path, skinned(BAKED_TURN), "timeCodesPerSecond = 0")
    stage(tmp_path, 'def "copy" (references = @a.usda@</r>) {\n}', name="above.usda")
    script = "import sys, tasks.load.sequence as s; s.read_sequence(s.sequence_files(sys.argv[1])[0])"
    command = [sys.executable, "-c", script, tmp_path / name]
    run = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert "s timeCodesPerSecond is 0. Give it a positive rate." in run.stderr


def test_a_range_far_past_the_keys_costs_nothing(tmp_path):
    path = stage(tmp_path, skinned(BAKED_TURN), "startTimeCode = 0\nendTimeCode = 1e12")
    assert_turns_about_y(read_sequence(path), 90)
