"""Small inputs for the report's tests."""

from dataclasses import replace

import numpy as np

from tasks.export.clip import Clip
from tasks.export.formats import write_clip
from tasks.model.appearance import WHITE, Appearance, Material, Shading
from tests.creatures import bodies, damage
from tests.export.scenes import red_over_green

HOSTILE = "<img src=x onerror=alert(1)> & '{{7}}'", '<!--<script>"$(b)" Löwe'


def small_pair():
    """The source has unused vertices, so the page's numbering is not its own. The target lies on its side."""
    source = damage.shuffled(damage.with_unused_vertices(bodies.quadruped(frames=8, vertices=1000)))
    target = damage.z_up(
        damage.moved(bodies.quadruped(legs=1.25, neck=1.3, frames=10, vertices=1200, seed=1))
    )
    return source.sequence, target.sequence


def colored_pair():
    """A textured source, red above and green below, and a blue target with hard edges."""
    source, target = (bodies.quadruped(legs=legs, vertices=600).sequence for legs in (1, 1.25))
    heights = source.vertices[0, source.faces, 1]
    uvs = np.stack([0 * heights, 0.1 + 0.8 * (heights - heights.min()) / np.ptp(heights)], axis=2)
    textured = Appearance(
        (Material(WHITE, red_over_green()),), np.zeros(len(uvs), int), uvs.astype(np.float32)
    )
    count = len(target.faces)
    flat = Shading(np.repeat(np.arange(count), 3).reshape(-1, 3))
    blue = Appearance((Material((0, 0, 1)),), np.zeros(count, int), shading=flat)
    return replace(source, appearance=textured), replace(target, appearance=blue)


def hues(picture):
    """The primaries that fill more than a few pixels."""
    if picture.shape[-1] == 4:  # the nearly clear pixels of the page's floor round to any colour
        picture = picture[picture[..., 3] == 255]
    ranked = np.sort(picture[..., :3].astype(int), axis=-1)
    counts = np.bincount(picture[..., :3].argmax(axis=-1)[ranked[..., 2] > ranked[..., 1] + 60], minlength=3)
    return {name for name, count in zip(("red", "green", "blue"), counts, strict=True) if count > 5}


def save(path, sequence):
    if sequence.appearance:
        write_clip(path.with_suffix(".glb"), Clip(sequence))
        return path.with_suffix(".glb")
    np.savez(path, vertices=sequence.vertices, faces=sequence.faces)
    return path
