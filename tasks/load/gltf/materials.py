"""Base colours, their textures, UVs and vertex colours."""

import numpy as np

from tasks.load.gltf.document import Document, Item
from tasks.load.textures import decode_texture
from tasks.model.appearance import WHITE, Appearance, Material, Texture, Wrap
from tasks.model.arrays import Floats, Ints


class Materials:
    def __init__(self, document: Document, notes: list[str]) -> None:
        self.document, self.notes = document, notes
        self._materials: dict[int, Material] = {}
        self._textures: dict[int, Texture | None] = {}

    def appearance(self, primitive: Item, faces: Ints) -> Appearance:
        attributes, index = primitive["attributes"], primitive.get("material")
        color, texture = (WHITE, {}) if index is None else self._base_color(index)
        transform = texture.get("extensions", {}).get("KHR_texture_transform", {})
        uv_set = attributes.get(f"TEXCOORD_{transform.get('texCoord', texture.get('texCoord', 0))}")
        uvs = None if uv_set is None else _placed(self._values(uv_set), transform)[faces]
        colors = self._values(attributes["COLOR_0"])[:, :3][faces] if "COLOR_0" in attributes else None
        if index is None:
            return Appearance(uvs=uvs, colors=colors)
        if index not in self._materials:
            rgb = np.nan_to_num(np.array(color[:3], float)).reshape(3).clip(0, 1)
            image = self._texture(texture["index"]) if texture else None
            self._materials[index] = Material(tuple(rgb.tolist()), image)
        return Appearance((self._materials[index],), np.zeros(len(faces), np.int64), uvs, colors)

    def _values(self, accessor: int) -> Floats:
        return np.nan_to_num(self.document.array(accessor).astype(np.float32), posinf=0, neginf=0)

    def _base_color(self, index: int) -> tuple[tuple[float, ...], Item]:
        material = self.document.item("materials", index)
        if older := material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness"):
            return older.get("diffuseFactor", WHITE), older.get("diffuseTexture", {})
        surface = material.get("pbrMetallicRoughness", {})
        return surface.get("baseColorFactor", WHITE), surface.get("baseColorTexture", {})

    def _texture(self, index: int) -> Texture | None:
        if index not in self._textures:
            self._textures[index] = self._read_texture(self.document.item("textures", index))
        return self._textures[index]

    def _read_texture(self, texture: Item) -> Texture | None:
        document = self.document
        source = texture.get(
            "source", texture.get("extensions", {}).get("EXT_texture_webp", {}).get("source")
        )
        image = {} if source is None else document.item("images", source)
        name = image["uri"] if image.get("uri") in document.files else f"image {source}"
        if "bufferView" in image:
            data: bytes | None = bytes(document.view_bytes(image["bufferView"]))
        else:
            data = document.linked_bytes(image["uri"]) if "uri" in image else None
        sampler = document.item("samplers", texture["sampler"]) if "sampler" in texture else {}
        wrap_u, wrap_v = (Wrap(sampler.get(key, Wrap.repeat.value)) for key in ("wrapS", "wrapT"))
        return decode_texture(data, name, self.notes, wrap_u, wrap_v)


def _placed(uvs: Floats, transform: Item) -> Floats:
    """After KHR_texture_transform, and with the origin moved from the top left to the bottom left."""
    angle = transform.get("rotation", 0)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    placed = (uvs * transform.get("scale", (1, 1))) @ turn + transform.get("offset", (0, 0))
    return (placed * (1, -1) + (0, 1)).astype(np.float32)
