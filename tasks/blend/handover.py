"""Let the target's layer take over from the source's: where the front has passed, a layer goes under."""

from dataclasses import replace

import numpy as np

from tasks.geometry.mesh import interpolated, vertex_normals
from tasks.geometry.sampling import smoothstep
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.layers import Handover

# In shape weight, counted from a layer's own end.
SINKING, SETTLING = 0.06, 0.14  # how long it takes to go under, and to lie down
SPENT = 0.92  # from here on it is not drawn, and rises onto the other's surface
RELIEF_TIME = 6.0  # how much longer it takes to lie down, for each sqrt(area) that it stands out


def at_vertices(handover: Handover, vertices: Ints) -> Handover:
    """Without the detours, which the bodies hold."""
    fields = "on_carrier", "layer", "front", "relief", "depth"
    return replace(handover, detours=(), **{name: getattr(handover, name)[vertices] for name in fields})


def _progress(handover: Handover, shape: Floats) -> tuple[Floats, Floats]:
    """[B, N] how far each vertex is from its own end, and [N] how far it is when the front passes."""
    layer = handover.layer
    return np.abs(shape - layer), np.abs(handover.front - layer)


def detour_shares(handover: Handover, shape: Floats) -> list[Floats]:
    """For each input, [B, N]: how far each vertex is from its place there toward its detour."""
    gone, front = _progress(handover, shape)
    settled = smoothstep((gone - front) / np.minimum(SETTLING + RELIEF_TIME * handover.relief, SPENT - front))
    return [np.where(handover.layer == side, settled, 1 - settled) for side in (0, 1)]


def sunk(handover: Handover, points: Floats, carriers: Floats, shape: Floats, growth: Floats) -> Floats:
    """The vertices [B, N, 3], each moved against the normal of the blended carrier [B, C, 3]."""
    gone, front = _progress(handover, shape)
    under = ((gone - front) / SINKING).clip(0, 1) * smoothstep((1 - gone) / (1 - SPENT))
    depths = under * (handover.depth[:, 0] + shape * np.diff(handover.depth)[:, 0])
    for own, carrier, depth in zip(points, carriers, handover.size * growth[:, None] * depths, strict=True):
        normals = vertex_normals(carrier, handover.faces)
        own -= depth[:, None] * interpolated(normals, handover.faces, handover.on_carrier)
    return points


def shown(shape: Floats) -> Mask:
    """[T, 2] whether each layer is to be drawn, from the shape weights [T, k] over the body."""
    return np.c_[shape.min(axis=1) < SPENT, shape.max(axis=1) > 1 - SPENT]
