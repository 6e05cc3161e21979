"""Patent step 1-1: a cage that hangs on the skeleton, refined where it rebuilds the clip badly."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from tasks.geometry.curves import arc_positions
from tasks.geometry.decimate import decimate
from tasks.geometry.geodesic import edge_graph
from tasks.geometry.laplacian import averaging
from tasks.geometry.mesh import diagonal, vertex_areas, vertex_normals
from tasks.geometry.topology import weighted_rows
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Ints
from tasks.model.rig import CageFit, Outline, Pose, Rig
from tasks.model.sequence import MeshSequence
from tasks.rig.carry import fit_cage, normal_equations
from tasks.rig.coordinates import bind, influence
from tasks.rig.enclose import CLEARANCE, enclose
from tasks.rig.frames import sampled_frames
from tasks.rig.settings import RigSettings
from tasks.rig.skin import foreign_bones, joint_weights, skin_weights

TRIAL_FRAMES = 8


def build_rig(sequence: MeshSequence, anatomy: Anatomy, outline: Outline, settings: RigSettings) -> Rig:
    proxy, skeleton = anatomy.proxy, outline.skeleton
    vertices = sequence.vertices[outline.frame].astype(float) / proxy.size
    points, faces = proxy.carrier @ vertices, proxy.faces
    areas, graph, normals = (
        vertex_areas(points, faces),
        edge_graph(points, faces),
        vertex_normals(points, faces),
    )
    skin = skin_weights(outline, points, faces, areas)
    own_bone = np.r_[np.arange(skeleton.bones), skeleton.parents[skeleton.bones :]]
    bone_weights = averaging(sp.csr_matrix((skin[:, own_bone] ** 2 * (areas[:, None] + 1e-12)).T))
    joints, foreign = joint_weights(outline, points, areas), sp.csr_matrix(foreign_bones(outline))
    trials = anatomy.poses[sampled_frames(len(anatomy.poses), TRIAL_FRAMES)]

    importance = np.ones(len(points))
    importance[_seats_at_joints(outline, points)] = np.inf
    count, errors = int(np.isinf(importance).sum()) + settings.cage_vertices, []
    for refinements_left in range(settings.cage_refinements, -1, -1):
        coarse = decimate(points, faces, count, importance)
        seats, cage_skin = coarse.kept, sp.csr_matrix(skin[coarse.kept])
        cage, _ = enclose(points[seats] + 2 * CLEARANCE * normals[seats], coarse.faces, points, coarse.owner)
        prior = influence(graph, seats, (foreign @ cage_skin.T).toarray() > 0)
        coordinates = bind(prior, cage, points)
        fit = CageFit(
            proxy.carrier, points, joints, bone_weights, coordinates, *normal_equations(coordinates, areas)
        )
        rebuilt = np.array([coordinates @ fit_cage(fit, cage_skin, cage, pose)[1] for pose in trials])
        misses = ((rebuilt - trials) ** 2).sum(axis=2) * (100 / diagonal(points)) ** 2
        errors.append(float(np.sqrt((misses @ areas).max() / areas.sum())))
        added = _worst_in_each_cell(misses.mean(axis=0), areas, coarse.owner, seats, settings.cage_tolerance)
        if not refinements_left or len(added) == 0:
            break
        importance[np.r_[seats, added]], count = np.inf, len(seats) + len(added)

    used = np.flatnonzero(np.bincount(sequence.faces.ravel()))
    cage, outside = enclose(cage, coarse.faces, vertices[used], coarse.owner[proxy.vertex_near(used)])
    spread = weighted_rows(faces[proxy.anchors.face], proxy.anchors.bary, len(points))
    coordinates = bind(spread @ prior, cage, vertices)
    on_proxy = proxy.carrier @ coordinates
    gather, inverse = normal_equations(on_proxy, areas)
    points = points * proxy.size
    fit = replace(fit, points=points, coordinates=on_proxy, gather=gather, inverse=inverse)
    unturned = np.tile(np.eye(3), (len(own_bone), 1, 1))
    rest = Pose(joints @ points, unturned, cage * proxy.size, outline.sections.interpolate(points))
    return Rig(
        outline,
        proxy.size,
        rest,
        coarse.faces,
        cage_skin,
        coordinates.astype(np.float32),
        fit,
        tuple(errors),
        outside,
    )


def _seats_at_joints(outline: Outline, points: Floats) -> Ints:
    """The proxy vertices beside the split points, and the tips: a ring of the cage at every joint."""
    sections, seats = outline.sections, [outline.tips]
    curves = sections.interpolate(points)
    for bone in range(1, outline.skeleton.bones):
        lag = arc_positions(curves[sections.span(bone)]) - outline.splits[bone, :, None]
        seats.append(sections.edges[sections.span(bone)][np.abs((lag + 0.5) % 1 - 0.5).argmin(axis=1), 0])
    return np.concatenate(seats)


def _worst_in_each_cell(misses: Floats, areas: Floats, cell: Ints, seats: Ints, tolerance: float) -> Ints:
    """A new seat wherever the surface round a cage vertex is missed by more than the tolerance."""
    failing = np.bincount(cell, areas * misses) > tolerance**2 * np.bincount(cell, areas)
    order = np.setdiff1d(np.flatnonzero(failing[cell]), seats)
    order = order[np.argsort(-misses[order], kind="stable")]
    return order[np.unique(cell[order], return_index=True)[1]]
