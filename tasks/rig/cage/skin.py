"""Which bones each part of the surface follows."""

import numpy as np
import scipy.sparse as sp

from tasks.geometry.curves import point_shares
from tasks.geometry.laplacian import ScreenedSolver, averaging, cotangent_weights, laplacian
from tasks.geometry.mesh import lengths
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.rig import SkeletonEmbedding

BLEND_WIDTH = 0.5  # of a joint's radius
FAINTEST = 0.005


def joint_weights(embedding: SkeletonEmbedding, points: Floats, areas: Floats) -> sp.csr_matrix:
    """[J, P]: each joint as a mix of proxy vertices."""
    sections, bones = embedding.sections, embedding.skeleton.bones
    weights, curves = np.zeros((len(embedding.skeleton.names), len(points))), sections.interpolate(points)
    weights[0] = areas * (sections.labels == 0)
    for bone in range(1, bones):
        span = sections.span(bone)
        shares = point_shares(curves[span])[:, None] * np.c_[1 - sections.shares[span], sections.shares[span]]
        np.add.at(weights[bone], sections.edges[span], shares)
    weights[np.arange(bones, len(weights)), embedding.tips] = 1
    return sp.csr_matrix(weights / weights.sum(axis=1, keepdims=True))


def foreign_bones(embedding: SkeletonEmbedding) -> Mask:
    """[P, J]: true where the vertex is in one limb and the bone in another."""
    limb = embedding.skeleton.limb
    own = limb[embedding.sections.labels][:, None]
    return (own >= 0) & (limb >= 0) & (own != limb)


def skin_weights(embedding: SkeletonEmbedding, points: Floats, faces: Ints, areas: Floats) -> Floats:
    """[P, J]: the segments' labels, diffused over about the thickness of each joint."""
    sections, skeleton = embedding.sections, embedding.skeleton
    curves = sections.interpolate(points)
    radius = np.full(skeleton.bones, np.inf)
    for bone in range(1, skeleton.bones):
        curve = curves[sections.span(bone)]
        radius[bone] = lengths(curve - curve.mean(axis=0)).mean()
    radius[0] = radius[1:][skeleton.parents[1 : skeleton.bones] == 0].max()
    pull = areas / (BLEND_WIDTH * radius[sections.labels] + 1e-6) ** 2 + 1e-9
    labels = sections.labels[:, None] == np.arange(len(skeleton.names))
    solver, weights = ScreenedSolver(laplacian(cotangent_weights(points, faces))), np.zeros(labels.shape)
    weights[:, : skeleton.bones] = solver.solve(pull[:, None] * labels[:, : skeleton.bones], pull)
    weights = (weights - FAINTEST).clip(0) * ~foreign_bones(embedding) + 1e-9 * labels
    return weights / weights.sum(axis=1, keepdims=True)


def bone_weights(embedding: SkeletonEmbedding, skin: Floats, areas: Floats) -> sp.csr_matrix:
    """[J, P]: the vertices that say how each bone turns. A tip turns with its parent."""
    skeleton = embedding.skeleton
    own_bone = np.r_[np.arange(skeleton.bones), skeleton.parents[skeleton.bones :]]
    return averaging(sp.csr_matrix((skin[:, own_bone] ** 2 * (areas[:, None] + 1e-12)).T))
