"""FBX materials and textures, as glTF states them."""

from pathlib import PureWindowsPath

import numpy as np
import ufbx

from tasks.load.channels import factors
from tasks.load.fbx.library import Held
from tasks.load.gltf.document import Document, Item
from tasks.load.textures import decode_texture
from tasks.model.appearance import Wrap

CLASSIC = (ufbx.ShaderType.UNKNOWN, ufbx.ShaderType.FBX_LAMBERT, ufbx.ShaderType.FBX_PHONG)


class Materials:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._images: dict[str, int | None] = {}

    def index(self, material: Held, mesh: Held) -> int:
        pbr, uv_sets = material.pbr, [own.name for own in mesh.uv_sets]
        is_classic = material.shader_type in CLASSIC
        base, normal, glow, occlusion = (
            self._reference(own, uv_sets)
            for own in (pbr.base_color, pbr.normal_map, pbr.emission_color, pbr.ambient_occlusion)
        )
        # An image takes the place of a colour. Like Blender, we ignore how much light Phong's model diffuses.
        color = np.ones(3) if base else _value(pbr.base_color, 1)
        color = color * (1 if is_classic else _value(pbr.base_factor, 1))
        emitted = (np.ones(3) if glow else _value(pbr.emission_color, 0)) * _value(pbr.emission_factor, 1)
        alpha = factors(_classic_opacity(material) if is_classic else _value(pbr.opacity, 1).mean(), 1)
        cutout = _file(pbr.opacity) or _file(material.fbx.transparency_color)
        is_cut = bool(base and cutout and _name(cutout) == _name(_file(pbr.base_color)))
        unread = [_file(own) for own in (pbr.roughness, pbr.glossiness, pbr.metalness)]
        for texture in filter(None, [*unread, None if is_cut else cutout]):
            self.document.notes.append(f"Texture {PureWindowsPath(_name(texture)).name} is left out.")
        surface = {
            "baseColorFactor": [*factors(color, 3), 1.0 if cutout else alpha],
            "metallicFactor": factors(_value(pbr.metalness, 0)[0], 1),
            "roughnessFactor": factors(_value(pbr.roughness, 1)[0], 1),
            "baseColorTexture": base,
        }
        made = {
            "name": material.name,
            "pbrMetallicRoughness": {key: value for key, value in surface.items() if value is not None},
            "alphaMode": "BLEND" if is_cut or (alpha < 1 and not cutout) else "OPAQUE",
            "doubleSided": True,
            "emissiveFactor": list(factors(emitted, 3)),
            "normalTexture": normal,
            "emissiveTexture": glow,
            "occlusionTexture": occlusion,
        }
        return self._once("materials", {key: value for key, value in made.items() if value is not None})

    def is_textured(self, index: int) -> bool:
        return "baseColorTexture" in self.document.item("materials", index)["pbrMetallicRoughness"]

    def _once(self, collection: str, item: Item) -> int:
        known = self.document.all(collection)
        return known.index(item) if item in known else self.document.add(collection, item)

    def _reference(self, slot: Held, uv_sets: list[str]) -> Item | None:
        texture = _file(slot)
        if not texture or not uv_sets or (image := self._image(texture)) is None:
            return None
        wraps = {"wrapS": texture.wrap_u, "wrapT": texture.wrap_v}
        sampler = {
            key: (Wrap.clamp if mode == ufbx.WrapMode.CLAMP else Wrap.repeat).value
            for key, mode in wraps.items()
        }
        reference: Item = {
            "index": self._once("textures", {"source": image, "sampler": self._once("samplers", sampler)}),
            "texCoord": uv_sets.index(texture.uv_set) if texture.uv_set in uv_sets else 0,
        }
        if texture.has_uv_transform:
            shift, turn, scale = texture.uv_transform
            angle = 2 * np.arctan2(turn.z, turn.w)
            offset = [shift.x - scale.y * np.sin(angle), 1 - shift.y - scale.y * np.cos(angle)]
            placed = {"offset": offset, "rotation": angle, "scale": scale[:2]}
            reference["extensions"] = {self.document.using("KHR_texture_transform"): placed}
        return reference

    def _image(self, texture: Held) -> int | None:
        document, name = self.document, _name(texture)
        if name not in self._images:
            if not texture.content:
                self._images[name] = document.add("images", {"uri": name})
            elif decoded := decode_texture(bytes(texture.content), name, document.notes):
                view, kind = document.add_view(decoded.image.tobytes()), f"image/{decoded.kind}"
                self._images[name] = document.add(
                    "images", {"name": decoded.name, "bufferView": view, "mimeType": kind}
                )
            else:
                self._images[name] = None
        return self._images[name]


def _file(slot: Held) -> Held | None:
    """The image behind a map, which may be layered or come through a shader."""
    return next(iter(slot.texture.file_textures), None) if slot.texture else None


def _name(texture: Held | None) -> str:
    return (texture.relative_filename or texture.absolute_filename or texture.name) if texture else ""


def _value(slot: Held, default: float) -> np.ndarray:
    """[3]."""
    if not slot.has_value:
        return np.full(3, float(default))
    return np.array(slot.value_vec4[:3] if slot.value_components > 1 else slot.value_vec4[:1] * 3)


def _classic_opacity(material: Held) -> float:
    """Exporters disagree on the factor and colour of transparency, so Opacity decides where it is given."""
    stated = [prop.value_vec4.x for prop in material.props.props if prop.name == "Opacity"]
    clear = _value(material.fbx.transparency_factor, 0) * _value(material.fbx.transparency_color, 1)
    return stated[0] if stated else 1 - clear.mean()
