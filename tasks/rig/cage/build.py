"""Patent step 1-1: a cage that hangs on the skeleton, refined where it rebuilds the clip badly."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from tasks.geometry.curves import arc_positions
from tasks.geometry.decimate import decimate
from tasks.geometry.frames import sampled_frames
from tasks.geometry.geodesic import edge_graph
from tasks.geometry.mesh import diagonal, lengths, vertex_areas
from tasks.geometry.topology import highest_in_each, weighted_rows
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Ints
from tasks.model.rig import CageFit, Pose, Rig, SkeletonEmbedding
from tasks.model.rig_settings import RigSettings
from tasks.model.sequence import MeshSequence
from tasks.rig.cage.carry import Rest, fit_cage
from tasks.rig.cage.coordinates import bind, influence, prior_from
from tasks.rig.cage.enclose import Cage, enclose
from tasks.rig.cage.shell import make_shell
from tasks.rig.cage.skin import bone_weights, joint_weights, skin_weights
from tasks.rig.cage.territories import Territories

TRIAL_FRAMES = 8


class Trial(NamedTuple):
    """How well a cage rebuilds some frames, in % of the diagonal."""

    fit: CageFit
    error: float  # the worst frame's RMS
    misses: Floats  # [P] mean squares over the frames


def build_rig(
    sequence: MeshSequence, anatomy: Anatomy, embedding: SkeletonEmbedding, settings: RigSettings
) -> Rig:
    proxy, size = anatomy.proxy, anatomy.proxy.size
    vertices = sequence.vertices[embedding.frame].astype(float) / size
    points, faces = proxy.carrier @ vertices, proxy.faces
    areas, graph = vertex_areas(points, faces), edge_graph(points, faces)
    shell = make_shell(proxy, graph, vertices, sequence.faces)
    skin, joints = skin_weights(embedding, points, faces, areas), joint_weights(embedding, points, areas)
    rest = Rest.of(proxy.carrier, size * points, areas, joints, bone_weights(embedding, skin, areas))
    trials = size * anatomy.poses[sampled_frames(len(anatomy.poses), TRIAL_FRAMES)]
    limbs = Territories.of(embedding, skin)

    def tried(cage: Cage, cage_skin: sp.csr_matrix, coordinates: sp.csr_matrix) -> Trial:
        fit = rest.fit(size * cage.points, cage.seats, cage_skin, coordinates)
        rebuilt = np.array([coordinates @ fit_cage(fit, pose)[1] for pose in trials])
        misses = (100 * lengths(rebuilt - trials) / diagonal(rest.points)) ** 2
        return Trial(fit, float(np.sqrt((misses @ areas).max() / areas.sum())), misses.mean(axis=0))

    importance = np.ones(len(points))
    importance[_seats_at_joints(embedding, points)] = np.inf
    count, errors = int(np.isinf(importance).sum()) + settings.cage_vertices, []
    for refinements_left in range(settings.cage_refinements, -1, -1):
        coarse = decimate(shell.points, faces, count, importance)
        cage = Cage(shell.points[coarse.kept], coarse.faces, coarse.kept)
        if not refinements_left:
            break
        cage_skin, weights = limbs.settle(cage.seats, influence(graph, cage))
        trial = tried(cage, cage_skin, bind(prior_from(weights), cage.points, points))
        added = _worst_in_each_cell(trial.misses, areas, coarse.owner, cage.seats, settings.cage_tolerance)
        if len(added) == 0:
            break
        errors.append(trial.error)
        importance[np.r_[cage.seats, added]], count = np.inf, len(cage.seats) + len(added)

    cage, outside = enclose(cage, coarse.owner, shell)
    spread = weighted_rows(faces[proxy.anchors.face], proxy.anchors.bary, len(points))
    cage_skin, weights = limbs.settle(cage.seats, influence(graph, cage))
    coordinates = bind(spread @ prior_from(weights), cage.points, vertices)
    trial = tried(cage, cage_skin, proxy.carrier @ coordinates)
    unturned = np.tile(np.eye(3), (len(embedding.skeleton.names), 1, 1))
    return Rig(
        embedding,
        size,
        Pose(joints @ rest.points, unturned, size * cage.points),
        embedding.sections.interpolate(rest.points),
        cage.faces,
        cage_skin,
        coordinates.astype(np.float32),
        trial.fit,
        (*errors, trial.error),
        outside,
    )


def _seats_at_joints(embedding: SkeletonEmbedding, points: Floats) -> Ints:
    """The proxy vertices beside the split points, and the tips: a ring of the cage at every joint."""
    sections, seats = embedding.sections, [embedding.tips]
    curves = sections.interpolate(points)
    for bone in range(1, embedding.skeleton.bones):
        lag = arc_positions(curves[sections.span(bone)]) - embedding.splits[bone, :, None]
        seats.append(sections.edges[sections.span(bone)][np.abs((lag + 0.5) % 1 - 0.5).argmin(axis=1), 0])
    return np.concatenate(seats)


def _worst_in_each_cell(misses: Floats, areas: Floats, cell: Ints, seats: Ints, tolerance: float) -> Ints:
    """A new seat wherever the surface round a cage vertex is missed by more than the tolerance."""
    failing = np.bincount(cell, areas * misses) > tolerance**2 * np.bincount(cell, areas)
    order = np.setdiff1d(np.flatnonzero(failing[cell]), seats)
    return order[highest_in_each(cell[order], misses[order])]
