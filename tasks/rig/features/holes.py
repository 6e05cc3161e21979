"""The holes and borders of a body in one piece."""

import numpy as np

from tasks.geometry.curves import point_shares
from tasks.geometry.geodesic import distance_from, edge_graph
from tasks.geometry.mesh import lengths
from tasks.geometry.topology import border, components
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.proxy import Proxy
from tasks.rig.features.candidate import Candidate, Form, spread_of

SMALLEST, MOST_HOLES = 0.004, 24  # a radius in sqrt(area): a smaller hole is a scan's flaw
CROPPED = 0.03  # the share of the proxy's area that closes the border of a part of a body
AT_BORDER = 0.05


def find_rims(proxy: Proxy, input_faces: Ints) -> list[Ints]:
    """Welded vertices, with the surface on their left, longest first. None that touches itself."""
    if proxy.wrapped:
        return []
    points, faces = proxy.pose / proxy.size, proxy.welded[proxy.outward(input_faces)][proxy.body]
    tail, head = border(faces)
    hole = components(len(points), tail, head)
    leaving, reaching = (np.bincount(ends, minlength=len(points)) for ends in (tail, head))
    length = np.bincount(hole[tail], lengths(points[tail] - points[head]), len(points))
    length[hole[(leaving != reaching) | (leaving > 1)]] = 0
    following = dict(zip(tail.tolist(), head.tolist(), strict=True))
    rims = []
    for number in np.argsort(-length, kind="stable")[
        : min((length > 2 * np.pi * SMALLEST).sum(), MOST_HOLES)
    ]:
        rim = [int((hole == number).argmax())]
        while (vertex := following[rim[-1]]) != rim[0]:
            rim.append(vertex)
        rims.append(np.array(rim))
    return rims


def hole_candidates(proxy: Proxy, rims: list[Ints], left: Floats) -> list[Candidate]:
    found = []
    for rim in rims:
        curve = proxy.pose[rim].astype(float) / proxy.size
        centre, extents, width = spread_of(curve, point_shares(curve), left)
        found.append(Candidate(Form.hole, centre, extents / 2**0.5, width / 2**0.5, 1.0, 1.0, rim=rim))
    return found


def at_crop(proxy: Proxy, points: Floats, rims: list[Ints]) -> Mask:
    """[P] the proxy vertices on or beside what closes a large border, such as a head's neck."""
    near = np.zeros(len(points), bool)
    for rim in rims:
        curve = proxy.pose[rim].astype(float) / proxy.size
        arms = curve - curve.mean(axis=0)
        if lengths(np.cross(arms, np.roll(arms, 1, axis=0)).sum(axis=0)) / 2 > CROPPED:
            closing = np.asarray(proxy.carrier[:, rim].sum(axis=1)).ravel() > 0.99
            near |= distance_from(edge_graph(points, proxy.faces), np.flatnonzero(closing)) < AT_BORDER
    return near
