"""A glTF or GLB file: its JSON, and the arrays that its accessors describe."""

import base64
import json
import os
import re
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from tasks.load.checks import MAX_POSITIONS, bad_file, cut_off
from tasks.model.arrays import Floats, Ints

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
DRACO, MESHOPT = "KHR_draco_mesh_compression", ("EXT_meshopt_compression", "KHR_meshopt_compression")
VISIBILITY = "KHR_node_visibility"
# Those that we read, and those that change neither shape nor base colour.
UNDERSTOOD = re.compile(
    r"KHR_(mesh_quantization|texture_transform|animation_pointer|materials_\w+|lights_\w+|xmp\w*)"
    rf"|EXT_texture_webp|VRM|VRMC_\w+|{'|'.join([DRACO, *MESHOPT, VISIBILITY])}"
)
STILL = 1e-6  # of a channel's largest value: float32 rounding
Item = dict[str, Any]
Channel = tuple[int, str, Floats, Floats]  # a node, its property, times [T] and values [T, width]


class Document:
    def __init__(self, path: Path, start: Item | None = None) -> None:
        """With `start`, the file is not read, and the caller fills the document."""
        self.path = self.clips_path = path
        self.notes: list[str] = []
        # An FBX file's own numbers of vertices and triangles, by accessor of positions or indices.
        self.numbering: dict[int, Ints] = {}
        self._buffers: dict[int, bytes] = {}
        self._binary_chunk: tuple[int, int] | None = None
        try:
            self.json: Item = start or json.loads(self._json_bytes())
        except (ValueError, RecursionError) as error:
            raise cut_off(path, "it is neither whole GLB nor whole JSON") from error
        if not str(self.json["asset"]["version"]).startswith("2"):
            raise bad_file(path, "only glTF 2 can be read", "Export it as glTF 2.0.")
        for name in self.json.get("extensionsRequired", ()):
            if not UNDERSTOOD.fullmatch(name):
                raise self.unsupported(name)
        uris = [item["uri"] for kind in ("buffers", "images") for item in self.all(kind) if "uri" in item]
        self.files: dict[str, Path | None] = {
            uri: self._inside_folder(uri) for uri in uris if not uri.startswith("data:")
        }

    def unsupported(self, extension: str) -> Exception:
        if extension == "KHR_texture_basisu":
            cause = f"its textures use Basis Universal compression ({extension}), which cannot be read"
            return bad_file(self.path, cause, "Export them as PNG or JPEG.")
        return bad_file(
            self.path, f"it needs the extension {extension}, which cannot be read", "Export it without."
        )

    def _json_bytes(self) -> bytes:
        size = self.path.stat().st_size
        with self.path.open("rb") as file:
            header = file.read(20)
            if not header.startswith(b"glTF"):
                return header + file.read()
            if len(header) < 20:
                raise cut_off(self.path, "it ends within its header")
            _, version, total, length, _ = struct.unpack("<5I", header)
            if version != 2:
                raise bad_file(self.path, f"it is GLB version {version}", "Export it as glTF 2.0.")
            if (claimed := max(total, 20 + length)) > size:
                raise cut_off(self.path, f"its header claims {claimed:,} bytes, but it holds {size:,}")
            text, chunk = file.read(length), file.read(8)
            if chunk[4:] == b"BIN\0":
                self._binary_chunk = file.tell(), min(int.from_bytes(chunk[:4], "little"), size)
            return text

    def _inside_folder(self, uri: str) -> Path:
        folder, name = self.path.parent.resolve(), unquote(uri).replace("\\", "/")
        if not re.match("[a-zA-Z][a-zA-Z0-9+.-]*:|/", name):
            path = Path(os.path.normpath(folder / name))  # a link in the folder may lead anywhere
            if path.is_relative_to(folder):
                return path
        raise bad_file(
            self.path,
            f"it refers to {uri[:80]!r}, which is outside its folder",
            "Export a single GLB, or keep its files beside it under relative names.",
        )

    def all(self, collection: str) -> list[Item]:
        return self.json.get(collection, [])

    def item(self, collection: str, index: int) -> Item:
        items = self.all(collection)
        if not 0 <= index < len(items):
            raise bad_file(self.path, f"index {index} is out of range for its {len(items)} {collection}")
        return items[index]

    def linked_bytes(self, uri: str) -> bytes | None:
        """None if the file is missing."""
        if uri.startswith("data:"):
            return base64.b64decode(unquote(uri.partition(",")[2]))
        file = self.files[uri]
        return file.read_bytes() if file and file.is_file() else None

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            buffer = self.item("buffers", index)
            if "uri" in buffer:
                data = self.linked_bytes(buffer["uri"])
                if data is None:
                    raise bad_file(
                        self.path, f"its data file {buffer['uri']} is missing", "Put it beside the glTF."
                    )
            elif self._binary_chunk and index == 0:
                with self.path.open("rb") as file:
                    file.seek(self._binary_chunk[0])
                    data = file.read(self._binary_chunk[1])
            else:
                data = b""
            if len(data) < buffer["byteLength"]:
                raise cut_off(
                    self.path, f"buffer {index} claims {buffer['byteLength']:,} bytes but holds {len(data):,}"
                )
            self._buffers[index] = data
        return memoryview(self._buffers[index])

    def view_bytes(self, index: int) -> memoryview:
        return self.bytes_at(self.item("bufferViews", index))

    def bytes_at(self, view: Item) -> memoryview:
        data, start, length = self._buffer(view["buffer"]), view.get("byteOffset", 0), view["byteLength"]
        if not 0 <= start <= start + length <= len(data):
            raise cut_off(self.path, "a buffer view claims more bytes than its buffer holds")
        return data[start : start + length]

    def _elements(self, place: Item, component: int, count: int, width: int) -> Floats:
        dtype, data = np.dtype(COMPONENTS[component]), self.view_bytes(place["bufferView"])
        size, start = width * dtype.itemsize, place.get("byteOffset", 0)
        stride = self.item("bufferViews", place["bufferView"]).get("byteStride") or size
        if min(start, count) < 0 or stride < size or start + (count - 1) * stride + size > len(data):
            raise cut_off(
                self.path, f"an accessor claims {count:,} elements, more than its buffer view holds"
            )
        return np.ndarray((count, width), dtype, data, start, (stride, dtype.itemsize))

    def array(self, index: int) -> Floats:
        """An accessor's values [count, width]. Normalized integers become floats."""
        accessor = self.item("accessors", index)
        component, count, width = accessor["componentType"], accessor["count"], WIDTHS[accessor["type"]]
        if "bufferView" in accessor:
            values = self._elements(accessor, component, count, width)
        elif count * width > MAX_POSITIONS:
            raise bad_file(self.path, f"accessor {index} claims {count:,} elements, past the limit")
        else:
            values = np.zeros((count, width), COMPONENTS[component])
        if sparse := accessor.get("sparse"):
            where = sparse["indices"]
            rows = self._elements(where, where["componentType"], sparse["count"], 1)[:, 0]
            if rows.max(initial=0) >= count:
                raise bad_file(self.path, f"sparse accessor {index} has an index out of range")
            values = values.copy()
            values[rows] = self._elements(sparse["values"], component, sparse["count"], width)
        if accessor.get("normalized") and values.dtype.kind != "f":
            return np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1)
        return values

    def add(self, collection: str, item: Item) -> int:
        self.json.setdefault(collection, []).append(item)
        return len(self.json[collection]) - 1

    def using(self, extension: str) -> str:
        if extension not in self.json.setdefault("extensionsUsed", []):
            self.json["extensionsUsed"].append(extension)
        return extension

    def add_buffer(self, data: bytes) -> Item:
        """Returns the fields of a view of all of it."""
        index = self.add("buffers", {"byteLength": len(data)})
        self._buffers[index] = data
        return {"buffer": index, "byteOffset": 0, "byteLength": len(data)}

    def add_view(self, data: bytes, **more: int) -> int:
        return self.add("bufferViews", self.add_buffer(data) | more)

    def stored(self, values: Floats, bounds: bool = False) -> Item:
        """The fields of an accessor for these values: [count], or [count, width]."""
        table = values.astype(np.float32 if values.dtype.kind == "f" else values.dtype).reshape(
            len(values), -1
        )
        width = table.shape[1]
        padding = -width % (4 // table.itemsize) if width > 1 else 0  # vertices start at multiples of 4 bytes
        padded = np.pad(table, ((0, 0), (0, padding))) if padding else table
        accessor = {
            "bufferView": self.add_view(
                padded.tobytes(), **({"byteStride": padded[0].nbytes} if padding else {})
            ),
            "componentType": next(code for code, kind in COMPONENTS.items() if table.dtype == kind),
            "count": len(table),
            "type": next(name for name, own in WIDTHS.items() if own == width),
        }
        return accessor | ({"min": table.min(0).tolist(), "max": table.max(0).tolist()} if bounds else {})

    def add_array(self, values: Floats, bounds: bool = False) -> int:
        return self.add("accessors", self.stored(values, bounds))

    def add_clip(self, name: str, channels: list[Channel]) -> None:
        clip: Item = {"name": name, "channels": [], "samplers": []}
        inputs: dict[bytes, int] = {}
        for node, path, times, values in channels:
            if is_still(values):
                times, values = times[:1], values[:1]
            if times.tobytes() not in inputs:
                inputs[times.tobytes()] = self.add_array(times, bounds=True)
            output = self.add_array(values.ravel() if path == "weights" else values)
            sampler: Item = {"input": inputs[times.tobytes()], "output": output}
            target: Item = {"node": node, "path": path}
            if path == "visible":
                self.item("nodes", node).setdefault("extensions", {}).setdefault(self.using(VISIBILITY), {})
                pointer = {"pointer": f"/nodes/{node}/extensions/{VISIBILITY}/visible"}
                target = {"path": "pointer", "extensions": {self.using("KHR_animation_pointer"): pointer}}
                sampler["interpolation"] = "STEP"
            clip["channels"].append({"sampler": len(clip["samplers"]), "target": target})
            clip["samplers"].append(sampler)
        if channels:
            self.add("animations", clip)


def is_still(values: Floats) -> bool:
    """Of a channel's values [T, ...]."""
    return bool(np.ptp(values.astype(float), axis=0).max() <= STILL * np.abs(values).max())
