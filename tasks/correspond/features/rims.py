"""Match two borders point for point: marker to marker, corner to corner, and evenly in between."""

import numpy as np

from tasks.geometry.curves import arc_positions
from tasks.geometry.mesh import lengths, unit
from tasks.geometry.on_rim import along_rim, rim_radius
from tasks.model.arrays import Floats

SAMPLES = 192
CORNER, CORNER_SPAN = np.radians(55), 1 / 32  # the least turn, within this share of the length on each side
CORNER_SHIFT = 0.11  # the most that a corner is moved along the rim to meet another
NEAR_RIM = 0.6  # of its radius: a marker so near decides how the rim is matched


def rim_knots(curves: list[Floats], posed: list[Floats], marked: list[Floats]) -> Floats:
    """The `knots` of a `RimPair`, whose vertices are at `curves`, and at `posed` after a rough fit.

    `marked` holds the points of all markers, in the space of each curve.
    """
    even = np.arange(SAMPLES) / SAMPLES
    dense = [along_rim(curve, even) for curve in curves]
    gaps = [
        lengths(points[:, None] - curve) / rim_radius(curve)
        for points, curve in zip(marked, dense, strict=True)
    ]
    near = np.maximum(*(own.min(axis=1) for own in gaps)) < NEAR_RIM
    knots = np.stack([own[near].argmin(axis=1) / SAMPLES for own in gaps], axis=1)
    if len(knots):
        shift = float(np.angle(np.exp(2j * np.pi * (knots[:, 1] - knots[:, 0])).sum()) / (2 * np.pi))
    else:
        one, other = (along_rim(curve, even, points) for curve, points in zip(curves, posed, strict=True))
        spectra = np.fft.rfft(one - one.mean(axis=0), axis=0).conj() * np.fft.rfft(other, axis=0)
        shift = float(np.fft.irfft(spectra.sum(axis=1)).argmax() / SAMPLES)
    knots = knots[np.argsort(np.abs(_wrapped(knots[:, 1] - knots[:, 0] - shift)), kind="stable")]
    corners = _corner_pairs(_corners(curves[0]), _corners(curves[1]), shift)
    free = np.abs(_wrapped(corners[:, None] - knots)).min(axis=(1, 2), initial=1) > CORNER_SHIFT
    knots = np.r_[knots, corners[free]]
    return _in_order(knots) if len(knots) else np.array([[0, shift]])


def _wrapped(places: Floats) -> Floats:
    return (places + 0.5) % 1 - 0.5


def _corners(curve: Floats) -> Floats:
    places = arc_positions(curve)
    before, after = (unit(along_rim(curve, places + step) - curve) for step in (-CORNER_SPAN, CORNER_SPAN))
    turns = np.arccos(-(before * after).sum(axis=1).clip(-1, 1))
    sharp = np.flatnonzero(turns > CORNER)
    rivals = np.abs(_wrapped(places[sharp, None] - places[sharp])) < 1.5 * CORNER_SPAN
    return places[sharp[turns[sharp] >= (rivals * turns[sharp]).max(axis=1, initial=0)]]


def _corner_pairs(own: Floats, other: Floats, shift: float) -> Floats:
    """Those that are each other's nearest."""
    gaps = np.abs(_wrapped(other - own[:, None] - shift))
    nearest = np.minimum(
        gaps.min(axis=0, initial=CORNER_SHIFT), gaps.min(axis=1, initial=CORNER_SHIFT)[:, None]
    )
    rows, columns = np.nonzero(gaps <= nearest)
    return np.c_[own[rows], other[columns]]


def _in_order(knots: Floats) -> Floats:
    """Without each knot that would cross or touch an earlier one."""
    kept = np.array([[0.0, 0.0], [1.0, 1.0]])
    for knot in (knots[1:] - knots[0]) % 1:
        after = int(np.searchsorted(kept[:, 0], knot[0]).clip(1))
        if (kept[after - 1] < knot).all() and (knot < kept[after]).all():
            kept = np.insert(kept, after, knot, axis=0)
    return knots[0] + kept[:-1]
