"""A test body and what is known to be true of it."""

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial import KDTree

from tasks.model.sequence import MeshSequence


@dataclass(frozen=True, eq=False)
class Creature:
    sequence: MeshSequence
    tips: dict[str, int] = field(default_factory=dict)  # the vertex at the end of each limb
    origin: np.ndarray | None = None  # [n] after damage: each vertex's number before any damage, or -1
    twin: np.ndarray | None = None  # [n] each vertex's mirror image, in an undamaged symmetric body

    @property
    def markers(self):
        """[k, 2] true vertex pairs: the number in the undamaged body, and in this one."""
        kept = np.flatnonzero(self.origin >= 0)
        return np.column_stack([self.origin[kept], kept])


def as_creature(body):
    return body if isinstance(body, Creature) else Creature(body)


def unpack(body):
    sequence = as_creature(body).sequence
    return sequence.vertices, sequence.faces


def rebuilt(body, vertices, faces, source=None):
    """`body` with a new mesh, whose first vertices were its vertices `source` (default: all; -1: new)."""
    body = as_creature(body)
    before = body.sequence.vertices[0]
    source = np.arange(len(before)) if source is None else source
    source = np.r_[source, np.full(vertices.shape[1] - len(source), -1)]
    origin = source if body.origin is None else np.where(source < 0, -1, body.origin[source])
    kept = np.flatnonzero(source >= 0)
    tips = {}
    if body.tips:  # a tip that was removed passes to the nearest vertex that was not
        nearest = KDTree(before[source[kept]]).query(before[list(body.tips.values())])[1]
        tips = dict(zip(body.tips, kept[nearest].tolist(), strict=True))
    vertices, faces = np.ascontiguousarray(vertices, np.float32), np.ascontiguousarray(faces, np.int64)
    return Creature(MeshSequence(vertices, faces, body.sequence.fps), tips, origin)
