"""The renderer's loops over pixels and rays."""

import numpy as np

from tasks.geometry.kernel import kernel
from tasks.geometry.vector import along, cross, dot, minus, normalized, put, row
from tasks.model.appearance import Wrap, to_linear, to_srgb
from tasks.model.arrays import Floats, Ints, Mask

DEPTH_STEP = 6.0  # a jump in depth of this many pixels' widths is an outline
CONTRAST = 60  # and so is this jump in the sum of the sRGB channels
CLAMP, MIRROR = Wrap.clamp.value, Wrap.mirror.value
LINEAR = to_linear(np.arange(256) / 255)
SRGB = (255 * to_srgb(np.linspace(0, 1, 4096)) + 0.5).astype(np.int16)


@kernel
def cover(pixels: Floats, faces: Ints, covered: Mask) -> None:
    """Marks each pixel whose middle lies in a projected triangle's box. Only those need a ray."""
    height, width = covered.shape
    for f in range(len(faces)):
        a, b, c = faces[f, 0], faces[f, 1], faces[f, 2]
        left, right = (
            min(pixels[a, 0], pixels[b, 0], pixels[c, 0]),
            max(pixels[a, 0], pixels[b, 0], pixels[c, 0]),
        )
        top, bottom = (
            min(pixels[a, 1], pixels[b, 1], pixels[c, 1]),
            max(pixels[a, 1], pixels[b, 1], pixels[c, 1]),
        )
        for y in range(max(int(top + 0.5), 0), min(int(bottom + 0.5), height)):
            for x in range(max(int(left + 0.5), 0), min(int(right + 0.5), width)):
                covered[y, x] = True


@kernel
def outline(depth: Floats, focal: float, found: Mask) -> None:
    """Marks the pixels on both sides of each jump in depth."""
    for y in range(depth.shape[0] - 1):
        for x in range(depth.shape[1] - 1):
            here = depth[y, x]
            for v, u in ((y, x + 1), (y + 1, x)):
                there = depth[v, u]
                if here != there and abs(here - there) * focal > DEPTH_STEP * min(here, there):
                    found[y, x], found[v, u] = True, True


@kernel
def borders(pixels: Ints, colors: Ints, width: int, found: Mask) -> None:
    """Marks, along the rows, both sides of each jump between the `colors` of these rising `pixels`."""
    below = 0
    for p in range(len(pixels) - 1):
        while below < len(pixels) - 1 and pixels[below] < pixels[p] + width:
            below += 1
        for q, step in ((p + 1, 1), (below, width)):
            jump = np.int64(0)
            for k in range(3):
                jump += abs(np.int64(colors[p, k]) - np.int64(colors[q, k]))
            if jump > CONTRAST and pixels[q] == pixels[p] + step:
                found[pixels[p]], found[pixels[q]] = True, True


@kernel
def _wrapped(texel: int, side: int, wrap: int) -> int:
    if wrap == CLAMP:
        return min(max(texel, 0), side - 1)
    return min(texel % (2 * side), (-1 - texel) % (2 * side)) if wrap == MIRROR else texel % side


@kernel
def albedo(
    distance: Floats,
    face: Ints,
    uv: Floats,
    faces: Ints,
    paint: Floats,
    weights: Floats,
    images: Ints,
    wraps: Ints,
) -> Floats:
    """The linear colour [r, 3] at each hit, mixed from the looks by their weights. `faces` are of wedges."""
    colors, here, side = np.zeros((len(face), 3), np.float32), np.empty(5, np.float32), images.shape[1]
    for look in range(len(paint)):
        own = paint[look]
        for r in range(len(face) if weights[look] else 0):
            if not distance[r] < np.inf:
                continue
            a, b, c = faces[face[r], 0], faces[face[r], 1], faces[face[r], 2]
            image = int(own[a, 5])
            for k in range(3 if image < 0 else 5):
                here[k] = own[a, k] + uv[r, 0] * (own[b, k] - own[a, k]) + uv[r, 1] * (own[c, k] - own[a, k])
            if image < 0:
                for k in range(3):
                    colors[r, k] += weights[look] * here[k]
                continue
            x, y = here[3] * side - 0.5, (1 - here[4]) * side - 0.5
            for line in range(int(np.floor(y)), int(np.floor(y)) + 2):
                for column in range(int(np.floor(x)), int(np.floor(x)) + 2):
                    share = weights[look] * (1 - abs(x - column)) * (1 - abs(y - line))
                    v, u = _wrapped(line, side, wraps[image, 1]), _wrapped(column, side, wraps[image, 0])
                    for k in range(3):
                        colors[r, k] += share * here[k] * LINEAR[images[image, v, u, k]]
    return colors


