"""Draco and meshopt data, decoded into plain buffer views."""

import numpy as np

from tasks.load.checks import MAX_FILE_BYTES, bad_file, cut_off
from tasks.load.gltf.document import COMPONENTS, DRACO, MESHOPT, WIDTHS, Document, Item
from tasks.load.isolated import read_isolated
from tasks.model.arrays import Floats, Ints


def decompress(document: Document) -> None:
    for view in document.all("bufferViews"):
        for name in MESHOPT:
            if packed := _taken(view, name):
                view |= document.add_buffer(_meshopt(document, packed))
    primitives = [primitive for mesh in document.all("meshes") for primitive in mesh["primitives"]]
    if found := [(primitive, packed) for primitive in primitives if (packed := _taken(primitive, DRACO))]:
        data = [bytes(document.view_bytes(packed["bufferView"])) for _, packed in found]
        meshes = read_isolated("Draco", "tasks.load.gltf.draco:decode", document.path, data)
        for (primitive, packed), (faces, decoded) in zip(found, meshes, strict=True):
            _store(document, primitive, faces, {name: decoded[k] for name, k in packed["attributes"].items()})
    for key in ("extensionsUsed", "extensionsRequired"):
        if others := [name for name in document.json.pop(key, ()) if name not in (DRACO, *MESHOPT)]:
            document.json[key] = others


def _taken(item: Item, extension: str) -> Item | None:
    return item.get("extensions", {}).pop(extension, None)


def _meshopt(document: Document, packed: Item) -> bytes:
    import meshopt

    count, size = packed["count"], packed["byteStride"]
    if count * size > MAX_FILE_BYTES:
        raise bad_file(document.path, f"a meshopt buffer claims {count * size:,} bytes, past the limit")
    data = bytes(document.bytes_at(packed))
    try:
        return meshopt.decode_gltf_buffer(data, count, size, packed["mode"], packed.get("filter")).tobytes()
    except (ValueError, RuntimeError) as error:
        raise cut_off(document.path, f"its meshopt data cannot be decoded ({error})") from error


def _store(document: Document, primitive: Item, faces: Ints, arrays: dict[str, Floats]) -> None:
    weights = [own for name, own in arrays.items() if name.startswith("WEIGHTS_") and own.dtype.kind == "f"]
    total = sum(own.sum(axis=1, keepdims=True) for own in weights)  # quantization spoils the sum of 1
    for name, values in arrays.items():
        stated = document.item("accessors", primitive["attributes"][name])
        if any(values is own for own in weights):
            values = values / np.where(total > 0, total, 1)
        values = values.astype(COMPONENTS[stated["componentType"]]).reshape(-1, WIDTHS[stated["type"]])
        stated.pop("byteOffset", None)
        stated |= document.stored(values, bounds="min" in stated)
    indices = document.stored(faces.ravel())
    if "indices" in primitive:
        document.all("accessors")[primitive["indices"]] = indices
    else:
        primitive["indices"] = document.add("accessors", indices)
    primitive.pop("mode", None)  # strips come out as triangles
