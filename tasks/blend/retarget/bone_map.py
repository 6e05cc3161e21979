"""Which of the source's bones turn each of the target's. The surface map tells, whatever their names."""

import numpy as np
import scipy.sparse as sp

from tasks.blend.retarget.performance import limb_of_bones
from tasks.geometry.mesh import lengths, vertex_areas
from tasks.geometry.topology import weighted_rows
from tasks.model.armature import Armature
from tasks.model.arrays import Floats, Ints
from tasks.model.roles import Role
from tasks.model.surface import SurfacePoints

SHARPNESS = 3  # a bone follows the one that it mostly lies on, and two only where it spans both
RING = 24  # vertices round a joint


def carried(faces: Ints, where: SurfacePoints, count: int) -> sp.csr_matrix:
    """[m, n]: the target's vertices as mixes of the source's."""
    return weighted_rows(faces[where.face], where.bary, count)


def limb_places(source: Armature, target: Armature, limb: int, images: Floats) -> Floats:
    """For each joint of the target's limb and its tip, a fractional joint number of the source's.

    Elbows and wrists meet where both rigs have them. Otherwise the `images` of the target's vertices tell.
    """
    chains = source.chains[limb], target.chains[limb]
    one, other, arcs = source.line(limb), target.line(limb), (source.arcs(limb), target.arcs(limb))
    even = np.interp(arcs[1] / arcs[1][-1], arcs[0] / arcs[0][-1], np.arange(len(one)))
    if len(chains[0].knots) == len(chains[1].knots) > 0:
        wanted, own = (
            np.interp(np.r_[0, chain.knots, len(arc)], np.arange(len(arc)), arc)
            for arc, chain in zip(arcs, chains, strict=True)
        )
        rising = np.flatnonzero(np.diff(own, prepend=-1) > 0)
        along = np.interp(arcs[1], np.take(own, rising), np.take(wanted, rising))
        return np.interp(along, arcs[0], np.arange(len(one)))
    flesh = target.body[target.weights[target.body] @ (limb_of_bones(target) == limb) > 0.3]
    if len(flesh) == 0:
        return even
    rings = flesh[np.argsort(lengths(other[1:-1, None] - target.points[flesh]), axis=1)[:, :RING]]
    steps, arms = np.diff(one, axis=0), images[rings].mean(axis=1)[:, None] - one[:-1]
    shares = ((arms * steps).sum(axis=2) / (lengths(steps) ** 2 + 1e-30)).clip(0, 1)
    link = lengths(arms - shares[..., None] * steps).argmin(axis=1)
    places = np.r_[0, link + shares[np.arange(len(link)), link], len(steps)]
    # No bone may be left without a stretch of the source to follow.
    return 0.8 * np.maximum.accumulate(places) + 0.2 * even


def bone_shares(
    source: Armature,
    target: Armature,
    faces: Ints,
    mixes: sp.csr_matrix,
    places: dict[int, Floats],
    roles: tuple[Role, ...],
) -> Floats:
    """[target's bones, source's]. A limb follows its partner alone, and a neck or a spine either."""
    areas = np.zeros(len(target.points))
    areas[target.body] = vertex_areas(target.points, faces)[target.body]
    overlap = (target.weights.T @ sp.diags(areas) @ mixes @ source.weights).toarray()
    heads = [number for number, role in enumerate(roles) if role is Role.head or number not in places]
    one, other = (
        np.where(np.isin(limbs, heads), -1, limbs) for limbs in map(limb_of_bones, (source, target))
    )
    overlap *= other[:, None] == one
    shares = (overlap / (overlap.max(axis=1, keepdims=True) + 1e-300)) ** SHARPNESS
    for limb, own in places.items():
        _along_limb(shares, source, target, limb, own, roles[limb])
    shares[0, 0] += not shares[0].any()
    for bone, parent in enumerate(target.parents[1:], start=1):
        shares[bone] = shares[bone] if shares[bone].any() else shares[parent]
    return shares / shares.sum(axis=1, keepdims=True)


def _along_limb(
    shares: Floats, source: Armature, target: Armature, limb: int, places: Floats, role: Role
) -> None:
    """Down to the wrist, a bone follows those along the same stretch. Hands meet, and so do skulls."""
    one, other = source.chains[limb], target.chains[limb]
    known = len(one.knots) == len(other.knots) > 0
    if role is not Role.head:
        links = np.arange(len(one.bones))
        spans = np.minimum(places[1:, None], links + 1) - np.maximum(places[:-1, None], links)
        for bone, span in zip(other.bones[: target.wrist(limb) if known else None], spans, strict=False):
            shares[bone] = np.bincount(one.bones, span.clip(0) ** 2, shares.shape[1])
    if known and other.knots[-1] < len(other.bones):
        ends = [chain.bones[min(round(chain.knots[-1]), len(chain.bones) - 1)] for chain in (one, other)]
        shares[ends[1]] = np.arange(shares.shape[1]) == ends[0]
