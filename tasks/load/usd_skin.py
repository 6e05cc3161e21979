"""The rig of a USD stage: its UsdSkel skeletons as one tree of bones, read before skins are baked."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from pxr import Usd, UsdSkel

from tasks.model.arrays import Floats
from tasks.model.character import Skin


def read_skin(stage: Any, meshes: list[tuple[Any, float]]) -> Skin | None:
    """Each mesh comes with the time at which it appears. One with no skeleton gets a bone of its own."""
    names, parents, joints = list[str](), list[int](), list[Floats]()
    bound: dict[Any, tuple[Any, int, list[str], Floats]] = {}
    for skeleton, queries in _bindings(stage, UsdSkel.Cache()):
        tokens, binds = list(skeleton.GetJointsAttr().Get() or ()), skeleton.GetBindTransformsAttr().Get()
        if not tokens or len(binds or ()) != len(tokens):
            continue
        binds, first = np.array(binds), len(names)
        placement = _placement(skeleton, binds, min(time for _, time in meshes))
        names += [token.rpartition("/")[2] for token in tokens]
        parents += [-1 if k < 0 else first + k for k in UsdSkel.Topology(tokens).GetParentIndices()]
        joints += list((binds @ placement)[:, 3, :3])
        bound |= {query.GetPrim(): (query, first, tokens, placement) for query in queries}

    skeletal, poses, bones, shares = len(names), [], [], []
    for mesh, time in meshes:
        points = np.array(mesh.GetPointsAttr().Get(time), float)
        query, first, tokens, placement = bound.get(mesh.GetPrim(), (None, 0, [], np.eye(4)))
        if found := query and query.HasJointInfluences() and query.ComputeVaryingJointInfluences(len(points)):
            order = [
                tokens.index(token) if token in tokens else 0 for token in query.GetJointOrder() or tokens
            ]
            indices, weights = (np.array(values).reshape(len(points), -1) for values in found)
            bones.append(first + np.take(order, indices, mode="clip"))
            shares.append(np.nan_to_num(weights).clip(0) + 1e-9 * (np.arange(weights.shape[1]) == 0))
            matrix = np.array(query.GetGeomBindTransform()) @ placement
        else:
            matrix = np.array(mesh.ComputeLocalToWorldTransform(time))
            bones.append(np.full((len(points), 1), len(names)))
            shares.append(np.ones((len(points), 1)))
            names.append(mesh.GetPrim().GetName())
            parents.append(-1)
            joints.append(matrix[3, :3])
        poses.append(points @ matrix[:3, :3] + matrix[3, :3])
    if not bound:
        return None
    rows = [
        sp.csr_matrix(
            ((share / share.sum(axis=1)[:, None]).ravel(), (np.indices(bone.shape)[0].ravel(), bone.ravel())),
            (len(bone), len(names)),
        )
        for bone, share in zip(bones, shares, strict=True)
    ]
    weights = sp.vstack(rows, format="csr")
    weights.eliminate_zeros()
    return Skin(
        tuple(names),
        np.array(parents),
        np.array(joints),
        weights,
        np.arange(len(names)) >= skeletal,
        np.concatenate(poses),
        np.arange(0),
        np.zeros((0, 4, 4)),
    )


def skeleton_queries(stage: Any) -> dict[Any, Any]:
    """For each prim that is bound to a skeleton, that skeleton's query."""
    cache = UsdSkel.Cache()
    return {
        target.GetPrim(): cache.GetSkelQuery(skeleton)
        for skeleton, targets in _bindings(stage, cache)
        for target in targets
    }


def _bindings(stage: Any, cache: Any) -> list[tuple[Any, list[Any]]]:
    found = []
    for root in map(UsdSkel.Root, stage.Traverse()):
        if root:
            cache.Populate(root, Usd.PrimDefaultPredicate)
            bindings = cache.ComputeSkelBindings(root, Usd.PrimDefaultPredicate)
            found += [(binding.GetSkeleton(), list(binding.GetSkinningTargets())) for binding in bindings]
    return found


def _placement(skeleton: Any, binds: Floats, time: float) -> Floats:
    """From the space of the bind transforms to the stage's, by way of the first joint at rest."""
    rests = skeleton.GetRestTransformsAttr().Get()
    if not rests:
        return np.eye(4)
    return (
        np.linalg.pinv(binds[0]) @ np.array(rests[0]) @ np.array(skeleton.ComputeLocalToWorldTransform(time))
    )
