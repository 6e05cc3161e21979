"""An FBX mesh with its skin and blend shapes, as glTF states them."""

import numpy as np
import ufbx

from tasks.load.checks import bad_file, check_size
from tasks.load.fbx.library import Held, numbers, rows
from tasks.load.fbx.materials import Materials
from tasks.load.gltf.document import Document, Item
from tasks.load.polygons import run_starts, triangle_corners
from tasks.model.appearance import to_linear
from tasks.model.arrays import Floats, Ints


def add_mesh(document: Document, node: Held, materials: Materials) -> None:
    """The file's vertices come first, and then the copies that seams and hard edges need."""
    mesh, holder = node.mesh, document.item("nodes", node.typed_id)
    check_size(document.path, 0, mesh.num_vertices, mesh.num_triangles)
    if mesh.cache_deformers:
        raise bad_file(
            document.path,
            f"the motion of {node.name} is in a point cache of its own",
            "Give the PC2 or MDD file with an OBJ, or export Alembic.",
        )
    points, vertex_of = rows(mesh.vertices, 3), numbers(mesh.vertex_indices)
    starts, counts = rows(mesh.faces, 2, np.int64).T
    polygons = np.flatnonzero(counts >= 3)
    starts, counts = starts[polygons], counts[polygons]
    corners = np.repeat(starts - run_starts(counts), counts) + np.arange(counts.sum())
    triangles = corners[triangle_corners(document.path, counts, vertex_of[corners], points)]
    slots = [materials.index(material, mesh) for material in node.materials]
    looks = _corner_values(mesh, with_colors=not any(map(materials.is_textured, slots)))
    origin, corner_of, copy_of = _split(len(points), vertex_of, list(looks.values()))

    attributes = {name: document.add_array(values[corner_of]) for name, values in looks.items()}
    attributes["POSITION"] = document.add_array(points[origin], bounds=True)
    document.numbering[attributes["POSITION"]] = origin
    if any(skin.clusters for skin in mesh.skin_deformers):
        holder["skin"] = _add_skin(document, node, origin, attributes)
    shapes = [key.shape for channel in blend_channels(mesh) for key in channel.keyframes]
    check_size(document.path, len(shapes), len(points))
    targets = [
        {"POSITION": document.add_array(_offsets(shape, len(points))[origin], bounds=True)}
        for shape in shapes
    ]
    stated = numbers(mesh.face_material)[polygons] if mesh.face_material else np.zeros_like(polygons)
    slot_of, primitives = np.repeat(stated, counts - 2), []
    for slot in np.unique(slot_of).tolist():
        own = np.flatnonzero(slot_of == slot)
        indices = document.add_array(copy_of[triangles[own]].astype(np.uint32).ravel())
        document.numbering[indices] = own
        primitive: Item = {"attributes": attributes, "indices": indices}
        primitive |= {"material": slots[slot]} if slot < len(slots) else {}
        primitives.append(primitive | ({"targets": targets} if targets else {}))
    made: Item = {"name": node.parent.name if node.is_geometry_transform_helper else node.name}
    if shapes:
        rest = [shape_weights(channel, np.array([channel.weight])) for channel in blend_channels(mesh)]
        made |= {"weights": np.hstack(rest)[0].tolist(), "extras": {"targetNames": [s.name for s in shapes]}}
    holder["mesh"] = document.add("meshes", made | {"primitives": primitives})


def blend_channels(mesh: Held) -> list[Held]:
    return [channel for blend in mesh.blend_deformers for channel in blend.channels if channel.keyframes]


def shape_weights(channel: Held, amounts: Floats) -> Floats:
    """[T, shapes]. A channel passes through its in-between shapes, each at its own amount."""
    knots = np.array([0, *(key.target_weight for key in channel.keyframes)])
    order = np.argsort(knots, kind="stable")
    after = np.searchsorted(knots[order], amounts).clip(1, len(knots) - 1)
    low, high = order[after - 1], order[after]
    share = ((amounts - knots[low]) / np.maximum(knots[high] - knots[low], 1e-9))[:, None]
    return ((1 - share) * np.eye(len(knots))[low] + share * np.eye(len(knots))[high])[:, 1:]


