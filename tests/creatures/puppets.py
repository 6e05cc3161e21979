"""Rigged bodies as artists make them: in pieces, with props, helper bones and names in any convention.

Y is up, a body faces +Z and its left is +X. Each vertex's true part is known, as in `left-fore:lower`.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from data.remesh import mesh_solid
from data.sculpt import sculpt, stroke
from tasks.load.sequence import read_sequence
from tests.creatures import solids
from tests.load.gltf_builder import Gltf

FRAMES = 9
_WORDS = {
    "mixamo": "Hips Spine Neck Head Tail Arm ForeArm Hand UpLeg Leg Foot",
    "rigify": "spine spine.002 spine.004 spine.006 tail upper_arm forearm hand thigh shin foot",
    "german": "Becken Brust Hals Kopf Schwanz Oberarm Unterarm Hand Oberschenkel Unterbein Fuß",
}
_KEYS = (
    "hips",
    "chest",
    "neck",
    "head",
    "tail",
    "fore:upper",
    "fore:lower",
    "fore:end",
    "hind:upper",
    "hind:lower",
    "hind:end",
)


@dataclass(frozen=True)
class Bone:
    key: str  # unique, with the side in front
    parent: str | None
    start: tuple
    end: tuple
    radius: float  # 0 for a bone without flesh
    part: str


@dataclass(frozen=True)
class Prop:
    name: str
    bone: str
    points: np.ndarray
    faces: np.ndarray


@dataclass(frozen=True)
class Puppet:
    bones: list
    arms_down: bool
    props: list = field(default_factory=list)


def _both(*chain, parent):
    """From (part, start, end, radius) of each left bone."""
    bones = []
    for side, flip in (("left", 1), ("right", -1)):
        above = parent
        for key, start, end, radius in chain:
            start, end = ((flip * x, y, z) for x, y, z in (start, end))
            part = f"{side}-{key}" if ":" in key else parent
            bones.append(Bone(f"{side}-{key}", above.replace("SIDE", side), start, end, radius, part))
            above = f"{side}-{key}"
    return bones


def person(*, legs=1.0, forearm=1.0, head=1.0, fingers=0, buns=False):
    """In a T-pose. It walks with its arms against its sides."""
    y, top = 0.9 * legs, 0.9 * legs + 0.5
    elbow, wrist = (0.74 - 0.27 * forearm, top, -0.01), (0.74, top, 0)
    knee, ankle = (0.1, 0.5 * y, 0.02), (0.1, 0.07, 0)
    skull = 0.1 * head
    bones = [
        Bone("hips", None, (0, y, 0), (0, y + 0.2, 0), 0.14, "torso"),
        Bone("chest", "hips", (0, y + 0.22, 0), (0, top - 0.08, 0), 0.15, "torso"),
        Bone("neck", "chest", (0, top + 0.03, 0), (0, top + 0.13, 0), 0.05, "neck"),
        Bone("head", "neck", (0, top + 0.12 + skull, 0.01), (0, top + 0.17 + skull, 0.03), skull, "head"),
        *_both(
            ("fore:upper", (0.18, top, 0), elbow, 0.055),
            ("fore:lower", elbow, wrist, 0.048),
            ("fore:end", wrist, (0.84, top, 0), 0.042),
            parent="chest",
        ),
        *_both(
            ("hind:upper", (0.1, y - 0.05, 0), knee, 0.075),
            ("hind:lower", knee, ankle, 0.058),
            ("hind:end", ankle, (0.1, 0.05, 0.17), 0.048),
            parent="hips",
        ),
    ]
    for number in range(fingers):
        across, thumb = 0.03 * (fingers / 2 - number), number == 0
        start = (0.8, top, 0.04) if thumb else (0.865, top, across)
        end = (0.85, top, 0.13) if thumb else (0.98, top, 1.4 * across)
        bones += [
            replace(bone, part=bone.key.replace(f"finger{number}", "fore:end"))
            for bone in _both((f"finger{number}", start, end, 0.012), parent="SIDE-fore:end")
        ]
    if buns:
        bones += _both(
            ("bun", (0.8 * skull, top + 0.2 + skull, 0), (skull + 0.2, top + 0.4, 0), 0.06), parent="head"
        )
    return Puppet(bones, True)


def beast(*, legs=1.0):
    y = 0.2 + 0.55 * legs
    bones = [
        Bone("hips", None, (0, y, -0.4), (0, y, 0), 0.19, "torso"),
        Bone("chest", "hips", (0, y, 0), (0, y, 0.35), 0.2, "torso"),
        Bone("neck", "chest", (0, y + 0.08, 0.48), (0, y + 0.3, 0.68), 0.09, "neck"),
        Bone("head", "neck", (0, y + 0.32, 0.72), (0, y + 0.24, 0.98), 0.11, "head"),
        Bone("tail", "hips", (0, y + 0.06, -0.56), (0, y + 0.1, -1.0), 0.045, "tail"),
    ]
    for girdle, parent, z, bend in (("fore", "chest", 0.36, 0.03), ("hind", "hips", -0.4, -0.08)):
        knee, ankle = (0.14, 0.32 * legs, z + bend), (0.14, 0.06, z)
        bones += _both(
            (f"{girdle}:upper", (0.14, y - 0.12, z), knee, 0.075),
            (f"{girdle}:lower", knee, ankle, 0.052),
            (f"{girdle}:end", ankle, (0.14, 0.05, z + 0.12), 0.05),
            parent=parent,
        )
    return Puppet(bones, False)


def equipped(puppet):
    """With a sword, a hat and a cape, each a mesh of its own that is parented to a bone."""
    at = {bone.key: bone for bone in puppet.bones}
    box, cone, head = solids.box(), solids.cone(), at["head"]
    brim = np.add(head.end, (0, 0.2 + 0.7 * head.radius, 0))
    props = [
        Prop(
            "Cube.001",
            "right-fore:end",
            box.vertices[0] * (0.035, 0.01, 0.5) + at["right-fore:end"].end + (0, 0, 0.4),
            box.faces,
        ),
        Prop(
            "Cone", "head", cone.vertices[0] * (1.5 * head.radius, 0.2, 1.5 * head.radius) + brim, cone.faces
        ),
        Prop(
            "Cape",
            "chest",
            box.vertices[0] * (0.22, 0.4, 0.005) + at["chest"].start + (0, -0.15, -0.17),
            box.faces,
        ),
    ]
    return replace(puppet, props=props)


def bone_name(key, convention, number):
    side, _, rest = key.rpartition("-")
    if convention == "numbers":
        return f"Bone.{number:03}"
    word = dict(zip(_KEYS, _WORDS[convention].split(), strict=True)).get(rest, rest)
    return {
        "mixamo": f"mixamorig:{side.title()}{word}",
        "rigify": f"DEF-{word}" + (f".{side[0].upper()}" if side else ""),
        "german": word + {"left": "_links", "right": "_rechts", "": ""}[side],
    }[convention]


def _capsule(bone):
    start, axis, angles = (
        np.array(bone.start),
        np.subtract(bone.end, bone.start),
        np.linspace(0, np.pi / 2, 4),
    )
    length, (sine, cosine) = np.linalg.norm(axis), bone.radius * np.array([np.sin(angles), np.cos(angles)])
    shaft = [(bone.radius, share * length) for share in (0.25, 0.5, 0.75)]
    mesh = solids.lathed(
        [*zip(sine, -cosine, strict=True), *shaft, *zip(sine[::-1], length + cosine[::-1], strict=True)], 10
    )
    return start + Rotation.align_vectors([axis], [[0, 1, 0]])[0].apply(mesh.vertices[0]), mesh.faces


def _flesh(bones, one_skin):
    """Points, faces, and the weights [n, bones]."""
    if one_skin:
        strokes = [
            stroke((*bone.start, bone.radius), (*bone.end, bone.radius), blend=0.02)
            for bone in bones
            if bone.radius
        ]
        points, faces = mesh_solid(sculpt(strokes, cell=0.02), 1500, contrast=2, polish=2, seed=0)
        gaps = np.array(
            [
                KDTree(np.linspace(bone.start, bone.end, 12)).query(points)[0] - (bone.radius or -np.inf)
                for bone in bones
            ]
        ).T
        weights = np.exp((gaps.min(axis=1, keepdims=True) - gaps) / 0.012)
        return points, faces, weights
    shells = [(number, *_capsule(bone)) for number, bone in enumerate(bones) if bone.radius]
    starts = np.cumsum([0, *(len(points) for _, points, _ in shells)])
    owner = np.concatenate([np.full(len(points), number) for number, points, _ in shells])
    faces = np.concatenate([faces + start for (_, _, faces), start in zip(shells, starts, strict=False)])
    return np.concatenate([points for _, points, _ in shells]), faces, np.eye(len(bones))[owner]


def _poses(puppet):
    """Each bone's world rotation and place in every frame of a walk."""
    phase, poses = (
        np.linspace(0, 2 * np.pi, FRAMES),
        {None: (Rotation.identity(FRAMES), np.zeros(3), np.zeros(3))},
    )
    for bone in puppet.bones:
        side, _, key = bone.key.rpartition("-")
        flip = 1 if side == "left" else -1
        lag = np.pi * ((flip < 0) ^ key.startswith("fore"))
        angles = np.zeros((FRAMES, 3))
        if key.endswith(":upper"):
            angles[:, 1] = 25 * np.cos(phase + lag) - 10
        if key.endswith(":lower"):
            angles[:, 1] = 22 * (1 - np.sin(phase + lag))
        if puppet.arms_down and key == "fore:upper":
            angles[:, 0] = -88 * flip
        if puppet.arms_down and key == "fore:lower":
            angles[:] = 0, 0, -20 * flip
        turn, place, origin = poses[bone.parent]
        moved = place + turn.apply(np.subtract(bone.start, origin))
        poses[bone.key] = turn * Rotation.from_euler("zxy", angles, degrees=True), moved, np.array(bone.start)
    return poses


