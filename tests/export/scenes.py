"""Small coloured sequences, and a morph between two of them whose map is known."""

import io
from dataclasses import fields, replace

import numpy as np
from PIL import Image

from tasks.export.layers import dress
from tasks.export.settings import Colors
from tasks.geometry.nearest import Surface
from tasks.model.appearance import FLAT, WHITE, Appearance, Material, Shading, Texture
from tasks.model.morph import Morph, Timeline
from tasks.model.sequence import MeshSequence
from tasks.model.surface import Handover, SurfaceMap, SurfacePoints

RED, GREEN, BLUE = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)


def png(pixels):
    Image.fromarray(np.array(pixels, np.uint8)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def red_over_green():
    pixels = np.repeat([[[255, 0, 0]], [[0, 255, 0]]], 32, axis=0)
    return Texture(np.frombuffer(png(pixels), np.uint8), "png")


def torus(frames=5, around=12, fps=30.0):
    """It tumbles and swells. Its UVs have two seams, and v runs from 0.1 to 0.9."""
    i, j = np.mgrid[:around, :around].reshape(2, -1)
    cell = np.stack([i, j], axis=1)[:, None, None] + [[[0, 0], [0, 1], [1, 1]], [[0, 0], [1, 1], [1, 0]]]
    cell = cell.reshape(-1, 3, 2)
    u, v, t = 2 * np.pi * i / around, 2 * np.pi * j / around, np.linspace(0, 2, frames)[:, None]
    tube = 0.3 + 0.1 * np.sin(t + u)
    x, y, z = (1 + tube * np.cos(v)) * np.cos(u), tube * np.sin(v), (1 + tube * np.cos(v)) * np.sin(u)
    vertices = np.stack([x + t, y * np.cos(t) - z * np.sin(t), y * np.sin(t) + z * np.cos(t)], axis=2)
    look = Appearance(uvs=(0.1 + 0.8 * cell / around).astype(np.float32))
    return MeshSequence(vertices.astype(np.float32), (cell % around) @ [around, 1], fps, look)


def painted(sequence, *materials):
    face_material = np.arange(len(sequence.faces)) * len(materials) // len(sequence.faces)
    return replace(
        sequence, appearance=replace(sequence.appearance, materials=materials, face_material=face_material)
    )


def textured(sequence):
    return painted(sequence, Material(WHITE, red_over_green()))


def centre_split(sequence):
    """The identity map, with a new vertex in the middle of every triangle."""
    faces, count, triangles = sequence.faces, sequence.vertices.shape[1], len(sequence.faces)
    corner = np.unique(faces.ravel(), return_index=True)[1]
    points = SurfacePoints(
        np.append(corner // 3, np.arange(triangles)),
        np.vstack([np.eye(3)[corner % 3], np.full((triangles, 3), 1 / 3)]),
    )
    centres = np.repeat(count + np.arange(triangles), 3)
    split = np.column_stack([faces.ravel(), np.roll(faces, -1, axis=1).ravel(), centres])
    return SurfaceMap(split, points, points, np.repeat(np.arange(triangles), 3), np.full(len(split), -1))


def morph_between(source, target, weight=None):
    """The arguments of `write_outputs` that follow its settings."""
    surface_map, frames = centre_split(source), len(source.vertices)
    vertices = np.stack(
        [surface_map.on_source.interpolate(source.faces, points) for points in source.vertices]
    )
    weight = np.linspace(0, 1, frames) if weight is None else np.full(frames, float(weight))
    timeline = Timeline(weight, weight**2, np.arange(frames) / 1, np.arange(frames) / 2, source.fps)
    sequence = MeshSequence(vertices.astype(np.float32), surface_map.faces, source.fps)
    return Morph(sequence, timeline), surface_map, source, target


def fading():
    return morph_between(textured(torus()), painted(torus(), Material(BLUE)))


def shaded(sequence, shading):
    return replace(sequence, appearance=replace(sequence.appearance, shading=shading))


def faceted(sequence):
    return shaded(sequence, Shading(np.full(sequence.faces.shape, FLAT)))


def layered(source=None, target=None):
    """As `morph_between`, with both inputs whole. Each layer's vertices head for the nearest on the other.

    Every triangle of an input is split in three, which share no vertex with the other triangles.
    """
    inputs = (
        source or textured(torus(9)),
        target or faceted(painted(torus(9, around=6), Material(BLUE, name="fur"))),
    )
    faces, parents, where = [], [], ([], [])
    for side, own in enumerate(inputs):
        count, other = len(own.faces), inputs[1 - side]
        points = SurfacePoints(
            np.repeat(np.arange(count), 4), np.tile(np.r_[np.eye(3), [[1 / 3] * 3]], (count, 1))
        )
        start = sum(map(len, where[side])) + 4 * np.arange(count)[:, None, None]
        faces.append((start + np.array([[0, 1, 3], [1, 2, 3], [2, 0, 3]])).reshape(-1, 3))
        parents.append(np.where(np.arange(2) == side, np.repeat(np.arange(count), 3)[:, None], -1))
        surface = Surface.of(other.vertices[0].astype(float), other.faces)
        where[side].append(points)
        where[1 - side].append(surface.nearest(points.interpolate(own.faces, own.vertices[0])))
    where = [SurfacePoints.joined(*parts) for parts in where]
    unread = Handover(*[None] * len(fields(Handover)))
    surface_map = SurfaceMap(np.vstack(faces), *where, *np.vstack(parents).T, handover=unread)
    time = np.arange(len(inputs[0].vertices))
    weight = time / time[-1]
    ends = [
        [on.interpolate(own.faces, frame) for frame in own.vertices]
        for on, own in zip(where, inputs, strict=True)
    ]
    vertices = ends[0] + weight[:, None, None] * np.subtract(ends[1], ends[0])
    sequence = MeshSequence(vertices.astype(np.float32), surface_map.faces, inputs[0].fps)
    timeline = Timeline(weight, weight, time, time, sequence.fps)
    return Morph(sequence, timeline, np.c_[weight < 0.8, weight > 0.2]), surface_map, *inputs


def dressed(morph, surface_map, source, target, colors=Colors.fade):
    return dress(
        morph.sequence, morph.timeline.shape_weight, morph.shown, surface_map, (source, target), colors
    )
