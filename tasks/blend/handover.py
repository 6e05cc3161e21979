"""Let the target's layer take over from the source's: where the front has passed, a layer goes under."""

from dataclasses import replace

import numpy as np

from tasks.geometry.mesh import interpolated, vertex_normals
from tasks.geometry.sampling import smoothstep
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.surface import Handover

# In shape weight, counted from a layer's own end.
SINKING, FLATTENING = 0.06, 0.1  # how long it takes to go under, and to lie down
RELIEF_TIME = 6.0  # how much longer the latter takes, for each sqrt(area) that it stands out
RETIRING = 0.08  # how long it takes to reach its place on the other body. Until then it backs the cracks.
FIRST_TO_GO = 0.19, 0.25
SPENT = 0.93  # from here on it is not drawn, and rises onto the other's surface
DEPTH = 0.006  # in sqrt(area)
THICKNESS = 0.2  # the most that it sinks into an ear or a fin, as a share of that
BURIAL = 2.0  # how fast the inner side of a piece draws away from the outer, in depths


def at_vertices(handover: Handover, vertices: Ints) -> Handover:
    """Enough for `detour_shares`."""
    return replace(
        handover, **{name: getattr(handover, name)[vertices] for name in ("layer", "front", "relief")}
    )


def _phases(handover: Handover, shape: Floats) -> tuple[Floats, Floats, Floats]:
    """[..., N] from 0 to 1: how far each vertex has sunk, lain down and retired."""
    front = np.abs(handover.front - handover.layer)
    since = np.abs(shape - handover.layer) - front
    span = np.minimum(FLATTENING + RELIEF_TIME * handover.relief, SPENT - RETIRING / 2 - front)
    # What goes first lies on a tail or a fin of the other's, which it is too coarse to stay inside.
    waits = smoothstep((front - FIRST_TO_GO[0]) / np.ptp(FIRST_TO_GO))
    retires = span + waits * (SPENT - RETIRING / 2 - front - span)
    return (
        (since / SINKING).clip(0, 1),
        smoothstep(since / span),
        smoothstep((since - retires) / RETIRING + 0.5),
    )


def detour_shares(handover: Handover, shape: Floats) -> list[Floats]:
    """For each input, [B, N]: how far each vertex is from its place there toward its detour."""
    _, flat, retired = _phases(handover, shape)
    return [np.where(handover.layer == side, flat, 1 - retired) for side in (0, 1)]


def hidden_away(handover: Handover, points: Floats, carrier: Floats, shape: Floats, growth: float) -> Floats:
    """One frame's vertices, sunk into its blended carrier [C, 3] and with their patches shrunk."""
    under, _, retired = _phases(handover, shape)
    gone = np.abs(shape - handover.layer)
    # In a sweep, a layer is drawn until the last of it is spent, and so stays under until then.
    left = smoothstep(np.array([1 - shape.min(), shape.max()]) / (1 - SPENT))[handover.layer]
    under = left * (under * ~handover.paired + BURIAL * gone * handover.buried)
    inward = _inward(handover, carrier, DEPTH * handover.size * growth)
    points = points + under[:, None] * interpolated(inward, handover.faces, handover.on_carrier)
    return points + retired[:, None] * (points.take(handover.ends, 0) - points)


def _inward(handover: Handover, carrier: Floats, depth: float) -> Floats:
    """Against the normals, but not so far as to come out on the other side."""
    normals, depths = vertex_normals(carrier, handover.faces), np.full(len(carrier), depth)
    for opposite in handover.opposites:
        across, facing = (interpolated(values, handover.faces, opposite) for values in (carrier, normals))
        room = THICKNESS * np.einsum("nk,nk->n", carrier - across, normals)
        opposed = np.einsum("nk,nk->n", facing, normals) < 0
        depths[opposed] = np.minimum(depths, room.clip(depth / 20))[opposed]
    return -depths[:, None] * normals


def shown(shape: Floats) -> Mask:
    """[T, 2] whether each layer is to be drawn, from the shape weights [T, k] over the body."""
    return np.c_[shape.min(axis=1) < SPENT, shape.max(axis=1) > 1 - SPENT]
