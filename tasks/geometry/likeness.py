"""Whether two inputs are one character to look at."""

import numpy as np

from tasks.geometry.colors import colors_at
from tasks.model.appearance import Appearance
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfacePoints

SAME_COLOR = 0.01


def look_alike(source: MeshSequence, target: MeshSequence) -> bool:
    """As two clips of one character do. Seams run through vertices, so triangles' centres are compared."""
    if not np.array_equal(source.faces, target.faces):
        return False
    count = len(source.faces)
    centres = SurfacePoints(np.arange(count), np.full((count, 3), 1 / 3))
    one, other = (colors_at(side.appearance or Appearance(), centres) for side in (source, target))
    return bool(np.abs(one - other).max() < SAME_COLOR)
