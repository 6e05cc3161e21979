"""A glTF as it would be in one GLB."""

import io
import json
from pathlib import Path

import numpy as np
from PIL import Image

from tasks.load.gltf.document import Document
from tasks.load.gltf.scene import explained
from tasks.model.armature import RiggedFile


def read_packed(path: Path) -> RiggedFile:
    with explained(path):
        document, data = Document(path), bytearray()

        def stored(content: bytes | memoryview) -> dict[str, int]:
            place = {"buffer": 0, "byteOffset": len(data), "byteLength": len(content)}
            data.extend(bytes(content) + bytes(-len(content) % 4))
            return place

        views = [view | stored(document.view_bytes(k)) for k, view in enumerate(document.all("bufferViews"))]
        for image in document.all("images"):
            if "uri" in image and (content := document.linked_bytes(image["uri"])) is not None:
                del image["uri"]
                image |= {
                    "bufferView": len(views),
                    "mimeType": Image.open(io.BytesIO(content)).get_format_mimetype(),
                }
                views.append(stored(content))
        return RiggedFile(json.dumps(document.json | {"bufferViews": views}), np.frombuffer(data, np.uint8))
