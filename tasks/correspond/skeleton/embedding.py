"""Matching sections on both characters, and the one skeleton that joins them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tasks.correspond.skeleton.local_frames import carry_splits, rotation_minimizing_frames, split_by_frame
from tasks.correspond.skeleton.sections import Cutter
from tasks.correspond.spines import Torso
from tasks.geometry.curves import arc_positions
from tasks.geometry.laplacian import ScreenedSolver, cotangent_weights, laplacian
from tasks.geometry.mesh import unit, vertex_areas
from tasks.geometry.rotations import best_rotation, perpendicular, rotation_about, swing
from tasks.geometry.spline import Spline
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Ints
from tasks.model.correspondence import LimbCorrespondence, Registration
from tasks.model.errors import GeometryError
from tasks.model.markers import PointPairs
from tasks.model.rig import Sections, Skeleton, SkeletonEmbedding

CARRY_SMOOTHING = 0.012  # the distance over which a field is smoothed on its way to the target
LANDMARK_REACH = 0.04  # about the length of an ear


class Chain(NamedTuple):
    """Sections that are level curves of one field, which rises away from the root."""

    name: str
    limbs: list[int]
    field: Floats  # [P] on the source
    levels: list[float]


def embed_skeleton(
    source: Anatomy,
    target: Anatomy,
    correspondence: LimbCorrespondence,
    registration: Registration,
    marked: PointPairs,
) -> tuple[SkeletonEmbedding, SkeletonEmbedding, tuple[str, ...]]:
    """Both embeddings, and notes. The anatomies hold the paired limbs, in its order."""
    skeleton, sections, notes = _cut(source, target, correspondence, registration, marked)
    at_rest, other_rest = (
        side.poses[side.sample_of(rest)]
        for side, rest in zip((source, target), correspondence.rest, strict=True)
    )
    resting, curves, registered, others = (
        [values[cut.span(bone)] for bone in range(skeleton.bones)]
        for cut, values in (
            (sections[0], sections[0].interpolate(at_rest)),
            (sections[0], sections[0].interpolate(registration.source)),
            (sections[0], sections[0].interpolate(registration.fitted)),
            (sections[1], sections[1].interpolate(registration.target)),
        )
    )
    side = perpendicular(source.up)
    frames = rotation_minimizing_frames(skeleton, resting, np.c_[side, np.cross(source.up, side), source.up])
    splits = np.zeros((2, skeleton.bones, 4))
    for bone in range(1, skeleton.bones):
        turns, split = np.divmod(split_by_frame(resting[bone], frames[bone]), 1)
        splits[0, bone] = turns + np.interp(
            split, *(np.r_[arc_positions(c[bone]), 1] for c in (resting, curves))
        )
        splits[1, bone] = carry_splits(curves[bone], registered[bone], splits[0, bone], others[bone])

    areas, images = (
        vertex_areas(at_rest, source.proxy.faces),
        registration.forward.interpolate(target.proxy.faces, other_rest),
    )
    turns = np.array(
        [
            best_rotation(at_rest, images, areas * (sections[0].labels == bone) + 1e-15)
            for bone in range(skeleton.bones)
        ]
    )
    turns = np.r_[turns, turns[skeleton.parents[skeleton.bones :]]]
    in_torso = skeleton.limb[sections[0].labels] < 0
    heading = _heading(best_rotation(images, at_rest, areas * (in_torso + 0.1)), source.up, target.up)
    if source.is_compact or target.is_compact:
        heading = source.axes @ target.axes.T
    if source.is_compact and target.is_compact:  # they have no joints to turn
        turns[:] = heading.T
    return (
        SkeletonEmbedding(
            skeleton,
            correspondence.rest[0],
            sections[0],
            splits[0],
            source.limbs.tips,
            frames,
            source.up,
            np.eye(3),
        ),
        SkeletonEmbedding(
            skeleton,
            correspondence.rest[1],
            sections[1],
            splits[1],
            target.limbs.tips,
            turns @ frames,
            target.up,
            heading,
        ),
        notes,
    )


def _chains(source: Anatomy, correspondence: LimbCorrespondence) -> Iterator[Chain]:
    depth = source.limbs.depth
    torso = Torso(
        source.points, source.proxy.faces, depth, np.array([limb.base[0] for limb in correspondence.limbs])
    )
    for number, spine in enumerate(sorted(correspondence.spines, key=lambda spine: -len(spine.limbs))):
        group = list(spine.limbs)
        yield Chain(
            f"spine{number + 1 if number else ''}", group, torso.field(group).values, list(spine.joints)
        )
    for number, limb in enumerate(correspondence.limbs):
        yield Chain(limb.name, [number], -depth[number], [-joint[0] for joint in limb.joints])


def _cut(
    source: Anatomy,
    target: Anatomy,
    correspondence: LimbCorrespondence,
    registration: Registration,
    marked: PointPairs,
) -> tuple[Skeleton, list[Sections], tuple[str, ...]]:
    """The target's fields are the source's, carried over by the registration, so that sections match."""
    chains = list(_chains(source, correspondence))
    fields = np.array([chain.field for chain in chains]).T
    carried = registration.backward.interpolate(source.proxy.faces, fields)
    fields = _smoothed(fields, registration.source, source.proxy.faces, 1.0)
    carried = _smoothed(carried, registration.target, target.proxy.faces, registration.trust)
    if marked.size:  # no section may pass between a landmark and its partner
        (one, other), faces = marked, target.proxy.faces
        misses = one.interpolate(source.proxy.faces, fields) - other.interpolate(faces, carried)
        carried += Spline(registration.target, faces, other, LANDMARK_REACH).through(misses)

    cutters = [Cutter(side.points, side.proxy.faces, side.limbs.tips) for side in (source, target)]
    names, parents, limbs, notes = ["root"], [-1], [-1], []
    for chain, own, other in zip(chains, fields.T, carried.T, strict=True):
        for number, level in enumerate(chain.levels, start=1):
            heights = own - level, other - level
            regions = [
                cutter.region(height, chain.limbs) for cutter, height in zip(cutters, heights, strict=True)
            ]
            if regions[0] is None or regions[1] is None:
                notes.append(
                    f"Joint {chain.name}-{number} is left out: no closed section fits there on both meshes."
                )
                continue
            names.append(f"{chain.name}-{number}")
            parents.append(int(cutters[0].labels[source.limbs.tips[chain.limbs[0]]]))
            limbs.append(chain.limbs[0] if len(chain.limbs) == 1 else -1)
            cutters[0].add(regions[0], heights[0])
            cutters[1].add(regions[1], heights[1])
    if len(names) == 1:
        raise GeometryError("No cross-section fits both meshes. Check that each is one solid character.")
    tips = [chain for chain in chains if len(chain.limbs) == 1]
    skeleton = Skeleton(
        (*names, *(f"{chain.name}-tip" for chain in tips)),
        np.r_[parents, cutters[0].labels[source.limbs.tips]],
        np.r_[limbs, np.arange(len(tips))],
        len(names),
        tuple(limb.name for limb in correspondence.limbs),
        tuple(limb.role for limb in correspondence.limbs),
    )
    return skeleton, [cutter.sections() for cutter in cutters], tuple(notes)


def _smoothed(fields: Floats, points: Floats, faces: Ints, trust: Floats | float) -> Floats:
    """Where there is no trust, as on a tusk, the fields level off, so that no section crosses it."""
    pull = vertex_areas(points, faces) * (trust + 1e-5)
    solver = ScreenedSolver(laplacian(cotangent_weights(points, faces)))
    return solver.solve(pull[:, None] * fields, pull, CARRY_SMOOTHING**2)


def _heading(rotation: Floats, up: Floats, other_up: Floats) -> Floats:
    """The rotation nearest to this one that takes `other_up` to `up`."""
    upright = swing(other_up, up)
    rest = rotation @ upright.T
    sine = unit(up) @ (rest - rest.T)[[2, 0, 1], [1, 2, 0]]
    return rotation_about(up, np.arctan2(sine, np.trace(rest) - up @ rest @ up)) @ upright
