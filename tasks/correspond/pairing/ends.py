"""The two ends that serve as limbs where either body has no arms or legs in common with the other."""

import numpy as np

from tasks.geometry.geodesic import distance_from, edge_graph
from tasks.geometry.mesh import lengths, unit, vertex_areas
from tasks.model.anatomy import Anatomy, BodyPlan
from tasks.model.arrays import Floats, Ints

ROUND = 1.15  # a body whose longest extent is less than this many times its shortest has no axis of its own


def common_ends(anatomies: tuple[Anatomy, Anatomy], plans: tuple[BodyPlan, BodyPlan]) -> Ints:
    """[2, 2] the head, then the tail, of both. A body with no ends of its own keeps its axes."""
    ends = [_own_ends(*own) for own in zip(anatomies, plans, strict=True)]
    axes = [
        _longest_axis(anatomy) if own is None else 10 * unit(anatomy.points[own[0]] - anatomy.points[own[1]])
        for anatomy, own in zip(anatomies, ends, strict=True)
    ]
    leader = int(np.argmax(lengths(np.array(axes))))
    return np.array(
        [
            _poles(anatomy, anatomy.axes @ anatomies[leader].axes.T @ unit(axes[leader]))
            if own is None
            else own
            for anatomy, own in zip(anatomies, ends, strict=True)
        ]
    ).T


def _own_ends(anatomy: Anatomy, plan: BodyPlan) -> Ints | None:
    ends, limbs = plan.tips[:2].copy(), plan.tips[2:][plan.tips[2:] >= 0]
    if plan.has_limbs:
        # The end of the trunk, not that of a leg.
        rows = (limbs[:, None] == anatomy.limbs.tips).argmax(axis=1)
        reach = anatomy.limbs.meets[rows][:, rows].min(axis=1)
        trunk = (anatomy.limbs.depth[rows] >= 0.9 * reach[:, None]).all(axis=0)
        trunk[anatomy.core] = False
        return np.where(ends >= 0, ends, _poles(anatomy, plan.axis, trunk))
    if (ends < 0).all():
        return None
    graph = edge_graph(anatomy.points, anatomy.proxy.faces)
    return np.where(ends >= 0, ends, distance_from(graph, ends[ends >= 0]).argmax())


def _centred(anatomy: Anatomy) -> tuple[Floats, Floats]:
    areas = vertex_areas(anatomy.points, anatomy.proxy.faces)
    return anatomy.points - areas @ anatomy.points / areas.sum(), areas


def _longest_axis(anatomy: Anatomy) -> Floats:
    """As long as the body is elongated."""
    points, areas = _centred(anatomy)
    variances, axes = np.linalg.eigh((points.T * areas) @ points)
    elongation = min(float(np.sqrt(variances[2] / (variances[0] + 1e-30))), 9.0)
    return anatomy.up if elongation < ROUND else elongation * axes[:, 2]


def _poles(anatomy: Anatomy, axis: Floats, among: Ints | bool = True) -> Ints:
    """The vertices furthest along the axis and against it. On a flat end, its middle."""
    points = _centred(anatomy)[0]
    along = points @ axis
    aside = 0.3 * lengths(points - np.outer(along, axis)) + np.where(among, 0, np.inf)
    return np.array([(along - aside).argmax(), (-along - aside).argmax()])
