"""Writes glTF by hand, sharing no code with the product."""

import base64
import json
import struct

import numpy as np

from tests.load.common import save

TRIANGLE = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1]], np.float32)
COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Gltf:
    def __init__(self):
        self.json, self.data = {"asset": {"version": "2.0"}}, b""

    def add(self, collection, **item):
        self.json.setdefault(collection, []).append(item)
        return len(self.json[collection]) - 1

    def view(self, content, **more):
        self.data += content + bytes(-len(content) % 4)
        start = len(self.data) - len(content) - -len(content) % 4
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(content), **more)

    def accessor(self, values, dtype="float32", padding=0, **more):
        """With `padding`, so many foreign bytes come before each element."""
        rows = np.array(values, dtype).reshape(len(values), -1)
        content = b"".join(b"\xff" * padding + row.tobytes() for row in rows)
        view = self.view(content, **({"byteStride": padding + rows[0].nbytes} if padding else {}))
        shape = {"componentType": COMPONENTS[dtype], "count": len(rows), "type": TYPES[rows.shape[1]]}
        return self.add("accessors", bufferView=view, byteOffset=padding, **shape, **more)

    def primitive(self, points=TRIANGLE, attributes=None, **more):
        return {"attributes": {"POSITION": self.accessor(points)} | (attributes or {}), **more}

    def node(self, *primitives, **more):
        return self.add(
            "nodes", mesh=self.add("meshes", primitives=list(primitives or [self.primitive()])), **more
        )

    def clip(self, node, path, times, values, mode="LINEAR", name=None):
        self.add("animations", samplers=[], channels=[], **({"name": name} if name else {}))
        self.channel(node, path, times, values, mode)

    def channel(self, node, path, times, values, mode="LINEAR"):
        clip = self.json["animations"][-1]
        clip["channels"].append({"sampler": len(clip["samplers"]), "target": {"node": node, "path": path}})
        clip["samplers"].append(
            {"input": self.accessor(times), "output": self.accessor(values), "interpolation": mode}
        )

    def save(self, path, uri=None):
        buffer = {"byteLength": len(self.data)}
        if path.suffix == ".gltf":
            buffer["uri"] = (
                uri or "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
            )
        text = json.dumps(self.json | {"buffers": [buffer]}).encode()
        if path.suffix == ".gltf":
            return save(path, text)
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I", len(text))
            + b"JSON"
            + text
            + struct.pack("<I", len(self.data))
            + b"BIN\0"
            + self.data
        )
        return save(path, b"glTF" + struct.pack("<II", 2, 12 + len(chunks)) + chunks)
