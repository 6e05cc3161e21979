"""Patent step 2-4: the compatible mesh, with every vertex located on both of the user's meshes."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from tasks.geometry.likeness import look_alike
from tasks.geometry.mesh import face_areas
from tasks.geometry.parallel import side_by_side
from tasks.model.anatomy import Anatomy
from tasks.model.correspondence import DigitPair
from tasks.model.errors import require
from tasks.model.markers import Landmarks
from tasks.model.sequence import MeshSequence
from tasks.model.surface import CoarseMap, SurfaceMap, SurfacePoints
from tasks.remesh.assemble import assemble
from tasks.remesh.carrier import Carrier
from tasks.remesh.fine_surface import FineSurface
from tasks.remesh.layer import fitted, lay, on_itself
from tasks.remesh.shells import paired_shells
from tasks.remesh.stack import Finished, finish, stack

SIDES = "source", "target"
LEAST_SPARE = 8000  # vertices that a layer may gain, however coarse the inputs
SHARES_TRIED = 1.0, 0.9, 0.5, 0.0  # of what a budget leaves for subdividing
LOW_POLY = 5e-4  # of the area: the size of the triangle at a typical point


def compatible_mesh(
    sequences: tuple[MeshSequence, ...],
    anatomies: tuple[Anatomy, ...],
    coarse: CoarseMap | None,
    landmarks: Landmarks | None,
    digits: tuple[DigitPair, ...],
    may_add: bool,
    tolerance: float,
    layers: int | None,
    budget: int | None = None,
) -> SurfaceMap:
    """Unless it `may_add` vertices, it has the source's. `tolerance` is in % of the target's diagonal."""
    mesh = partial(_mesh, sequences, anatomies, coarse, landmarks, digits, may_add, tolerance, layers)
    surface = mesh(math.inf)
    if budget is None or len(surface.faces) <= budget:
        return surface
    own = len(sequences[0].faces) + np.count_nonzero(np.unique(surface.target_parent) >= 0)
    wanted, left = len(surface.faces), budget - own
    # A vertex brings two triangles, and more on an open seam.
    for share in SHARES_TRIED if left >= 0 else ():
        surface = mesh(share * left / (2 + 2 * surface.layered))
        if len(surface.faces) <= budget:
            break
    require(
        len(surface.faces) <= budget,
        f"The result needs {own if left < 0 else len(surface.faces):,} triangles, and "
        f"parameterize.max_triangles is {budget:,}. Raise it.",
    )
    note = f"parameterize.max_triangles cut the result from {wanted:,} triangles to {len(surface.faces):,}."
    return replace(surface, notes=(*surface.notes, note))


def _mesh(
    sequences: tuple[MeshSequence, ...],
    anatomies: tuple[Anatomy, ...],
    coarse: CoarseMap | None,
    landmarks: Landmarks | None,
    digits: tuple[DigitPair, ...],
    may_add: bool,
    tolerance: float,
    layers: int | None,
    room: float,
) -> SurfaceMap:
    """Each layer has `room` for so many more vertices."""
    if coarse is None:
        twice = layers == 2 or (may_add and layers is None and not look_alike(*sequences))
        return _twice(sequences[0], anatomies[0]) if twice else _identity(sequences[0], anatomies[0])
    reason = _need_for_layers(sequences, anatomies) if may_add and layers is None else ""
    if reason or layers == 2:
        surface = _two_layers(sequences, anatomies, coarse, landmarks, digits, tolerance, room)
        notes = (f"The result holds both inputs as two layers, since {reason}.",) * bool(reason)
    else:
        source, target = side_by_side(
            FineSurface, sequences, anatomies, [tolerance] * 2, (False, True), [digits, ()]
        )
        carrier, spare = Carrier(coarse, source.proxy, target.proxy), _spare(source, target) * may_add
        mesh = fitted(carrier, source, target, landmarks, digits, int(min(spare, room)))
        surface, notes = assemble(mesh, source, target, may_add), ()
    notes += tuple(
        f"The {side} is in pieces, so it was rigged and mapped through a skin round them."
        for side, anatomy in zip(SIDES, anatomies, strict=True)
        if anatomy.proxy.wrapped
    )
    return replace(surface, notes=notes + surface.notes)


def _two_layers(
    sequences: tuple[MeshSequence, ...],
    anatomies: tuple[Anatomy, ...],
    coarse: CoarseMap,
    landmarks: Landmarks | None,
    digits: tuple[DigitPair, ...],
    tolerance: float,
    room: float,
) -> SurfaceMap:
    """Each input is laid over the other in the same way."""
    fingers = digits, tuple(DigitPair(pair.target, pair.source, pair.rotation.T) for pair in digits)
    guests = side_by_side(FineSurface, sequences, anatomies, [tolerance] * 2, [False] * 2, fingers)
    hosts = side_by_side(FineSurface, sequences, anatomies, [tolerance] * 2, [True] * 2, [()] * 2)[::-1]
    proxies = [anatomy.proxy for anatomy in anatomies]
    carriers = side_by_side(Carrier, (coarse, coarse.swapped()), proxies, proxies[::-1])
    pairs = paired_shells(carriers[0], *guests)
    shells, marked = (
        (pairs, [pair.swapped() for pair in pairs]),
        (landmarks, landmarks and landmarks.swapped()),
    )

    def layer(side: int) -> Finished:
        bodies = carriers[side], guests[side], hosts[side]
        spare = int(min(max(_spare(*bodies[1:]), LEAST_SPARE), room))
        return finish(lay(*bodies, marked[side], fingers[side], shells[side], spare), *bodies)

    one, other = side_by_side(layer, (0, 1))
    loose = [len(guest.loose_shells) - len(pairs) for guest in guests]
    note = (
        f"Loose shells and props: {len(pairs)} turn into a partner, {loose[0]} of the source's shrink away, "
        f"and {loose[1]} of the target's grow."
    )
    return replace(stack(one, other, carriers[0], anatomies), notes=(note,) * bool(pairs or any(loose)))


def _need_for_layers(sequences: tuple[MeshSequence, ...], anatomies: tuple[Anatomy, ...]) -> str:
    """Why the source's triangles alone cannot become the target. Empty if they can."""
    proxies = [anatomy.proxy for anatomy in anatomies]
    for side, sequence, proxy in zip(SIDES, sequences, proxies, strict=True):
        if proxy.wrapped:
            return f"the {side} is in pieces"
        if sequence.appearance and sequence.appearance.has_color:
            return f"the {side} has a look of its own"
    if all(proxy.loose.any() for proxy in proxies):
        return "both have loose shells"
    areas = face_areas(proxies[1].pose, sequences[1].faces)
    return "the target is low-poly" if areas[areas > LOW_POLY * areas.sum()].sum() > areas.sum() / 2 else ""


