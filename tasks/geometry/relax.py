"""Slide a mesh's vertices over a surface until it is evenly stretched and nowhere folded.

Each triangle costs its Dirichlet energy times g(δ), where δ is its signed area ratio: g = 1 + 1/δ makes the
map harmonic in both directions, and δ + 1/δ² keeps areas alike (Schreiner et al. 2004). δ is softened as by
Garanzha et al. 2021, so that a folded triangle has a finite cost and finds its way back.
"""

import numpy as np

from tasks.geometry.kernel import kernel, plain
from tasks.geometry.mesh import sum_by
from tasks.geometry.nearest import Surface, walk_to
from tasks.geometry.parallel import in_ranges, side_by_side
from tasks.geometry.substrate import Substrate, shortcut
from tasks.geometry.topology import faces_around
from tasks.geometry.vector import Vector, along, area_vector, cross, dot, minus, mixed, normalized, put, row
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.surface import SurfacePoints

AREA_WEIGHT = 0.05
SOFTNESS = 0.1
SLIVER_PADDING = 0.01
SETTLED = 0.01  # a move below this share of an edge wakes no neighbour
OVERSHOOT, STEPS = 1.5, 3  # each step is shorter than the last
UNFOLDING = 0.8  # a step that leaves less than this share of a fold may cut a corner
LEAST_SLAB, MOST_SLABS = 1000, 8


def relax(
    shape: Floats,
    faces: Ints,
    substrate: Substrate,
    where: SurfacePoints,
    sweeps: int,
    pull: Floats,
    anchors: Floats | None = None,
    awake: Mask | None = None,
) -> SurfacePoints:
    """Better places on the ground for the vertices of a mesh, whose undistorted form is `shape`.

    Each vertex is drawn by `pull` to its anchor, or to where it starts; infinity holds it still.
    Vertices that are not `awake` wait for a neighbour to move.
    """
    points, where = substrate.surface.at(where), SurfacePoints(where.face.copy(), where.bary.copy())
    awake = np.ones(len(points), bool) if awake is None else awake.copy()
    rest, areas = np.empty((len(faces), 4)), np.empty((len(faces), 2))
    in_ranges(_measure, len(faces), plain(shape, float), points, faces, rest, areas)
    # The softness follows the local scale, so that a squeezed triangle is not taken for a fold.
    covered, own = sum_by(faces, areas, len(points)).T
    softness = SOFTNESS * (covered / (own + 1e-300)).clip(1e-6, 1)
    mesh = faces, *faces_around(faces, len(points)), rest, softness
    state = (
        points,
        substrate.facing(where),
        where.face,
        where.bary,
        pull,
        points.copy() if anchors is None else anchors,
        awake,
    )
    *slabs, seams = _slabs(points, faces, awake)
    for _ in range(sweeps):
        side_by_side(lambda vertices: _sweep(vertices, *substrate, *mesh, *state), slabs)
        _sweep(seams, *substrate, *mesh, *state)
    return where


