"""A hand-written glTF whose material uses every map, two UV sets and extensions."""

import numpy as np

from tasks.geometry.mesh import vertex_normals
from tests.export.scenes import png, torus
from tests.load.gltf_builder import Gltf

TRANSFORM = {"offset": [0.25, 0.125], "rotation": 0.5, "scale": [2, 3]}
NEAREST, LINEAR = 9728, 9729


def images():
    """Colour with alpha, metal and roughness, normals, occlusion, glow, and coat."""
    noise = np.random.default_rng(0).integers(40, 256, (6, 4, 4, 4))
    noise[2, ..., 2] = 255
    return [png(pixels[..., : 3 if k else 4].repeat(8, 0).repeat(8, 1)) for k, pixels in enumerate(noise)]


def rich_gltf(path, alpha_mode="MASK", beyond_usd=False):
    """`beyond_usd` adds nearest filters, a coat map, vertex colours, and two wrap modes for one image."""
    gltf, mesh = Gltf(), torus(frames=1)
    filters = dict.fromkeys(("magFilter", "minFilter"), NEAREST if beyond_usd else LINEAR)
    sampler = gltf.add("samplers", **filters, wrapS=33648, wrapT=10497 if beyond_usd else 33648)
    for k, image in enumerate(images()):
        source = gltf.add("images", bufferView=gltf.view(image), mimeType="image/png", name=f"map {k}")
        gltf.add("textures", source=source, sampler=sampler)
    extensions = {
        "KHR_materials_clearcoat": {"clearcoatFactor": 0.25},
        "KHR_materials_emissive_strength": {"emissiveStrength": 2},
    }
    if beyond_usd:
        extensions["KHR_materials_clearcoat"]["clearcoatTexture"] = {"index": 5}
    gltf.json["extensionsUsed"] = [*extensions, "KHR_texture_transform"]
    material = gltf.add(
        "materials",
        name="Löwe fur",
        pbrMetallicRoughness={
            "baseColorFactor": [1, 0.5, 0.75, 0.875],
            "baseColorTexture": {
                "index": 0,
                "texCoord": 1,
                "extensions": {"KHR_texture_transform": TRANSFORM},
            },
            "metallicFactor": 0.5,
            "roughnessFactor": 0.75,
            "metallicRoughnessTexture": {"index": 1},
        },
        normalTexture={"index": 2, "scale": 0.5},
        occlusionTexture={"index": 3, "texCoord": 1, "strength": 0.25},
        emissiveTexture={"index": 4},
        emissiveFactor=[0.125, 0, 0.0625],
        alphaMode=alpha_mode,
        extensions=extensions,
        **({"alphaCutoff": 0.25} if alpha_mode == "MASK" else {}),
    )
    points, uvs = mesh.vertices[0], mesh.appearance.uvs.reshape(-1, 2)
    attributes = {
        "NORMAL": gltf.accessor(vertex_normals(points, mesh.faces)[mesh.faces.ravel()]),
        "TEXCOORD_0": gltf.accessor(uvs),
        "TEXCOORD_1": gltf.accessor(uvs[:, ::-1] / 2),
    }
    if beyond_usd:
        attributes["COLOR_0"] = gltf.accessor([[1, 0.5, 1, 0.75]] * len(uvs))
    gltf.node(gltf.primitive(points[mesh.faces.ravel()], attributes, material=material))
    gltf.json["accessors"][-1] |= {"min": points.min(axis=0).tolist(), "max": points.max(axis=0).tolist()}
    gltf.json |= {"scene": 0, "scenes": [{"nodes": [0]}]}
    return gltf.save(path)
