"""Closed bodies of genus 0. Y is up, a body faces +Z and its left is +X.

All but `bar` take the options of `_grow`: frames, vertices, symmetric, seed.
"""

import numpy as np

from data.figure import Chain, Skin, bend, strokes_of
from data.gait import wave
from data.remesh import mesh_solid, symmetrized
from data.sculpt import sculpt, stroke
from tasks.model.sequence import MeshSequence
from tests.creatures.creature import Creature

PITCH, YAW, ROLL = np.eye(3)


def quadruped(
    *, legs=1.0, length=1.0, girth=1.0, neck=1.0, tail=1.0, head=True, tusks=False, antlers=False, **options
):
    """Trots. Proportions are factors from about 0.6 to 1.6; `tail=0` leaves the tail off.

    Tips: head, tail, and left_ and right_ foreleg, hindleg, tusk and antler.
    """
    y, z, r = 0.75 * legs + 0.2 * girth, 0.45 * length, 0.2 * girth
    x, front, back = 0.07 + 0.4 * r, ("trunk", 1), ("trunk", 0)
    chains = [_limb("trunk", None, (0, y, -z, r), (0, y - 0.03, 0, 1.15 * r), (0, y, z, 1.1 * r))]
    for name, parent, at, knee in [("foreleg", front, z, 0.05), ("hindleg", back, -z, -0.13)]:
        hip, foot = (x, y - 0.05, at, 0.12), [(x, 0.09, at, 0.052), (x, 0.045, at + 0.1, 0.055)]
        chains += _limb(name, parent, hip, (x, 0.4 * legs, at + knee, 0.062), *foot).pair()
    if tail:
        middle, end = (0, y + 0.08, -z - r - 0.25 * tail, 0.048), (0, y - 0.1, -z - r - 0.55 * tail, 0.042)
        chains.append(_limb("tail", back, (0, y + 0.05, -z - 0.6 * r, 0.07), middle, end))
    if head:
        up, out, skull = y + 0.45 * neck, z + 0.12 + 0.33 * neck, ("head", 1)
        muzzle = (0, up - 0.1, out + 0.3, 0.065)
        chains.append(_limb("head", front, (0, y + 0.05, z + 0.08, 0.14), (0, up, out, 0.115), muzzle))
        if tusks:
            bow = (0.2, up - 0.22, out + 0.2, 0.04), (0.26, up - 0.2, out + 0.5, 0.035)
            chains += _limb("tusk", skull, (0.06, up - 0.05, out + 0.05, 0.045), *bow).pair()
        if antlers:
            fork, top = (0.2, up + 0.28, out - 0.05, 0.038), (0.27, up + 0.55, out - 0.17, 0.035)
            tine = stroke(fork, (0.24, up + 0.4, out + 0.13, 0.035))
            chains += _limb("antler", skull, (0.05, up + 0.06, out, 0.042), fork, top, extra=[tine]).pair()

    reach = min(1, 0.8 * length / y)  # keeps the hind feet clear of the front ones

    def motion(phase):
        angles = {"head": np.outer([5, -4], PITCH) * wave(phase, 0.1, 2)}
        angles["tail"] = np.outer(14 * wave(phase, np.array([0, 0.15])), YAW)
        for side, lag in [("left", 0), ("right", 0.5)]:
            angles[f"{side}_foreleg"] = reach * _stride(phase - lag, knee=20)
            angles[f"{side}_hindleg"] = reach * _stride(phase - lag - 0.5, knee=-15)
        return angles

    return _grow(chains, motion, **options)


def person(*, legs=1.0, arms=1.0, girth=1.0, **options):
    """Walks. Tips: head, and left_ and right_ arm and leg."""
    y, r, chest = 0.92 * legs, 0.115 * girth, ("trunk", 1)
    spine = (0, y + 0.03, 0, r, r + 0.05), (0, y + 0.22, 0, 0.9 * r, r + 0.02), (0, y + 0.44, 0, r, r + 0.07)
    skull = stroke((0, y + 0.74, 0.02, 0.095, 0.12, 0.11))
    nose = stroke((0, y + 0.72, 0.125, 0.03))
    neck = (0, y + 0.5, 0, 0.06), (0, y + 0.64, 0, 0.05), (0, y + 0.8, 0.02, 0.06)
    elbow = (r + 0.08 + 0.2 * arms, y + 0.48 - 0.22 * arms, -0.03, 0.048)
    hand = (r + 0.08 + 0.42 * arms, y + 0.48 - 0.5 * arms, 0.07, 0.04)
    leg = (
        (0.09, y, 0, 0.09),
        (0.14, 0.53 * y, 0.03, 0.06),
        (0.17, 0.08, -0.02, 0.047),
        (0.19, 0.035, 0.15, 0.042),
    )
    chains = [
        _limb("trunk", None, *spine),
        _limb("head", chest, *neck, extra=[skull, nose]),
        *_limb("arm", chest, (r + 0.06, y + 0.48, 0, 0.062), elbow, hand).pair(),
        *_limb("leg", ("trunk", 0), *leg).pair(),
    ]

    def motion(phase):
        angles = {}
        for side, lag in [("left", 0), ("right", 0.5)]:
            swing = wave(phase, lag)
            angles[f"{side}_leg"] = _stride(phase - lag, knee=22)
            angles[f"{side}_arm"] = np.outer([-22 * swing, -15 - 12 * swing], PITCH)
        return angles

    return _grow(chains, motion, **options)