def _slabs(points: Floats, faces: Ints, awake: Mask) -> list[Ints]:
    """Sets of vertices that have no neighbour in another, and last the seams between them.

    They depend on the mesh alone, so the result is the same for any number of threads.
    """
    sample = points[:: len(points) // 1000 + 1]
    along = np.ascontiguousarray(points[:, np.ptp(sample, axis=0).argmax()])
    busy = along[awake]
    count = min(2 * (len(busy) // (2 * LEAST_SLAB)), MOST_SLABS)
    if count == 0:
        return [np.arange(len(points))]
    slab = np.searchsorted(
        np.quantile(busy[:: len(busy) // 2000 + 1], np.arange(1, count) / count), along
    ).astype(np.int8)
    a, b, c = slab[faces].T
    slab[faces[(a != b) | (b != c)]] = count
    return [np.flatnonzero(slab == number) for number in range(count + 1)]


@kernel
def _measure(
    first: int, last: int, shape: Floats, points: Floats, faces: Ints, rest: Floats, areas: Floats
) -> None:
    """Each undistorted triangle's cotangent weights and area; and its area on the ground beside that."""
    for f in range(first, last):
        for k in range(3):
            side = minus(row(shape, faces[f, (k + 1) % 3]), row(shape, faces[f, k]))
            rest[f, k] = dot(side, side)
        padding = SLIVER_PADDING * (rest[f, 0] + rest[f, 1] + rest[f, 2]) + 1e-20
        a, b, c = rest[f, 0] + padding, rest[f, 1] + padding, rest[f, 2] + padding
        area = ((a + b + c) ** 2 - 2 * (a * a + b * b + c * c)) ** 0.5 / 4
        put(rest, f, along((0.0, 0.0, 0.0), 1 / (8 * area), (b + c - a, a + c - b, a + b - c)))
        normal = area_vector(points, faces[f, 0], faces[f, 1], faces[f, 2])
        rest[f, 3], areas[f, 0], areas[f, 1] = area, dot(normal, normal) ** 0.5 / 2, area


@kernel
def _fan(
    fan: Floats, size: int, x: Vector, u: Vector, v: Vector
) -> tuple[float, float, float, float, float, float]:
    """The energy of the triangles round x, with its gradient and a positive Hessian in the plane (u, v)."""
    energy = gu = gv = huu = huv = hvv = 0.0
    for i in range(size):
        f = fan[i]
        a, b, lever = minus(x, (f[0], f[1], f[2])), minus(x, (f[3], f[4], f[5])), (f[6], f[7], f[8])
        dirichlet, ratio = f[9] * dot(a, a) + f[10] * dot(b, b) + f[11], dot(a, lever)
        root = (ratio * ratio + f[15] ** 2) ** 0.5
        soft = 0.5 * (ratio + root) if ratio > 0 else 0.5 * f[15] ** 2 / (root - ratio)
        inverse, rate = 1 / soft, soft / root
        g = 1 + inverse + AREA_WEIGHT * (soft + inverse * inverse)
        slope = dirichlet * rate * (AREA_WEIGHT - inverse * inverse * (1 + 2 * AREA_WEIGHT * inverse))
        bend = dirichlet * rate * rate * inverse**3 * (2 + 6 * AREA_WEIGHT * inverse)
        lu, lv, spring = dot(lever, u), dot(lever, v), 2 * g * (f[9] + f[10])
        energy += dirichlet * g
        gu += 2 * g * (f[9] * dot(a, u) + f[10] * dot(b, u)) + slope * lu
        gv += 2 * g * (f[9] * dot(a, v) + f[10] * dot(b, v)) + slope * lv
        huu, huv, hvv = huu + spring + bend * lu * lu, huv + bend * lu * lv, hvv + spring + bend * lv * lv
    return energy, gu, gv, huu, huv, hvv


@kernel
def _worst_shortcut(fan: Floats, size: int, x: Vector, normal: Vector, tolerance: float) -> float:
    """Only unfolding may worsen this, or the mesh would slip off ears and out of creases to save energy."""
    worst = 0.0
    for i in range(size):
        edge, other = minus(x, (fan[i, 0], fan[i, 1], fan[i, 2])), (fan[i, 12], fan[i, 13], fan[i, 14])
        worst = max(worst, shortcut(edge, normal, other, tolerance))
    return worst


@kernel
def _folded(fan: Floats, size: int, x: Vector) -> float:
    """The area of the triangles round x that have turned over."""
    area = 0.0
    for i in range(size):
        f = fan[i]
        area += f[16] * max(-dot(minus(x, (f[0], f[1], f[2])), (f[6], f[7], f[8])), 0.0)
    return area


@kernel
def _middle(fan: Floats, size: int) -> Vector:
    middle = (0.0, 0.0, 0.0)
    for i in range(size):
        middle = along(middle, 1 / size, row(fan, i))
    return middle


@kernel
def _sweep(
    vertices: Ints,
    target: Surface,
    normals: Floats,
    tolerance: float,
    faces: Ints,
    starts: Ints,
    around: Ints,
    rest: Floats,
    softness: Floats,
    points: Floats,
    facing: Floats,
    under: Ints,
    bary: Floats,
    pull: Floats,
    anchors: Floats,
    awake: Mask,
) -> None:
    # A row for each triangle round a vertex: its other corners (0-5), its area's gradient (6-8), its
    # Dirichlet terms (9-11), the next corner's normal (12-14), its softness and its undistorted area.
    fan = np.empty((16, 17))
    for vertex in vertices:
        size = starts[vertex + 1] - starts[vertex]
        if not awake[vertex] or size == 0 or pull[vertex] == np.inf:
            continue
        awake[vertex] = False
        if size > len(fan):
            fan = np.empty((size, 17))
        x, normal, span = row(points, vertex), normalized(row(facing, vertex)), 0.0
        for i in range(size):
            face, k = divmod(around[starts[vertex] + i], 3)
            one, other = faces[face, (k + 1) % 3], faces[face, (k + 2) % 3]
            a, b, f = row(points, one), row(points, other), fan[i]
            up = normalized(along(along(row(facing, vertex), 1.0, row(facing, one)), 1.0, row(facing, other)))
            base = minus(b, a)
            f[0], f[1], f[2] = a
            f[3], f[4], f[5] = b
            f[6], f[7], f[8] = along((0.0, 0.0, 0.0), 0.5 / rest[face, 3], cross(up, base))
            f[9], f[10], f[11] = (
                rest[face, k],
                rest[face, (k + 2) % 3],
                rest[face, (k + 1) % 3] * dot(base, base),
            )
            f[12], f[13], f[14] = row(facing, one)
            arm, f[16] = minus(a, x), rest[face, 3]
            f[15] = (softness[vertex] + softness[one] + softness[other]) / 3
            f[11] += f[16] * f[15]  # or collapsing to a point would cost nothing
            span += dot(arm, arm) / size
        u = normalized(cross(normal, (1.0, 0.0, 0.0) if abs(normal[0]) < 0.6 else (0.0, 1.0, 0.0)))
        v, w, slack = cross(normal, u), pull[vertex], minus(x, row(anchors, vertex))
        energy, gu, gv, huu, huv, hvv = _fan(fan, size, x, u, v)
        energy += w * dot(slack, slack)
        gu, gv, huu, hvv = (
            gu + 2 * w * dot(slack, u),
            gv + 2 * w * dot(slack, v),
            huu + 2 * w,
            hvv + 2 * w,
        )
        determinant = huu * hvv - huv * huv
        du, dv = (huv * gv - hvv * gu) / determinant, (huv * gu - huu * gv) / determinant
        moved = du * du + dv * dv
        if not moved > 0.1 * SETTLED**2 * span:
            continue
        step = min(OVERSHOOT, 0.6 * (span / moved) ** 0.5)
        allowed = max(1.0, _worst_shortcut(fan, size, x, normal, tolerance))
        folded = _folded(fan, size, x)
        # A stray vertex may be stuck behind a ridge, so it also tries to start afresh from each neighbour.
        for attempt in range(STEPS + (size if folded > 0 or allowed > 1 else 0)):
            trial, start = along(along(x, step * du, u), step * dv, v), under[vertex]
            if attempt >= STEPS:
                face, k = divmod(around[starts[vertex] + attempt - STEPS], 3)
                one, middle = faces[face, (k + 1) % 3], _middle(fan, size)
                trial, start = along(middle, 0.3, minus(row(points, one), middle)), under[one]
            face, mix = walk_to(target, start, trial, normal, 0.0)
            trial = mixed(target.points, target.faces, face, mix)
            slack = minus(trial, row(anchors, vertex))
            turned = normalized(mixed(normals, target.faces, face, mix))
            hugging = _worst_shortcut(fan, size, trial, turned, tolerance) <= allowed
            sound = hugging or (attempt < STEPS and _folded(fan, size, trial) < UNFOLDING * folded)
            if sound and _fan(fan, size, trial, u, v)[0] + w * dot(slack, slack) < energy:
                under[vertex] = face
                put(points, vertex, trial)
                put(bary, vertex, mix)
                put(facing, vertex, turned)
                if dot(minus(trial, x), minus(trial, x)) > SETTLED**2 * span:
                    for corner in around[starts[vertex] : starts[vertex + 1]]:
                        for k in range(3):
                            awake[faces[corner // 3, k]] = True
                break
            step *= 0.4
