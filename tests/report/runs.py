"""Small inputs for the report's tests."""

import numpy as np

from tests.creatures import bodies, damage

HOSTILE = "<img src=x onerror=alert(1)> & '{{7}}'", '<!--<script>"$(b)" Löwe'


def small_pair():
    """The source has unused vertices, so the page's numbering is not its own. The target lies on its side."""
    source = damage.shuffled(damage.with_unused_vertices(bodies.quadruped(frames=8, vertices=1000)))
    target = damage.z_up(
        damage.moved(bodies.quadruped(legs=1.25, neck=1.3, frames=10, vertices=1200, seed=1))
    )
    return source.sequence, target.sequence


def save(path, sequence):
    np.savez(path, vertices=sequence.vertices, faces=sequence.faces)
    return path
