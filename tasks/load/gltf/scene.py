"""A whole glTF scene as one welded character."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from tasks.load.checks import bad_file, check_faces, check_finite, check_size
from tasks.load.gltf.animation import choose_clip
from tasks.load.gltf.deform import deform, rest_transform
from tasks.load.gltf.document import Document, Item
from tasks.load.gltf.materials import Materials
from tasks.load.gltf.movers import Movers
from tasks.load.gltf.nodes import Nodes
from tasks.load.gltf.opening import explained, open_document
from tasks.load.gltf.skin import read_skin
from tasks.load.merge import merge_appearances
from tasks.load.shading import authored_shading
from tasks.load.weld import weld
from tasks.model.appearance import FLAT, Shading
from tasks.model.arrays import Floats, Ints
from tasks.model.character import Character

TRIANGLES, STRIP, FAN = 4, 5, 6
CORNERS_PER_VERTEX = 6  # so many copies of each vertex does an unindexed mesh hold
MOST_MATRICES = 1_000_000  # at one time, at 128 bytes each


def read_gltf(path: Path, clip: str | None, animation: Path | None = None) -> Character:
    """Reads VRM and FBX too."""
    with explained(path):
        return _read(open_document(path, animation), clip)


def _read(document: Document, clip: str | None) -> Character:
    notes = document.notes
    animation = Movers(document).animation(choose_clip(document, clip), notes)
    nodes, materials = Nodes(document, animation), Materials(document, notes)
    groups = _primitive_groups(nodes, notes)
    counts = [_vertex_count(document, group[0]) for _, group in groups]
    frames, total = len(animation.times), sum(counts)
    check_size(document.path, frames, total // CORNERS_PER_VERTEX, held=total)

    vertices = np.empty((frames, total, 3), np.float32)
    per_frame = len(animation.samplers) + sum(len(skin["joints"]) for skin in document.all("skins"))
    block = max(MOST_MATRICES // (per_frame + 1), 1)
    mirrors = _fill(nodes, groups, np.split(vertices, np.cumsum(counts)[:-1], axis=1), block)
    some = Nodes(document, animation.during(slice(None, None, -(-frames // block))))
    faces, looks, start = [], [], 0
    for (node, group), count, mirrored in zip(groups, counts, mirrors, strict=True):
        linear = rest_transform(some, node, group[0])
        for primitive in group:
            triangles = _triangles(document, primitive, count)[:, [0, 2, 1] if mirrored else [0, 1, 2]]
            shading = _shading(document, primitive, triangles, linear)
            looks.append(replace(materials.appearance(primitive, triangles), shading=shading))
            faces.append(triangles + start)
        check_size(document.path, 0, 0, sum(map(len, faces)))
        start += count
    check_finite(document.path, vertices)
    vertices, number = _as_numbered(document, groups, vertices) if document.numbering else weld(vertices)
    sizes, welded = [len(part) for part in faces], number[np.concatenate(faces)]
    holders, part = np.unique([node for node, group in groups for _ in group], return_inverse=True)
    primitives = [(node, group[0], count) for (node, group), count in zip(groups, counts, strict=True)]
    character = Character(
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
    return _in_file_order(document, groups, character) if document.numbering else character


def _fill(nodes: Nodes, groups: list[tuple[int, list[Item]]], outs: list[Floats], block: int) -> list[bool]:
    """Poses each group in its `out`, `block` frames at a time. Returns which are mirrored."""
    mirrors = []
    for start in range(0, len(nodes.animation.times), block):
        frames = slice(start, start + block)
        posed = Nodes(nodes.document, nodes.animation.during(frames))
        mirrors.append(
            [
                deform(posed, node, group[0], out[frames])
                for (node, group), out in zip(groups, outs, strict=True)
            ]
        )
    for (node, _), out in zip(groups, outs, strict=True):
        for frame in np.flatnonzero(~nodes.shown(node)):
            out[frame] = out[frame].mean(axis=0)
    return mirrors[0]


def _as_numbered(
    document: Document, groups: list[tuple[int, list[Item]]], vertices: Floats
) -> tuple[Floats, Ints]:
    """As `weld`, for a file that numbers its own vertices."""
    own = [document.numbering[group[0]["attributes"]["POSITION"]] for _, group in groups]
    starts = np.cumsum([0, *(numbers.max() + 1 for numbers in own[:-1])])
    number = np.concatenate([numbers + start for numbers, start in zip(own, starts, strict=True)])
    kept = np.unique(number, return_index=True)[1]
    return vertices if len(kept) == len(number) else vertices.take(kept, axis=1), number


def _in_file_order(
    document: Document, groups: list[tuple[int, list[Item]]], character: Character
) -> Character:
    """glTF keeps a mesh's triangles apart by material."""
    numbers = np.concatenate([document.numbering[own["indices"]] for _, group in groups for own in group])
    assert character.face_part is not None and character.appearance
    order = np.lexsort((numbers, character.face_part))
    return replace(character, faces=character.faces[order], appearance=character.appearance.of_faces(order))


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
    document, others, hidden = nodes.document, 0, []
    groups: dict[tuple[int, str], list[Item]] = {}
    for index in nodes.with_meshes():
        node, shown = document.item("nodes", index), nodes.shown(index)
        if not shown.any():
            hidden.append(_part_name(document, index))
            continue
        if not shown.all():
            notes.append(f"{_part_name(document, index)} is a point in the frames in which it is hidden.")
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
    if hidden and not groups:
        raise bad_file(document.path, "all of its meshes are hidden", "Show one, and export it again.")
    if hidden:
        notes.append(f"Hidden, and left out: {', '.join(hidden)}.")
    if not groups and not others and document.all("animations"):
        raise bad_file(
            document.path,
            "it holds animation but no mesh",
            "Give the character's file, and this one as dataset.source_animation, dataset.target_animation "
            "or (to convert) animation.",
        )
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
