"""Clips from a separate file, put on a character's bones of the same names."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from tasks.geometry.mesh import lengths
from tasks.load.checks import bad_file
from tasks.load.gltf.animation import Animation, clip_names
from tasks.load.gltf.document import Channel, Document
from tasks.load.gltf.nodes import Nodes
from tasks.model.arrays import Floats

ALIGNED = 0.9  # the least cosine between the usual bone's directions in its parent's axes, in the two files
SAME_BONE = 1e-3  # of its length
OTHER_RIG = "Give a clip made for this skeleton, or retarget one with schedule=transfer."


@dataclass(frozen=True)
class Match:
    bones: dict[int, int]  # the character's node for each of the animation's
    inner: list[int]  # those of the animation's whose parents match too
    size: float  # the character's bones over the animation's, each in its own numbers
    is_same_build: bool


def borrow_clips(document: Document, lender: Document) -> None:
    if not lender.all("animations"):
        raise bad_file(lender.path, "it holds no animation", "Export it with its clips.")
    ours, theirs = (Nodes(own, Animation(own, None, [])) for own in (document, lender))
    match = _match(ours, theirs)
    faces = _by_name(document, _morphed(document), lender, _morphed(lender))
    movers = {above for bone in match.bones for above in theirs.lineage(bone)} | set(faces)
    document.json["animations"], document.clips_path = [], lender.path
    for name, clip in zip(clip_names(lender), lender.all("animations"), strict=True):
        animation = Animation(lender, clip, [], movers)
        channels = [*_bone_channels(ours, theirs, Nodes(lender, animation), match)]
        if any(node in movers for node, _ in animation.samplers):
            document.add_clip(name, [*channels, *_shape_channels(document, animation, faces)])
    if not document.all("animations"):
        raise bad_file(lender.path, f"none of its clips moves a bone of {document.path.name}", OTHER_RIG)


def _names(document: Document, nodes: set[int]) -> dict[str, int]:
    """Without a namespace, as Mixamo's differs from one download to the next.

    Namesakes are told apart by their order, bones before meshes.
    """
    found, repeats = {}, Counter[str]()
    for node in sorted(nodes, key=lambda node: ("mesh" in document.item("nodes", node), node)):
        if name := str(document.item("nodes", node).get("name") or "").rpartition(":")[2]:
            repeats[name] += 1
            found[name if repeats[name] == 1 else f"{name}#{repeats[name]}"] = node
    return found


def _by_name(document: Document, nodes: set[int], lender: Document, others: set[int]) -> dict[int, int]:
    ours = _names(document, nodes)
    return {node: ours[name] for name, node in _names(lender, others).items() if name in ours}


def _morphed(document: Document) -> set[int]:
    return {
        index
        for index, node in enumerate(document.all("nodes"))
        if "mesh" in node and document.item("meshes", node["mesh"])["primitives"][0].get("targets")
    }


def _match(ours: Nodes, theirs: Nodes) -> Match:
    document, lender = ours.document, theirs.document
    joints = {joint for skin in document.all("skins") for joint in skin["joints"]}
    nodes = set(range(len(document.all("nodes"))))
    skeleton = {node for node in nodes if joints.intersection(ours.lineage(node))} or nodes
    bones = _by_name(document, skeleton, lender, set(range(len(lender.all("nodes")))))
    named = _names(document, joints or nodes)
    missing = [name for name, node in named.items() if node not in bones.values()]
    listed = ", ".join(missing[:4]) + ", ..." * (len(missing) > 4)
    inner = [bone for bone in bones if any(above in bones for above in theirs.lineage(bone)[1:])]
    if not bones or (len(missing) > len(named) / 2 and len(inner) < len(lender.all("nodes")) / 2):
        cause = f"it lacks the bones of {document.path.name} ({listed or 'which have no names'})"
        raise bad_file(lender.path, cause, OTHER_RIG)
    if missing:
        document.notes.append(f"{lender.path.name} lacks {len(missing)} of its bones: {listed}.")
    for bone, twin in bones.items():
        above = next((bones[node] for node in theirs.lineage(bone)[1:] if node in bones), None)
        if bone in inner and above not in ours.lineage(twin)[1:]:
            name = lender.item("nodes", bone)["name"]
            raise bad_file(lender.path, f"its {name} has another parent in {document.path.name}", OTHER_RIG)
    inner = [bone for bone in inner if bones.get(theirs.parent[bone]) == ours.parent[bones[bone]]]
    own, other = (
        np.reshape([nodes.local(bone)[0, :3, 3] for bone in chosen], (-1, 3))
        for nodes, chosen in ((ours, [bones[bone] for bone in inner]), (theirs, inner))
    )
    long = (lengths(own) > 0) & (lengths(other) > 0)
    if not long.any():
        return Match(bones, inner, 1.0, True)
    own, other = own[long], other[long]
    if np.median((own * other).sum(axis=1) / lengths(own) / lengths(other)) < ALIGNED:
        raise bad_file(
            lender.path, f"its bones have other axes than those of {document.path.name}", OTHER_RIG
        )
    size = float(np.median(lengths(own) / lengths(other)))
    return Match(bones, inner, size, bool((lengths(own - size * other) < SAME_BONE * lengths(own)).all()))


def _bone_channels(ours: Nodes, theirs: Nodes, posed: Nodes, match: Match) -> Iterator[Channel]:
    """The animation's own pose holds even where it has no keys. A character keeps its bones' lengths."""
    times = posed.animation.times
    for bone, own in match.bones.items():
        if bone in match.inner:
            local = posed.local(bone).copy()
            local[:, :3, 3] *= match.size
            shift = local[:, :3, 3]
            if not match.is_same_build and np.ptp(shift, axis=0).max() <= SAME_BONE * lengths(shift).max():
                local[:, :3, 3] = ours.local(own)[0, :3, 3]
        else:  # it goes where the animation has it in the world, whatever stands above it in each file
            local = np.linalg.pinv(_parent_world(ours, theirs, posed, match, own)) @ _world(
                ours, theirs, posed, match, bone
            )
        yield from ((own, path, times[: len(local)], values) for path, values in _parts(local).items())


def _world(ours: Nodes, theirs: Nodes, posed: Nodes, match: Match, bone: int) -> Floats:
    """Of a bone of the animation, at the character's size."""
    units = _scale(ours.world(match.bones[bone])) / _scale(theirs.world(bone))
    world = posed.world(bone).copy()
    world[:, :3] *= [units, units, units, units * match.size]
    return world


