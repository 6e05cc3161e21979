"""Writes text FBX by hand, with Mixamo's habits: centimetres, pre-rotations, and an empty first take."""

import base64

import numpy as np
from scipy.spatial.transform import Rotation

from tests.load.common import numbers, save

SECOND = 46186158000
# A strip of two quads along X, in centimetres. Its last two vertices follow the second bone.
STRIP = np.array([[0, 0, 0], [0, 10, 0], [50, 0, 0], [50, 10, 0], [100, 0, 0], [100, 10, 0]], float)
QUADS = [[2, 4, 5, 3], [0, 2, 3, 1]]
ELBOW, BENDS = np.array([50.0, 0, 0]), np.linspace(0, 90, 11)


def array(name, values):
    values = np.ravel(values)
    text = ",".join(map(str, values.tolist()))
    return f"{name}: *{len(values)} {{\na: {text}\n}}\n"


def properties(**values):
    lines = [
        f'P: "{name.replace("_", " ")}", "", "", "A",{numbers(np.ravel(value)).replace(" ", ",")}\n'
        for name, value in values.items()
    ]
    return f"Properties70: {{\n{''.join(lines)}}}\n"


def layer(kind, mapping, reference, body):
    head = f'MappingInformationType: "{mapping}"\nReferenceInformationType: "{reference}"\n'
    return f"LayerElement{kind}: 0 {{\n{head}{body}}}\n"


class Fbx:
    def __init__(self, **settings):
        self.settings = {"UpAxis": 1, "FrontAxis": 2, "CoordAxis": 0, "UnitScaleFactor": 1, "TimeMode": 6}
        self.settings |= {"UpAxisSign": 1, "FrontAxisSign": 1, "CoordAxisSign": 1} | settings
        self.objects, self.links = [], []

    def add(self, kind, name, subtype, body="", to=None, prop=None):
        number = 100 + len(self.objects)
        self.objects.append(f'{kind}: {number}, "{kind}::{name}", "{subtype}" {{\n{body}}}\n')
        if to is not None:
            self.link(number, to, prop)
        return number

    def link(self, child, parent, prop=None):
        self.links.append(f'C: "OP",{child},{parent}, "{prop}"\n' if prop else f'C: "OO",{child},{parent}\n')

    def node(self, name, subtype, parent=0, **values):
        node = self.add(
            "Model", name, subtype, properties(**{"RotationActive": 1, "InheritType": 1} | values), parent
        )
        if subtype == "LimbNode":
            self.add("NodeAttribute", name, subtype, 'TypeFlags: "Skeleton"\n', node)
        return node

    def mesh(self, name="Body", parent=0, **values):
        """Each quad has its own material and its own UVs."""
        node = self.node(name, "Mesh", parent, **values)
        corners = [[*quad[:-1], ~quad[-1]] for quad in QUADS]
        body = array("Vertices", STRIP) + array("PolygonVertexIndex", corners)
        body += layer("UV", "ByPolygonVertex", "Direct", array("UV", [[0.25, 0.75]] * 4 + [[0.25, 0.25]] * 4))
        body += layer("Material", "ByPolygon", "IndexToDirect", array("Materials", [1, 0]))
        return node, self.add("Geometry", name, "Mesh", body, node)

    def material(self, node, color, image=None, embedded=None):
        body = 'ShadingModel: "phong"\n' + properties(DiffuseColor=color)
        material = self.add("Material", f"m{len(self.objects)}", "", body, node)
        if image:
            name = f'RelativeFilename: "{image}"\n'
            texture = self.add("Texture", image, "", name, material, "DiffuseColor")
            if embedded:
                content = f'Content: , "{base64.b64encode(embedded).decode()}"\n'
                self.add("Video", image, "Clip", name + content, texture)

    def take(self, name, seconds):
        stack = self.add(
            "AnimationStack",
            name,
            "",
            f'Properties70: {{\nP: "LocalStop", "KTime", "Time", "",{round(seconds * SECOND)}\n}}\n',
        )
        self.layer = self.add("AnimationLayer", "Layer0", "", to=stack)

    def curves(self, target, prop, times, **parts):
        holder = self.add(
            "AnimationCurveNode", "", "", properties(**{f"d|{part}": 0 for part in parts}), self.layer
        )
        self.link(holder, target, prop)
        for part, values in parts.items():
            body = array("KeyTime", np.round(np.multiply(times, SECOND)).astype(np.int64))
            body += array("KeyValueFloat", values) + array("KeyAttrFlags", [4])  # linear
            body += array("KeyAttrDataFloat", [0] * 4) + array("KeyAttrRefCount", [len(values)])
            self.add("AnimationCurve", "", "", body, holder, f"d|{part}")

    def save(self, path):
        head = "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
        sections = {
            "GlobalSettings": [properties(**self.settings)],
            "Objects": self.objects,
            "Connections": self.links,
        }
        return save(path, head + "".join(f"{name}: {{\n{''.join(own)}}}\n" for name, own in sections.items()))


def arm(with_mesh=True, with_clip=True, prefix="mixamorig:", **settings):
    """The second bone's pre-rotation makes its own Z, about which it bends, the world's -Y."""
    fbx = Fbx(**settings)
    upper = fbx.node(f"{prefix}Arm", "LimbNode")
    lower = fbx.node(f"{prefix}ForeArm", "LimbNode", upper, Lcl_Translation=ELBOW, PreRotation=[90, 0, 0])
    if with_mesh:
        fbx.body, geometry = fbx.mesh()
        skin, bind = fbx.add("Deformer", "", "Skin", to=geometry), np.eye(4)
        bind[:3] = np.c_[Rotation.from_euler("x", 90, degrees=True).as_matrix(), ELBOW]
        for bone, vertices, matrix in ((upper, [0, 1, 2, 3], np.eye(4)), (lower, [4, 5], bind)):
            body = array("Indexes", vertices) + array("Weights", np.ones(len(vertices)))
            body += array("Transform", np.linalg.inv(matrix).T) + array("TransformLink", matrix.T)
            fbx.link(bone, fbx.add("Deformer", "", "Cluster", body, skin))
    fbx.take("Take 001", 10 / 3)
    if with_clip:
        fbx.take("mixamo.com", 1 / 3)
        fbx.curves(lower, "Lcl Rotation", np.arange(11) / 30, X=0 * BENDS, Y=0 * BENDS, Z=BENDS)
    return fbx


def bent_arm():
    """[11, 6, 3] what `arm` plays, in metres."""
    frames = np.tile(STRIP, (len(BENDS), 1, 1))
    for points, bend in zip(frames, BENDS, strict=True):
        points[4:] = ELBOW + Rotation.from_euler("y", -bend, degrees=True).apply(STRIP[4:] - ELBOW)
    return frames / 100
