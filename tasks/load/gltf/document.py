"""A glTF or GLB file: its JSON, and the arrays that its accessors describe."""

import base64
import json
import re
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from tasks.load.checks import MAX_POSITIONS, bad_file, cut_off
from tasks.model.arrays import Floats

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
COMPRESSIONS = {
    "KHR_draco_mesh_compression": "Draco",
    "EXT_meshopt_compression": "meshopt",
    "KHR_meshopt_compression": "meshopt",
    "KHR_texture_basisu": "Basis Universal",
}
# Those that we read, and those that change neither shape nor base colour.
UNDERSTOOD = re.compile(
    r"KHR_(mesh_quantization|texture_transform|animation_pointer|materials_\w+|lights_\w+|xmp\w*)|EXT_texture_webp"
)
Item = dict[str, Any]


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._buffers: dict[int, memoryview] = {}
        self._binary_chunk: tuple[int, int] | None = None
        try:
            self.json: Item = json.loads(self._json_bytes())
        except (ValueError, RecursionError) as error:
            raise cut_off(path, "it is neither whole GLB nor whole JSON") from error
        if not str(self.json["asset"]["version"]).startswith("2"):
            raise bad_file(path, "only glTF 2 can be read", "Export it as glTF 2.0.")
        for name in self.json.get("extensionsRequired", ()):
            if not UNDERSTOOD.fullmatch(name):
                raise self.unsupported(name)
        uris = [item["uri"] for kind in ("buffers", "images") for item in self.all(kind) if "uri" in item]
        self.files = {uri: self._inside_folder(uri) for uri in uris if not uri.startswith("data:")}

    def unsupported(self, extension: str) -> Exception:
        if extension in COMPRESSIONS:
            cause = f"it uses {COMPRESSIONS[extension]} compression ({extension}), which cannot be read"
            return bad_file(self.path, cause, "Export it without compression.")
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
            path = (folder / name).resolve()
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
        return self.files[uri].read_bytes() if self.files[uri].is_file() else None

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
            self._buffers[index] = memoryview(data)
        return self._buffers[index]

    def view_bytes(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        data, start, length = self._buffer(view["buffer"]), view.get("byteOffset", 0), view["byteLength"]
        if not 0 <= start <= start + length <= len(data):
            raise cut_off(self.path, f"buffer view {index} claims more bytes than its buffer holds")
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
