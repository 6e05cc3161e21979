"""A whole glTF scene as one welded character."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from tasks.load.checks import bad_file, check_faces, check_finite, check_size
from tasks.load.gltf.animation import Animation, choose_clip
from tasks.load.gltf.deform import deform, rest_transform
from tasks.load.gltf.document import COMPRESSIONS, Document, Item
from tasks.load.gltf.materials import Materials
from tasks.load.gltf.nodes import Nodes
from tasks.load.gltf.skin import read_skin
from tasks.load.merge import merge_appearances
from tasks.load.shading import authored_shading
from tasks.load.weld import weld
from tasks.model.appearance import FLAT, Shading
from tasks.model.arrays import Floats, Ints
from tasks.model.character import Character

TRIANGLES, STRIP, FAN = 4, 5, 6
CORNERS_PER_VERTEX = 6  # so many copies of each vertex does an unindexed mesh hold


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Any field of the JSON may be missing or of the wrong type or shape."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        detail = f"{error} is missing or unknown" if isinstance(error, KeyError) else str(error)[:100]
        raise bad_file(path, f"it is not valid glTF ({detail})") from error


def gltf_companions(path: Path) -> list[Path]:
    with explained(path):
        return [file for file in Document(path).files.values() if file.is_file()]


def read_gltf(path: Path, clip: str | None) -> Character:
    with explained(path):
        return _read(Document(path), clip)


def _read(document: Document, clip: str | None) -> Character:
    notes: list[str] = []
    animation = Animation(document, choose_clip(document, clip), notes)
    nodes, materials = Nodes(document, animation), Materials(document, notes)
    groups = _primitive_groups(nodes, notes)
    counts = [_vertex_count(document, group[0]) for _, group in groups]
    frames, total = len(animation.times), sum(counts)
    check_size(document.path, frames, total // CORNERS_PER_VERTEX, held=total)

    vertices = np.empty((frames, total, 3), np.float32)
    faces, looks, start = [], [], 0
    for (node, group), count in zip(groups, counts, strict=True):
        mirrored = deform(nodes, node, group[0], vertices[:, start : start + count])
        linear = rest_transform(nodes, node, group[0])
        for primitive in group:
            triangles = _triangles(document, primitive, count)[:, [0, 2, 1] if mirrored else [0, 1, 2]]
            shading = _shading(document, primitive, triangles, linear)
            looks.append(replace(materials.appearance(primitive, triangles), shading=shading))
            faces.append(triangles + start)
        check_size(document.path, 0, 0, sum(map(len, faces)))
        start += count
    check_finite(document.path, vertices)
    vertices, number = weld(vertices)
    sizes, welded = [len(part) for part in faces], number[np.concatenate(faces)]
    holders, part = np.unique([node for node, group in groups for _ in group], return_inverse=True)
    primitives = [(node, group[0], count) for (node, group), count in zip(groups, counts, strict=True)]
    return Character(
        vertices,
        welded,
        animation.fps,
        merge_appearances(looks, sizes),
        "y",
        1.0,
        tuple(notes),
        tuple(_part_name(document, node) for node in holders.tolist()),
        np.repeat(part, sizes),
        read_skin(document, primitives, np.unique(number, return_index=True)[1], welded, vertices),
    )


def _shading(document: Document, primitive: Item, faces: Ints, linear: Floats) -> Shading:
    attributes = primitive["attributes"]
    if "NORMAL" not in attributes:
        return Shading(np.full(faces.shape, FLAT, np.int32))
    normals, points = (document.array(attributes[name])[faces] for name in ("NORMAL", "POSITION"))
    return authored_shading(normals, points, linear)


def _part_name(document: Document, index: int) -> str:
    node = document.item("nodes", index)
    return str(node.get("name") or document.item("meshes", node["mesh"]).get("name") or f"node-{index}")


def _primitive_groups(nodes: Nodes, notes: list[str]) -> list[tuple[int, list[Item]]]:
    """Each node's triangle primitives, grouped where they share their vertices."""
    document, others = nodes.document, 0
    groups: dict[tuple[int, str], list[Item]] = {}
    for index in nodes.with_meshes():
        node = document.item("nodes", index)
        if "EXT_mesh_gpu_instancing" in node.get("extensions", {}):
            raise document.unsupported("EXT_mesh_gpu_instancing")
        for primitive in document.item("meshes", node["mesh"])["primitives"]:
            if (
                primitive.get("mode", TRIANGLES) in (TRIANGLES, STRIP, FAN)
                and "POSITION" in primitive["attributes"]
            ):
                vertex_data = json.dumps([primitive["attributes"], primitive.get("targets")], sort_keys=True)
                groups.setdefault((index, vertex_data), []).append(primitive)
            else:
                others += 1
    if not groups:
        cause = (
            "it holds only points or lines, as a point cloud does" if others else "its scene holds no mesh"
        )
        raise bad_file(document.path, cause, "Export a surface with its faces.")
    if others:
        notes.append(f"Its {others} primitives of points or lines are left out.")
    return [(index, group) for (index, _), group in groups.items()]


def _vertex_count(document: Document, primitive: Item) -> int:
    positions = primitive["attributes"]["POSITION"]
    if "bufferView" in document.item("accessors", positions):
        return len(document.array(positions))
    for name in COMPRESSIONS.keys() & primitive.get("extensions", {}):
        raise document.unsupported(name)
    return document.item("accessors", positions)["count"]


def _triangles(document: Document, primitive: Item, count: int) -> Ints:
    mode = primitive.get("mode", TRIANGLES)
    order = document.array(primitive["indices"]).ravel() if "indices" in primitive else np.arange(count)
    check_size(document.path, 0, 0, len(order) // 3)
    if mode == TRIANGLES:
        if len(order) % 3:
            raise bad_file(document.path, f"a primitive has {len(order)} corners, which is no multiple of 3")
        faces = order.reshape(-1, 3)
    else:
        k = np.arange(max(len(order) - 2, 0))
        places = (k, k + 1 + k % 2, k + 2 - k % 2) if mode == STRIP else (k + 1, k + 2, 0 * k)
        faces = order[np.stack(places, axis=1)]
        faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]  # these only join strips
    faces = faces.astype(np.int64)
    if len(faces) or not count:
        check_faces(document.path, faces, count)
    return faces
