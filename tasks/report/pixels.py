"""The renderer's loops over pixels and rays."""

import numpy as np

from tasks.geometry.kernel import kernel
from tasks.geometry.vector import along, cross, dot, minus, normalized, row
from tasks.model.appearance import to_srgb
from tasks.model.arrays import Floats, Ints, Mask

DEPTH_STEP = 6.0  # a jump in depth of this many pixels' widths is an outline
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
    lights: Floats,
    colors: Ints,
) -> None:
    """Paints the body over each pixel's sRGB `colors`, as far as that pixel's rays hit it.

    A row of `surface` is a vertex's normal, linear colour, and shares of the key light and of the sky.
    `lights` point toward the key light and the rim light.
    """
    key, rim, here = row(lights, 0), row(lights, 1), np.empty(8, np.float32)
    each, change = len(rays) // max(len(colors), 1), np.zeros(colors.shape, np.int16)
    for r in range(len(rays)):
        if not distance[r] < np.inf:
            continue
        pixel = r // each
        a, b, c = faces[face[r], 0], faces[face[r], 1], faces[face[r], 2]
        for k in range(8):
            here[k] = surface[a, k] + uv[r, 0] * (surface[b, k] - surface[a, k])
            here[k] += uv[r, 1] * (surface[c, k] - surface[a, k])
        eye = normalized((-float(rays[r, 3]), -float(rays[r, 4]), -float(rays[r, 5])))
        normal = normalized((float(here[0]), float(here[1]), float(here[2])))
        flat = cross(minus(row(points, b), row(points, a)), minus(row(points, c), row(points, a)))
        if dot(flat, eye) < 0 and dot(normal, eye) < 0:  # the inside of an open sheet
            normal = (-normal[0], -normal[1], -normal[2])
        facing = max(dot(normal, eye), 0.0)
        sun = max((dot(normal, key) + 0.15) / 1.15, 0.0) * here[6]
        sky = (0.22 + 0.09 * normal[1] + 0.26 * facing) * (0.45 + 0.55 * here[7])
        half = along(key, 1.0, eye)
        mirror = max(dot(normal, half), 0.0) ** 2 / dot(half, half)
        gloss = 0.055 * ((mirror * mirror * mirror) ** 2) ** 2 * here[6]
        edge = 0.3 * (1 - facing) ** 3 * max(dot(normal, rim) + 0.2, 0.0) * here[7]
        for k in range(3):
            warmth = 0.05 * (1 - k)
            light = here[3 + k] * (sun * (0.8 + warmth) + sky * (1 - warmth) + edge) + gloss + 0.3 * edge
            change[pixel, k] += SRGB[int(min(light, 1.0) * (len(SRGB) - 1))] - colors[pixel, k]
    for pixel in range(len(colors)):
        for k in range(3):
            colors[pixel, k] = int(colors[pixel, k] + change[pixel, k] / each + 0.5)
