"""A map as a coarse mesh that lies on both surfaces."""

from typing import NamedTuple

from tasks.model.arrays import Floats, Ints


class Draft(NamedTuple):
    """The source's own vertices come first."""

    faces: Ints
    source: Floats  # [k, 3]
    target: Floats  # [k, 3]
    source_face: Ints  # [k] the triangle under each vertex
    target_face: Ints  # [k]