def _identity(mesh: MeshSequence, anatomy: Anatomy) -> SurfaceMap:
    corners, own = SurfacePoints.at_vertices(mesh.faces, mesh.vertices.shape[1]), np.arange(len(mesh.faces))
    note = "Both clips have the same mesh, so each vertex maps to itself."
    return SurfaceMap(
        anatomy.proxy.outward(mesh.faces), corners, corners, own, np.full(len(own), -1), (note,)
    )


def _twice(mesh: MeshSequence, anatomy: Anatomy) -> SurfaceMap:
    """One mesh in two looks. The map is the same, but each look needs a layer."""
    body, proxy = FineSurface(mesh, anatomy, 0.0, True, ()), anatomy.proxy
    corners = SurfacePoints.at_vertices(proxy.faces, len(anatomy.points))
    carrier = Carrier(CoarseMap(proxy.faces, corners, corners, (anatomy.points,) * 2), proxy, proxy)
    layer = finish(on_itself(carrier, body), carrier, body, body)
    note = "Both clips have the same mesh, so each vertex maps to itself. Each look is on a layer of its own."
    return replace(stack(layer, layer, carrier, (anatomy, anatomy)), notes=(note,))


def _spare(source: FineSurface, target: FineSurface) -> int:
    """So many vertices that one layer has at most twice those of both inputs, with all parts and seams."""
    has_seams = (source.proxy.welded != np.arange(len(source.points))).any()
    in_pieces = source.proxy.wrapped or target.proxy.wrapped
    spare = len(source.points) + len(target.points) + len(target.vertices) * 2 // 3
    return spare // (2 if has_seams or in_pieces else 1)