def write_puppet(
    path,
    puppet,
    *,
    names="mixamo",
    one_skin=False,
    loose=(),
    rigid=False,
    ground=False,
    tree=False,
    heading=0,
):
    """Returns the character as it is read, with each vertex's true part and bone.

    The bones whose keys end in one of `loose` are parented to the root, as IK feet and flat exports are.
    A `rigid` body has no skin, but a mesh on each bone. Meshes are stored Z up, in centimetres.
    """
    file, poses, bones = Gltf(), _poses(puppet), puppet.bones
    root = file.add(
        "nodes", name="Armature", rotation=Rotation.from_euler("y", heading, degrees=True).as_quat().tolist()
    )
    node, times = {None: root}, np.arange(FRAMES) / 12
    file.add("animations", samplers=[], channels=[])
    for number, bone in enumerate(bones):
        parent = None if bone.key.endswith(tuple(loose)) else bone.parent
        (turn, place, start), (above, base, origin) = poses[bone.key], poses[parent]
        own = node[bone.key] = file.add(
            "nodes", name=bone_name(bone.key, names, number), translation=(start - origin).tolist()
        )
        file.json["nodes"][node[parent]].setdefault("children", []).append(own)
        file.channel(own, "rotation", times, (above.inv() * turn).as_quat())
        file.channel(own, "translation", times, above.inv().apply(place - base))

    def parented(name, key, points, faces):
        primitive = file.primitive(points - poses[key][2], indices=file.accessor(faces.ravel(), "uint32"))
        file.json["nodes"][node[key]].setdefault("children", []).append(file.node(primitive, name=name))

    points, faces, weights = _flesh(bones, one_skin)
    if rigid:
        for bone in (bone for bone in bones if bone.radius):
            parented("Mesh", bone.key, *_capsule(bone))
    else:
        _add_skins(file, points, faces, weights, bones, [node[bone.key] for bone in bones])
    for prop in puppet.props:
        parented(prop.name, prop.bone, prop.points, prop.faces)
    if ground:
        corners = np.array([[-3, 0, -3], [-3, 0, 3], [3, 0, 3], [3, 0, -3]])
        file.node(file.primitive(corners, indices=file.accessor([0, 1, 2, 0, 2, 3], "uint32")), name="Plane")
    if tree:
        cone = solids.cone()
        file.node(
            file.primitive(cone.vertices[0] + (2, 1, 0), indices=file.accessor(cone.faces.ravel(), "uint32")),
            name="Tree",
        )

    character = read_sequence(file.save(path))
    keys = np.array(
        [bones[number].key for number in weights.argmax(axis=1)]
        + [p.bone for p in puppet.props for _ in p.points]
    )
    bind = np.concatenate([points, *(prop.points for prop in puppet.props)])
    weights = np.r_[weights, (keys[len(points) :, None] == [bone.key for bone in bones])]
    moved = [poses[bone.key][0][0].apply(bind - bone.start) + poses[bone.key][1][0] for bone in bones]
    first = Rotation.from_euler("y", heading, degrees=True).apply(
        np.einsum("nb,bnk->nk", weights / weights.sum(1)[:, None], moved)
    )
    keys = keys[KDTree(first).query(character.vertices[0])[1]]
    return (
        character,
        np.vectorize({bone.key: bone.part for bone in bones}.get, otypes="O")(keys).astype(str),
        keys,
    )


def _add_skins(file, points, faces, weights, bones, joints):
    """Two meshes, each with a skin and mesh axes of its own."""
    heaviest = np.argsort(-weights, axis=1)[:, :4]
    halves = np.array_split(faces, 2)
    for name, half, axes in zip(
        ("Body", "Legs"), halves, (100 * np.eye(3)[[1, 2, 0]], np.eye(3)), strict=True
    ):
        used, own = np.unique(half, return_inverse=True)
        binds = np.tile(np.eye(4), (len(bones), 1, 1))
        binds[:, :3, :3], binds[:, :3, 3] = np.linalg.inv(axes), [np.negative(bone.start) for bone in bones]
        skin = file.add("skins", joints=joints, inverseBindMatrices=file.accessor(binds.swapaxes(1, 2)))
        attributes = {
            "JOINTS_0": file.accessor(heaviest[used], "uint16"),
            "WEIGHTS_0": file.accessor(np.take_along_axis(weights, heaviest, 1)[used]),
        }
        primitive = file.primitive(
            points[used] @ axes.T, attributes, indices=file.accessor(own.ravel(), "uint32")
        )
        file.node(primitive, name=name, skin=skin)
