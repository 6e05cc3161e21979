"""A glTF, VRM or FBX file as it would be in one GLB with no compression."""

import json
from pathlib import Path

import numpy as np

from tasks.load.gltf.opening import explained, open_document
from tasks.load.textures import decode_texture
from tasks.model.armature import RiggedFile


def read_packed(path: Path) -> RiggedFile:
    with explained(path):
        document, data = open_document(path), bytearray()

        def stored(content: bytes | memoryview) -> dict[str, int]:
            place = {"buffer": 0, "byteOffset": len(data), "byteLength": len(content)}
            data.extend(bytes(content) + bytes(-len(content) % 4))
            return place

        views = [view | stored(document.view_bytes(k)) for k, view in enumerate(document.all("bufferViews"))]
        for image in document.all("images"):
            if "uri" in image and (content := document.linked_bytes(image["uri"])) is not None:
                kind = "webp" if content[8:12] == b"WEBP" else "png"
                if kind != "webp" and (texture := decode_texture(content, image["uri"], [])):
                    content, kind = (
                        texture.image.tobytes(),
                        texture.kind,
                    )  # FBX allows types that glTF does not
                del image["uri"]
                image |= {"bufferView": len(views), "mimeType": f"image/{kind}"}
                views.append(stored(content))
        return RiggedFile(json.dumps(document.json | {"bufferViews": views}), np.frombuffer(data, np.uint8))
