import numpy as np
import pytest
from scipy.spatial import cKDTree

from tasks.load.sequence import read_sequence, sequence_files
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
