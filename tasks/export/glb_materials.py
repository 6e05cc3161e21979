"""Materials as glTF's JSON. Each image is stored once, as it came."""

from typing import Any

import numpy as np

from tasks.export.glb_container import Glb
from tasks.model.appearance import AlphaMode, Material, Texture, UvTransform


class GlbMaterials:
    def __init__(self, glb: Glb, notes: list[str]) -> None:
        self.glb, self.notes = glb, notes
        self._images: dict[bytes, int] = {}

    def binding(self, material: Material, uv_sets: int) -> dict[str, int]:
        """The entry of a primitive that has so many UV sets."""
        if material.implicit:
            return {}
        tree = {
            "name": material.name or None,
            "pbrMetallicRoughness": {
                "baseColorFactor": [*material.color, material.alpha],
                "baseColorTexture": material.texture,
                "metallicFactor": material.metallic,
                "roughnessFactor": material.roughness,
                "metallicRoughnessTexture": material.metallic_roughness_map,
            },
            "normalTexture": material.normal_map,
            "occlusionTexture": material.occlusion_map,
            "emissiveTexture": material.emissive_map,
            "emissiveFactor": list(material.emissive),
            "alphaMode": material.alpha_mode.value,
            "alphaCutoff": material.alpha_cutoff if material.alpha_mode is AlphaMode.mask else None,
            "doubleSided": material.double_sided,
            "extensions": material.extensions or None,
        }
        return {"material": self.glb.add_once("materials", self._json(tree, uv_sets))}

    def _json(self, tree: dict[str, Any], uv_sets: int) -> dict[str, Any]:
        result = {}
        for key, value in tree.items():
            if isinstance(value, Texture) and value.uv_set >= uv_sets:
                self.notes.append(f"Texture {value.name} is left out, as its mesh has no UVs for it.")
            elif isinstance(value, Texture):
                result[key] = self._json(self._reference(key, value), uv_sets)
            elif value is not None:
                result[key] = self._json(value, uv_sets) if isinstance(value, dict) else value
        for name in result.get("extensions", ()):
            self.glb.add_once("extensionsUsed", name)
        return result

    def _reference(self, key: str, texture: Texture) -> dict[str, Any]:
        sampler = {
            "wrapS": texture.wrap_u.value,
            "wrapT": texture.wrap_v.value,
            "magFilter": texture.mag_filter,
            "minFilter": texture.min_filter,
        }
        entry = {
            "source": self._image(texture),
            "sampler": self.glb.add_once("samplers", self._json(sampler, 0)),
        }
        return {
            "index": self.glb.add_once("textures", entry),
            "texCoord": texture.uv_set,
            "strength" if key == "occlusionTexture" else "scale": None
            if texture.strength == 1
            else texture.strength,
            "extensions": texture.transform and {"KHR_texture_transform": _transform(texture.transform)},
        }

    def _image(self, texture: Texture) -> int:
        content = texture.image.tobytes()
        if content not in self._images:
            view = self.glb.view(len(content), lambda: texture.image)
            image = {"bufferView": view, "mimeType": f"image/{texture.kind}", "name": texture.name or None}
            self._images[content] = self.glb.add("images", self._json(image, 0))
        return self._images[content]


def _transform(transform: UvTransform) -> dict[str, Any]:
    """With the origin at the top left."""
    (left, bottom), angle, (width, height) = transform
    offset = [float(left - height * np.sin(angle)), float(1 - bottom - height * np.cos(angle))]
    return {"offset": offset, "rotation": angle, "scale": [width, height]}
