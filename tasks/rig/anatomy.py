"""Survey one character: its proxy, its limbs and which way is up."""

import numpy as np

from tasks.geometry.decimate import decimate
from tasks.geometry.frames import first_of_least, sampled_frames, strain
from tasks.geometry.geodesic import edge_graph
from tasks.geometry.laplacian import cotangent_weights
from tasks.geometry.limb_rings import describe_limbs
from tasks.geometry.mesh import vertex_areas
from tasks.model.anatomy import Anatomy, Limbs
from tasks.model.arrays import Floats, Ints
from tasks.model.errors import require
from tasks.model.rig_settings import RigSettings
from tasks.model.sequence import MeshSequence
from tasks.rig.features import surface_traits
from tasks.rig.limbs.extremities import centre_tips, ends_of_body, find_core, find_tips
from tasks.rig.mirror import find_mirror
from tasks.rig.proxy.build import build_proxy

COARSE_VERTICES = 450
MOST_LIMBS = 12
# How much more a body must seem to stand on each axis than on +Y, before that one is taken as up.
UP_AXES = {(0, 1, 0): 0.0, (0, 0, 1): 0.1, (0, -1, 0): 0.8, (0, 0, -1): 0.8, (1, 0, 0): 0.8, (-1, 0, 0): 0.8}


def survey(
    sequence: MeshSequence,
    settings: RigSettings,
    rest: int | None = None,
    up: Floats | None = None,
    forward: Floats | None = None,
) -> Anatomy:
    """`rest` is a frame that must be among those sampled, and the axes are the user's hints."""
    count = len(sequence.vertices)
    require(
        rest is None or 0 <= rest < count,
        f"Rest frame {rest} is not in its clip, whose frames are 0 to {count - 1}.",
    )
    frames = sampled_frames(count) if rest is None else np.union1d(sampled_frames(count), [rest])
    strains = strain(sequence, frames)
    typical = first_of_least(strains)
    proxy = build_proxy(sequence, int(frames[typical]), settings.proxy_vertices)
    poses = np.stack([proxy.points(sequence.vertices[frame]) for frame in frames])
    points = poses[typical]

    graph, areas = edge_graph(points, proxy.faces), vertex_areas(points, proxy.faces)
    weights = cotangent_weights(points, proxy.faces)
    relief, thinness = surface_traits(points, proxy.faces, weights, areas)
    core = find_core(points, graph, areas)
    tips = find_tips(graph, core, thinness, settings.limb_prominence)[:MOST_LIMBS]
    if len(tips) < 2:
        tips = ends_of_body(points, areas)
        core = _waist(points, tips)
    else:
        tips = centre_tips(points, graph, weights, areas, core, tips)
    limbs = describe_limbs(points, graph, weights, areas, core, tips)
    found = (find_mirror(poses[pose], proxy.faces) for pose in sorted({0, typical}))
    mirror = next((images for images in found if images is not None), None)
    coarse = decimate(points, proxy.faces, COARSE_VERTICES)
    up = _guess_up(poses, limbs, forward) if up is None else up
    return Anatomy(
        proxy,
        frames,
        poses,
        strains,
        typical,
        limbs,
        relief,
        thinness,
        mirror,
        core,
        coarse.faces,
        coarse.kept,
        up,
    )


def _waist(points: Floats, ends: Ints) -> Ints:
    along = points @ (points[ends[1]] - points[ends[0]])
    return np.argsort(np.abs(along - along[ends].mean()))[: len(points) // 10]


def _guess_up(poses: Floats, limbs: Limbs, forward: Floats | None) -> Floats:
    """The axis along which the most limbs reach down to the lowest level."""
    scores = []
    for axis, handicap in UP_AXES.items():
        heights = poses @ np.array(axis, float)
        heights -= heights.min(axis=1, keepdims=True)
        drop = np.einsum("lp,fp->fl", limbs.ring_weights[:, -1], heights) - heights[:, limbs.tips]
        low = np.exp(-((heights[:, limbs.tips] / (0.25 * heights.max(axis=1, keepdims=True) + 1e-9)) ** 2))
        standing = np.sort((low * (drop / limbs.ring_depth[:, -1]).clip(0)).mean(axis=0))
        # One low limb is no evidence: any axis has one. Nor are the two ends of a bent tube.
        evidence = standing[:-1].sum() if len(standing) > 2 else 0.0
        scores.append(-np.inf if forward is not None and forward @ axis else evidence - handicap)
    return np.array(list(UP_AXES)[int(np.argmax(scores))], float)