def bird(*, wings=1.0, neck=1.0, legs=1.0, **options):
    """Flaps. Tips: head, tail, and left_ and right_ wing and leg."""
    y, front, back = 0.15 + 0.4 * legs, ("trunk", 1), ("trunk", 0)
    up = y + 0.42 * neck
    throat = (0, y + 0.06, 0.2, 0.09), (0, y + 0.25 * neck, 0.34, 0.052), (0, up, 0.4, 0.075)
    wrist, tip = (0.12 + 0.4 * wings, y + 0.15, 0.1), (0.12 + 0.8 * wings, y + 0.13, -0.06)
    wing = (0.12, y + 0.07, 0.05, 0.06, 0.05, 0.15), (*wrist, 0.06, 0.036, 0.15), (*tip, 0.05, 0.032, 0.05)
    leg = (0.08, y - 0.08, -0.03, 0.06), (0.11, 0.45 * y, -0.09, 0.035), (0.12, 0.04, -0.03, 0.034)
    chains = [
        _limb("trunk", None, (0, y - 0.02, -0.2, 0.11), (0, y, 0, 0.17), (0, y + 0.03, 0.16, 0.14)),
        _limb("head", front, *throat, (0, up - 0.03, 0.6, 0.03)),
        _limb("tail", back, (0, y, -0.26, 0.06), (0, y, -0.62, 0.11, 0.032, 0.07)),
        *_limb("wing", front, *wing).pair(),
        *_limb("leg", back, *leg, (0.13, 0.025, 0.09, 0.034)).pair(),
    ]

    def motion(phase):
        flap = np.outer([28, 20] * wave(phase, np.array([0.25, 0.4])), ROLL)
        return {"left_wing": flap, "right_wing": -flap, "tail": np.outer(8 * wave(phase, 0), PITCH)}

    return _grow(chains, motion, **options)


def tube(*, length=2.0, radius=0.12, **options):
    """A limbless body that slithers, and is thicker at the front. Tips: head, tail."""
    along = np.linspace(0, 1, 5)
    halves = {"head": (1, 1.15), "tail": (-1, 0.5)}
    chains = [
        _limb(
            name,
            None,
            *[(0, 1.3 * radius, way * t * length / 2, radius * (1 + t * (end - 1))) for t in along],
        )
        for name, (way, end) in halves.items()
    ]

    def motion(phase):
        return {
            name: np.outer(way * wave(phase, -way * along[:-1] / 2) * [10, 20, 20, 20], YAW)
            for name, (way, _) in halves.items()
        }

    return _grow(chains, motion, **options)


def fish(*, depth=1.0, fins=1.0, **options):
    """Swims. Tips: head, tail."""
    body = (0, 1, 0, 0.13, 0.25 * depth, 0.2)
    back, fluke = (0, 1, -0.7, 0.04, 0.06, 0.06), (0, 1, -0.75, 0.03)
    lobes = [stroke(fluke, (0, 1 + way * 0.25 * fins, -0.98, 0.03)) for way in (1, -1)]
    dorsal = stroke(
        (0, 1 + 0.2 * depth, 0, 0.03, 0.05, 0.1), (0, 1 + 0.25 * depth + 0.15 * fins, -0.15, 0.03)
    )
    paddle = stroke((0.08, 0.9, 0.2, 0.035), (0.12 + 0.14 * fins, 0.9 - 0.14 * fins, 0.1, 0.03))
    chains = [
        _limb("head", None, body, (0, 1, 0.55, 0.06, 0.09, 0.08), extra=[dorsal, paddle, paddle.mirrored()]),
        _limb("tail", None, body, (0, 1, -0.35, 0.09, 0.16 * depth, 0.1), back, extra=lobes),
    ]
    return _grow(
        chains, lambda phase: {"tail": np.outer(18 * wave(phase, np.array([0, 0.15])), YAW)}, **options
    )


