"""What can be measured of each branch, whatever it turns out to be. Lengths are in units of sqrt(area)."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from tasks.geometry.geodesic import edge_graph
from tasks.geometry.limb_rings import ring_weights
from tasks.geometry.mesh import lengths, unit, vertex_areas
from tasks.geometry.rotations import best_rotation
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.proxy import Proxy
from tasks.rig.limbs.branches import Branches
from tasks.rig.limbs.extremities import find_core

RINGS = 9
WIDE_OPEN = 0.04  # of the area, that the proxy adds over holes
FEWEST_STRIDE_FRAMES = 6


class Traits(NamedTuple):
    """Vectors are in the axes of the pose in which the proxy was built."""

    up: Floats  # [3]
    middle: Floats  # [3] of the whole body
    cut: float  # from 0 to 1: the input is open widely, as a fragment is
    tips: Ints  # [K]
    curve: Floats  # [K, RINGS, 3] ring centres from the rim to the tip, in the usual posture
    centre: Floats  # [K, 3]
    radius: Floats  # [K, RINGS]
    length: Floats  # [K]
    area: Floats  # [K]
    forks: Floats  # [K]
    detail: (
        Floats  # [K] the logarithm of its density of vertices over the body's: artists spend them on faces
    )
    face: Floats  # [K, 3] how far toward one side those lie, in its own radii
    foot: Floats  # [K, 3] how far its end juts out to one side, in the radii of the ankle
    knee: Floats  # [K, 3] how far its middle is bent to one side during the clip, for its length
    lift: Floats  # [K] how far its outer half stays above the ground, as a share of the height
    swing: Floats  # [K] how much its end moves against the torso, for its length
    stride: Floats  # [K, 3] the way in which its end moves while it is raised, up to length 1
    overlap: Mask  # see `Branches.overlap`


class Posed(NamedTuple):
    """A proxy as it was built, and in the sampled frames."""

    points: Floats
    faces: Ints
    graph: sp.csr_matrix
    areas: Floats
    core: Ints
    poses: Floats
    flows: bool  # those frames follow each other closely
    detail: Floats  # [P] how many of the input's vertices lie at each

    @staticmethod
    def of(proxy: Proxy, poses: Floats, frames: Ints) -> "Posed":
        points, faces = proxy.points(proxy.pose), proxy.faces
        graph, areas = edge_graph(points, faces), vertex_areas(points, faces)
        flows, counted = bool(np.diff(frames).max(initial=0) <= 2), proxy.anchors[np.unique(proxy.welded)]
        detail = np.bincount(faces[counted.face].ravel(), counted.bary.ravel(), len(points))
        return Posed(points, faces, graph, areas, find_core(points, graph, areas), poses, flows, detail)


def measure(branches: Branches, body: Posed, is_bound: bool, ups: Floats) -> list[Traits]:
    """Under each of the axes `ups`. A bind pose gives the posture itself."""
    points, areas, poses = body.points, body.areas, body.poses
    length, shares = branches.along.max(axis=1), np.linspace(0, 1, RINGS)
    rings = np.array(
        [
            ring_weights(along, shares * own, own / RINGS, areas * inside)
            for along, own, inside in zip(branches.along, length, branches.inside, strict=True)
        ]
    ).reshape(len(length), RINGS, len(points))
    radius = np.sqrt((rings @ (points**2).sum(axis=1) - lengths(rings @ points) ** 2).clip(1e-6))
    area = branches.inside @ areas

    torso = areas * np.exp(-((lengths(points - areas @ points / areas.sum()) / 0.2) ** 2)) + 1e-12
    turns = best_rotation(poses, points, torso)
    held = (poses - (torso @ poses)[:, None] / torso.sum()) @ turns.swapaxes(
        1, 2
    ) + torso @ points / torso.sum()
    usual, ends = points if is_bound else held.mean(axis=0), rings[:, -2] @ held
    swing = np.sqrt(ends.var(axis=0).sum(axis=1)) / length
    outer = branches.along > length[:, None] / 2
    curve, centre = rings @ usual, (branches.inside * areas) @ usual / area[:, None]

    counts = branches.inside * (body.detail / body.detail.sum() + 1e-6)
    detail = np.log(counts.sum(axis=1) / area * areas.sum())
    face = (counts @ usual / counts.sum(axis=1)[:, None] - centre) / radius.max(axis=1)[:, None]
    bent = rings @ held.mean(axis=0)
    knee = (bent[:, 3] - (bent[:, 0] + bent[:, 6]) / 2) / length[:, None]
    shown = points[None] if is_bound else held
    shin, ankle = (rings[:, ring] @ shown for ring in (-5, -3))
    tips = branches.inside * (branches.along > 0.8 * length[:, None]) * areas
    jut = tips @ shown / tips.sum(axis=1)[:, None] - ankle
    jut -= unit(ankle - shin) * (jut * unit(ankle - shin)).sum(axis=2, keepdims=True)
    foot = jut.mean(axis=0) / radius[:, -3, None]

    middle, overlap, found = areas @ usual / areas.sum(), branches.overlap(), []
    for up in ups:
        heights = (points[None] if is_bound else poses) @ up
        heights = (heights - heights.min(axis=1)[:, None]) / (np.ptp(heights, axis=1)[:, None] + 1e-9)
        lift = np.array([np.quantile(heights[:, own].min(axis=1), 0.25) for own in outer])
        stride = np.zeros((len(length), 3))
        if body.flows and len(poses) >= FEWEST_STRIDE_FRAMES:
            speed, raised = np.gradient(ends, axis=0), rings[:, -2] @ (poses @ up).T
            raised -= raised.mean(axis=1, keepdims=True)
            scale = np.sqrt((speed**2).sum(axis=(0, 2)) * (raised**2).sum(axis=1)) + 1e-3
            stride = np.einsum("fka,kf->ka", speed, raised) / scale[:, None]
        standing = up if is_bound else unit((turns @ up).mean(axis=0))
        found.append(
            Traits(
                standing,
                middle,
                float(np.clip((areas.sum() - 1) / WIDE_OPEN, 0, 1)),
                branches.tips,
                curve,
                centre,
                radius,
                length,
                area,
                branches.forks,
                detail,
                face,
                foot,
                knee,
                lift,
                swing,
                stride,
                overlap,
            )
        )
    return found