@kernel
def wedge_normals(facets: Floats, faces: Ints, groups: Ints, shares: Floats) -> Floats:
    """[w, 3] from the triangles' area normals and the fields of `Wedges`. They are not of unit length.

    A group takes in each triangle by its shares, so that subdividing changes no normal.
    """
    sums, normals = np.zeros((groups.max() + 1, 3)), np.zeros((len(groups), 3), np.float32)
    for f in range(len(faces)):
        for corner in range(3):
            wedge = faces[f, corner]
            for g in range(groups.shape[1]):
                group = groups[wedge, g]
                put(sums, group, along(row(sums, group), float(shares[wedge, g]), row(facets, f)))
    for group in range(len(sums)):
        put(sums, group, normalized(row(sums, group)))
    for wedge in range(len(groups)):
        for g in range(groups.shape[1]):
            for k in range(3):
                normals[wedge, k] += shares[wedge, g] * sums[groups[wedge, g], k]
    return normals


@kernel
def pixel_rays(pixels: Ints, offsets: Floats, width: int, eye: Floats, unproject: Floats) -> Floats:
    """A ray through each of these offsets [s, 2] in each pixel: [pixels * s, 6]."""
    rays = np.empty((len(pixels) * len(offsets), 6), np.float32)
    for p in range(len(pixels)):
        line, column = divmod(pixels[p], width)
        for s in range(len(offsets)):
            r, x, y = p * len(offsets) + s, column + offsets[s, 0], line + offsets[s, 1]
            for k in range(3):
                rays[r, k], rays[r, 3 + k] = (
                    eye[k],
                    x * unproject[0, k] + y * unproject[1, k] + unproject[2, k],
                )
    return rays


@kernel
def shade(
    rays: Floats,
    distance: Floats,
    face: Ints,
    uv: Floats,
    points: Floats,
    faces: Ints,
    surface: Floats,
    albedos: Floats,
    lights: Floats,
    colors: Ints,
) -> None:
    """Paints the body over each pixel's sRGB `colors`, as far as that pixel's rays hit it.

    A row of `surface` is a point's normal, and its shares of the key light and of the sky.
    `lights` point toward the key light and the rim light.
    """
    key, rim, here = row(lights, 0), row(lights, 1), np.empty(5, np.float32)
    each, change = len(rays) // max(len(colors), 1), np.zeros(colors.shape, np.int16)
    for r in range(len(rays)):
        if not distance[r] < np.inf:
            continue
        pixel = r // each
        a, b, c = faces[face[r], 0], faces[face[r], 1], faces[face[r], 2]
        for k in range(5):
            here[k] = surface[a, k] + uv[r, 0] * (surface[b, k] - surface[a, k])
            here[k] += uv[r, 1] * (surface[c, k] - surface[a, k])
        eye = normalized((-float(rays[r, 3]), -float(rays[r, 4]), -float(rays[r, 5])))
        normal = normalized((float(here[0]), float(here[1]), float(here[2])))
        flat = cross(minus(row(points, b), row(points, a)), minus(row(points, c), row(points, a)))
        if dot(flat, eye) < 0 and dot(normal, eye) < 0:  # the inside of an open sheet
            normal = (-normal[0], -normal[1], -normal[2])
        facing = max(dot(normal, eye), 0.0)
        sun = max((dot(normal, key) + 0.15) / 1.15, 0.0) * here[3]
        sky = (0.22 + 0.09 * normal[1] + 0.26 * facing) * (0.45 + 0.55 * here[4])
        half = along(key, 1.0, eye)
        mirror = max(dot(normal, half), 0.0) ** 2 / dot(half, half)
        gloss = 0.055 * ((mirror * mirror * mirror) ** 2) ** 2 * here[3]
        edge = 0.3 * (1 - facing) ** 3 * max(dot(normal, rim) + 0.2, 0.0) * here[4]
        for k in range(3):
            warmth = 0.05 * (1 - k)
            light = albedos[r, k] * (sun * (0.8 + warmth) + sky * (1 - warmth) + edge) + gloss + 0.3 * edge
            change[pixel, k] += SRGB[int(min(light, 1.0) * (len(SRGB) - 1))] - colors[pixel, k]
    for pixel in range(len(colors)):
        for k in range(3):
            colors[pixel, k] = int(colors[pixel, k] + change[pixel, k] / each + 0.5)