def blob(*, lumps=5, seed=0, **options):
    """A lumpy ball that sways. It has no tips, and `seed` also places the lumps."""
    directions = np.random.default_rng(seed).normal(size=(lumps, 3))
    centres = 0.27 * directions / np.linalg.norm(directions, axis=1, keepdims=True) + [0, 0.62, 0]
    bumps = [stroke((*centre, 0.3), blend=0.15) for centre in centres]
    if options.get("symmetric"):
        bumps += [bump.mirrored() for bump in bumps]
    joints = [(0, 0.2, 0), (0, 0.62, 0, 0.5), (0, 1, 0)]
    chains = [Chain("trunk", None, joints, [stroke((0, 0.62, 0, 0.42)), *bumps])]
    return _grow(
        chains, lambda phase: {"trunk": np.outer([5, 18], PITCH) * wave(phase, 0.25)}, seed=seed, **options
    )


def bar(degrees=0.0, *, elbow=False, length=2.0, radius=0.1, rings=81, sides=20):
    """A round bar along X with domed ends, bent toward +Y about its middle. Tips: start, end.

    `length` runs from tip to tip along the axis, and bending keeps it. The bend is one even arc, or
    with `elbow` a turn within four radii of length. A list of angles gives one frame each.
    Vertices are numbered ring by ring, so that `[1:-1].reshape(rings, sides, 3).mean(1)` is the axis.
    """
    straight, cap = length / 2 - radius, np.pi / 2 * radius
    profile = np.linspace(-straight - cap, straight + cap, rings + 2)
    dome = (profile - profile.clip(-straight, straight)) / radius
    along = np.r_[
        -length / 2,
        (profile.clip(-straight, straight) + radius * np.sin(dome))[1:-1].repeat(sides),
        length / 2,
    ]
    around = np.exp(2j * np.pi * np.arange(sides) / sides)
    section = np.r_[0, np.outer(radius * np.cos(dome[1:-1]), around).ravel(), 0]

    half = 2 * radius if elbow else length / 2
    curved = along.clip(-half, half)
    heading = np.radians(np.atleast_1d(degrees))[:, None] * curved / (2 * half)
    arc = curved * np.sinc(heading / (2 * np.pi)) * np.exp(0.5j * heading)
    plane = arc + (along - curved + 1j * section.real) * np.exp(1j * heading)
    vertices = np.stack([plane.real, plane.imag, np.broadcast_to(section.imag, plane.shape)], -1)

    end = rings * sides + 1
    grid = np.vstack([np.zeros(sides, int), np.arange(1, end).reshape(rings, sides), np.full(sides, end)])
    faces = tube_faces(grid)
    faces = faces[(faces != faces[:, [1, 2, 0]]).all(1)]
    return Creature(MeshSequence(vertices.astype(np.float32), faces), {"start": 0, "end": end})


def tube_faces(grid):
    """Triangles between consecutive rings of vertex numbers [rings, sides]."""
    turned = np.roll(grid, -1, 1)
    return np.stack([grid[:-1], turned[:-1], turned[1:], grid[:-1], turned[1:], grid[1:]], -1).reshape(-1, 3)


def _limb(name, parent, *stations, extra=()):
    """A chain with a joint at every station of its stroke."""
    joints = [(*station[:3], 2 * station[3]) for station in stations]
    return Chain(name, parent, joints, [stroke(*stations, blend=0.05), *extra])


def _stride(phase, knee):
    return np.outer([20 * wave(phase, 0) - knee / 2, knee * (1 + wave(phase, 0.2)), 0], PITCH)


def _grow(chains, motion, *, frames=1, vertices=2000, symmetric=False, seed=0):
    """One frame is the rest pose; more are one cycle of a loop, whose feet are not planted.

    `vertices` is met roughly. `seed` changes the connectivity. With `symmetric`, the rest pose and the
    connectivity are exact mirror images in X, and `twin` is set.
    """
    solid = sculpt(strokes_of(chains), cell=0.026)
    rest, faces = mesh_solid(solid, vertices, contrast=2.5, polish=4, seed=seed)
    twin = None
    if symmetric:
        rest, faces, twin = symmetrized(solid, rest, faces)
    tips = {}
    for chain in chains:
        if chain.name != "trunk":
            last = chain.points[-1] - chain.points[-2]
            beyond = chain.points[-1] + last / np.linalg.norm(last) * chain.joints[-1][3] / 2
            off_seam = (rest[:, 0] != 0) & (symmetric and beyond[0] == 0)
            tips[chain.name] = int(np.argmin(np.linalg.norm(rest - beyond, axis=1) + off_seam))
    clip = [rest]
    if frames > 1:
        skin = Skin(chains, rest, faces, softness=5)
        clip = [skin.posed(bend(chains, motion(frame / frames))) for frame in range(frames)]
    return Creature(MeshSequence(np.array(clip, np.float32), faces), tips, twin=twin)