def _parent_world(ours: Nodes, theirs: Nodes, posed: Nodes, match: Match, node: int) -> Floats:
    """Of a node of the character, whose parent may hang from a bone that the clip moves."""
    lent = {own: bone for bone, own in match.bones.items()}
    world = np.eye(4)[None]
    for above in ours.lineage(node)[1:]:
        if above in lent:
            return _world(ours, theirs, posed, match, lent[above]) @ world
        world = ours.local(above) @ world
    return world


def _scale(world: Floats) -> float:
    return float(np.abs(np.linalg.det(world[0])) ** (1 / 3)) or 1.0


def _parts(matrices: Floats) -> dict[str, Floats]:
    linear = matrices[:, :3, :3]
    scales = np.linalg.norm(linear, axis=1) * np.where(np.linalg.det(linear) < 0, -1, 1)[:, None]
    is_flat = ~scales.all(axis=1)[:, None, None]
    turns = np.where(is_flat, np.eye(3), linear / np.where(is_flat, 1, scales[:, None]))
    return {
        "translation": matrices[:, :3, 3],
        "rotation": Rotation.from_matrix(turns).as_quat(),
        "scale": scales,
    }


def _shape_channels(document: Document, animation: Animation, faces: dict[int, int]) -> Iterator[Channel]:
    lender = animation.document
    for node, own in faces.items():
        if (node, "weights") in animation.samplers:
            wanted, given = _shape_names(document, own), _shape_names(lender, node)
            weights = animation.values(node, "weights", [0.0] * len(given))
            yield own, "weights", animation.times, weights @ np.equal.outer(given, wanted)


def _shape_names(document: Document, node: int) -> list[str]:
    mesh = document.item("meshes", document.item("nodes", node)["mesh"])
    numbers = range(len(mesh["primitives"][0]["targets"]))
    return mesh.get("extras", {}).get("targetNames") or list(map(str, numbers))