def _offsets(shape: Held, count: int) -> Floats:
    moved, offsets = numbers(shape.offset_vertices), np.zeros((count, 3))
    offsets[moved] = rows(shape.position_offsets, 3)
    return offsets


def _corner_values(mesh: Held, with_colors: bool) -> dict[str, Floats]:
    def at_corners(attribute: Held, width: int) -> Floats:
        return rows(attribute.values, width, np.float32)[numbers(attribute.indices)]

    found = {
        f"TEXCOORD_{k}": at_corners(own.vertex_uv, 2) * (1, -1) + (0, 1) for k, own in enumerate(mesh.uv_sets)
    }
    if mesh.vertex_normal.exists:
        normals = at_corners(mesh.vertex_normal, 3)
        normals[~normals.any(axis=1), 1] = 1  # of triangles with no area
        found["NORMAL"] = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    if with_colors and mesh.vertex_color.exists:
        found["COLOR_0"] = to_linear(at_corners(mesh.vertex_color, 4)[:, :3].clip(0, 1))
    return found


def _split(count: int, vertex_of: Ints, values: list[Floats]) -> tuple[Ints, Ints, Ints]:
    """For each glTF vertex, the file's vertex and a corner with its values; and each corner's glTF vertex."""
    table = np.column_stack([vertex_of, *values]).astype(np.float32)
    _, first, kind = np.unique(table.view(f"V{4 * table.shape[1]}")[:, 0], True, True)
    is_copy = np.ones(len(first), bool)
    is_copy[np.unique(vertex_of[first], return_index=True)[1]] = False
    number = np.where(is_copy, count + np.cumsum(is_copy) - 1, vertex_of[first])
    origin = np.r_[np.arange(count), vertex_of[first[is_copy]]]
    corner_of = np.zeros_like(origin)
    corner_of[number] = first
    return origin, corner_of, number[kind]


def _add_skin(document: Document, node: Held, origin: Ints, attributes: Item) -> int:
    skins, count = list(node.mesh.skin_deformers), node.mesh.num_vertices
    if any(skin.skinning_method >= ufbx.SkinningMethod.DUAL_QUATERNION for skin in skins):
        document.notes.append(f"{node.name} asks for dual quaternion skinning, and is skinned linearly.")
    binds, entries = {}, [np.empty((0, 3))]
    for cluster in (cluster for skin in skins for cluster in skin.clusters):
        bone = cluster.bone_node.typed_id
        binds[bone] = np.c_[np.array(cluster.geometry_to_bone), [0, 0, 0, 1]]
        shares = numbers(cluster.weights, float)
        own = np.c_[numbers(cluster.vertices), np.full(len(shares), list(binds).index(bone)), shares]
        entries.append(own[shares > 0])
    loose = np.setdiff1d(np.arange(count), np.vstack(entries)[:, 0])
    if len(loose):  # they stay with the mesh's node
        binds.setdefault(node.typed_id, np.eye(4))
        entries.append(np.c_[loose, np.tile([list(binds).index(node.typed_id), 1], (len(loose), 1))])
    table = np.vstack(entries)
    vertex, joint, share = table[np.lexsort((-table[:, 2], table[:, 0]))].T
    vertex = vertex.astype(np.int64)
    slot = np.arange(len(vertex)) - np.searchsorted(vertex, vertex)
    weights = np.zeros((count, 4 * (slot.max() // 4 + 1)))
    joints = np.zeros(weights.shape, np.uint16)
    joints[vertex, slot], weights[vertex, slot] = joint, share
    weights /= weights.sum(axis=1, keepdims=True)
    for k in range(weights.shape[1] // 4):
        for name, values in (("JOINTS", joints), ("WEIGHTS", weights)):
            attributes[f"{name}_{k}"] = document.add_array(values[origin, 4 * k : 4 * k + 4])
    matrices = document.add_array(np.reshape(list(binds.values()), (-1, 16)))
    return document.add("skins", {"joints": list(binds), "inverseBindMatrices": matrices})
