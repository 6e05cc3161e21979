"""Materials, their textures, UV sets and vertex colours."""

from dataclasses import replace
from itertools import count, takewhile
from typing import Any

import numpy as np

from tasks.load.channels import factors
from tasks.load.gltf.document import Document, Item
from tasks.load.textures import decode_texture
from tasks.model.appearance import BLACK, WHITE, AlphaMode, Appearance, Material, Texture, UvTransform, Wrap
from tasks.model.arrays import Floats, Ints

DEFAULT_MATERIAL = Material(WHITE, double_sided=False, metallic=1.0, roughness=1.0, implicit=True)


class Materials:
    def __init__(self, document: Document, notes: list[str]) -> None:
        self.document, self.notes = document, notes
        self._materials: dict[int | None, Material] = {None: DEFAULT_MATERIAL}
        self._images: dict[int | None, Texture | None] = {}

    def appearance(self, primitive: Item, faces: Ints) -> Appearance:
        attributes, index = primitive["attributes"], primitive.get("material")
        if index not in self._materials:
            self._materials[index] = self._material(self.document.item("materials", primitive["material"]))
        names = takewhile(attributes.__contains__, map("TEXCOORD_{}".format, count()))
        uv_sets = [self._values(attributes[name]) * (1, -1) + (0, 1) for name in names]
        rgba = self._values(attributes["COLOR_0"]) if "COLOR_0" in attributes else None
        return Appearance(
            (self._materials[index],),
            np.zeros(len(faces), np.int64),
            colors=None if rgba is None else rgba[:, [0, 1, 2]][faces],
            alphas=rgba[:, 3:4][faces] if rgba is not None and (rgba[:, 3:] < 1).any() else None,
            uv_sets=tuple(uvs.astype(np.float32)[faces] for uvs in uv_sets),
        )

    def _values(self, accessor: int) -> Floats:
        return np.nan_to_num(self.document.array(accessor).astype(np.float32), posinf=0, neginf=0)

    def _material(self, material: Item) -> Material:
        surface, extensions = material.get("pbrMetallicRoughness", {}), material.get("extensions", {})
        if older := extensions.get("KHR_materials_pbrSpecularGlossiness"):
            surface = {
                "baseColorFactor": older.get("diffuseFactor", 1),
                "baseColorTexture": older.get("diffuseTexture"),
                "metallicFactor": 0,
                "roughnessFactor": 1 - older.get("glossinessFactor", 1),
            }
        # Other extensions may point at parts of the file that a result does not have.
        kept = {name: body for name, body in extensions.items() if "_materials_" in name}
        self.notes += [
            f"The material extension {name} is left out." for name in extensions if name not in kept
        ]
        rgba = surface.get("baseColorFactor", 1)
        *color, alpha = factors([*rgba, 1] if np.size(rgba) == 3 else rgba, 4)
        return Material(
            tuple(color),
            self._texture(surface.get("baseColorTexture")),
            str(material.get("name") or ""),
            alpha,
            AlphaMode(material.get("alphaMode", "OPAQUE")),
            factors(material.get("alphaCutoff", 0.5), 1),
            bool(material.get("doubleSided")),
            factors(surface.get("metallicFactor", 1), 1),
            factors(surface.get("roughnessFactor", 1), 1),
            factors(material.get("emissiveFactor", BLACK), 3),
            self._texture(surface.get("metallicRoughnessTexture")),
            self._texture(material.get("normalTexture")),
            self._texture(material.get("occlusionTexture")),
            self._texture(material.get("emissiveTexture")),
            self._with_textures(kept),
        )

    def _with_textures(self, tree: Any) -> Any:
        """By glTF's convention, the name of every reference to a texture ends in "Texture"."""
        if not isinstance(tree, dict):
            return tree
        return {
            key: self._texture(value) if key.endswith("Texture") else self._with_textures(value)
            for key, value in tree.items()
        }

    def _texture(self, reference: Item | None) -> Texture | None:
        if not reference:
            return None
        texture = self.document.item("textures", reference["index"])
        source = texture.get(
            "source", texture.get("extensions", {}).get("EXT_texture_webp", {}).get("source")
        )
        if source not in self._images:
            self._images[source] = self._image(source)
        image = self._images[source]
        sampler = self.document.item("samplers", texture["sampler"]) if "sampler" in texture else {}
        transform = reference.get("extensions", {}).get("KHR_texture_transform", {})
        return image and replace(
            image,
            wrap_u=Wrap(sampler.get("wrapS", Wrap.repeat.value)),
            wrap_v=Wrap(sampler.get("wrapT", Wrap.repeat.value)),
            mag_filter=sampler.get("magFilter"),
            min_filter=sampler.get("minFilter"),
            uv_set=max(0, int(transform.get("texCoord", reference.get("texCoord", 0)))),
            transform=_transform(transform),
            strength=float(reference["scale"] if "scale" in reference else reference.get("strength", 1)),
        )

    def _image(self, source: int | None) -> Texture | None:
        document = self.document
        image = {} if source is None else document.item("images", source)
        name = image["uri"] if image.get("uri") in document.files else f"image {source}"
        if "bufferView" in image:
            data: bytes | None = bytes(document.view_bytes(image["bufferView"]))
        else:
            data = document.linked_bytes(image["uri"]) if "uri" in image else None
        texture = decode_texture(data, name, self.notes)
        return texture and replace(texture, name=str(image.get("name") or texture.name))


def _transform(stated: Item) -> UvTransform | None:
    """KHR_texture_transform, with the origin moved from the top left to the bottom left."""
    (left, top), angle = map(float, stated.get("offset", (0, 0))), float(stated.get("rotation", 0))
    width, height = map(float, stated.get("scale", (1, 1)))
    offset = float(left + height * np.sin(angle)), float(1 - top - height * np.cos(angle))
    transform = UvTransform(offset, angle, (width, height))
    return None if transform == UvTransform() else transform
