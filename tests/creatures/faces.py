"""Eyes of several makes, on the test quadruped."""

import io
from dataclasses import replace
from functools import cache

import numpy as np
from PIL import Image, ImageDraw
from scipy.spatial import ConvexHull

from tasks.geometry.mesh import face_centres, lengths, unit
from tasks.geometry.topology import compact
from tasks.model.appearance import Appearance, Material, Texture
from tasks.model.sequence import MeshSequence
from tests.creatures import bodies

MAKES = "material", "palette", "painted", "shell", "hole"
COAT, DARK, RADIUS = (170, 120, 70), (15, 15, 20), 0.03


@cache
def _bare(neck):
    return bodies.quadruped(neck=neck, vertices=9000, symmetric=True).sequence


def _texture(image):
    file = io.BytesIO()
    image.save(file, "png")
    return Texture(np.frombuffer(file.getvalue(), np.uint8), "png")


def with_eyes(make, *, neck=1.0, toward=(1, 0.5, 0.5), both=True):
    """The animal, and its eyes [2, 3], left first. The left one lies `toward` that side of the skull."""
    body = _bare(neck)
    points, faces = body.vertices[0].astype(float), body.faces
    arms = points - [0, 0.95 + 0.45 * neck, 0.57 + 0.33 * neck]
    eyes = points[(unit(arms) @ unit(np.array(toward)) - (lengths(arms) > 0.2)).argmax()] * [
        [1, 1, 1],
        [-1, 1, 1],
    ]
    shown = eyes[: 1 + both]
    on_eye = lengths(face_centres(points, faces)[:, None] - shown).min(axis=1) < RADIUS
    one_material = np.zeros(len(faces), np.int64)
    if make == "material":
        look = Appearance((Material((0.4, 0.2, 0.06)), Material((0.01, 0.01, 0.01))), on_eye.astype(np.int64))
    elif make == "palette":
        image = Image.fromarray(np.array([[COAT, COAT, DARK, DARK]], np.uint8))
        uvs = np.broadcast_to((0.25 + 0.5 * on_eye)[:, None, None], (len(faces), 3, 2)).astype(np.float32)
        look = Appearance((Material((1, 1, 1), _texture(image)),), one_material, uvs)
    elif make == "painted":  # from the side: a white eye with a pupil, under a dark brow
        uvs, image = (points[:, [2, 1]] - eyes[0, [2, 1]]) / 4 + 0.5, Image.new("RGB", (1024, 1024), COAT)
        draw = ImageDraw.Draw(image)
        draw.ellipse([505, 505, 518, 518], fill="white")
        draw.ellipse([508, 508, 515, 515], fill=DARK)
        draw.rectangle([503, 500, 520, 502], fill=DARK)
        look = Appearance(
            (Material((1, 1, 1), _texture(image)),), one_material, uvs[faces].astype(np.float32)
        )
    elif make == "hole":
        faces, used = compact(faces[~on_eye])
        return MeshSequence(body.vertices[:, used], faces), eyes
    else:
        ball = unit(np.random.default_rng(0).normal(size=(150, 3)))
        for eye in shown:
            centre = eye - 0.7 * RADIUS * unit(np.array(toward)) * np.sign([eye[0], 1, 1])
            faces = np.r_[faces, ConvexHull(ball).simplices + len(points)]
            points = np.r_[points, centre + 1.1 * RADIUS * ball]
        return MeshSequence(points[None].astype(np.float32), faces), eyes
    return replace(body, appearance=look), eyes
