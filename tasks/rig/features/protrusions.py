"""Ears, horns and whatever else stands out to the side of a head."""

import numpy as np

from tasks.geometry.geodesic import edge_graph, flood, saddle_levels
from tasks.geometry.mesh import lengths, vertex_areas
from tasks.model.anatomy import Anatomy
from tasks.rig.features.candidate import Candidate, Form, spread_of
from tasks.rig.features.head import Head

LOWEST = 0.1  # in the head's radii
UNDER = 0.4  # what grows so far below its middle is a jowl, a fang or a collar


def protrusion_candidates(anatomy: Anatomy, head: Head) -> list[Candidate]:
    """Persistent peaks of the distance from the head's middle line, on either side of it."""
    points, faces, left = anatomy.points, anatomy.proxy.faces, head.axes[:, 0]
    graph, areas = edge_graph(points, faces), vertex_areas(points, faces)
    gaps = lengths(points[:, None] - head.spine)
    height, aside = gaps.min(axis=1), (points - head.spine[gaps.argmin(axis=1)]) @ left
    found = []
    for side in (1, -1):
        # All else counts as higher, so that each peak is measured down to where it joins the head.
        own = head.reach & (side * aside > 0)
        field = np.where(own, height, height.max() + 1)
        saddles = saddle_levels(graph, np.where(own | (graph @ own == 0), field, height))
        for tip in np.flatnonzero(own & (height - saddles > LOWEST * head.radius)).tolist():
            part = flood(graph, own & (height > saddles[tip]), tip)
            centre, extents, width = spread_of(points[part], areas[part], left)
            if head.local(centre)[1] < -UNDER:
                continue
            rise = (height[tip] - saddles[tip]) / np.sqrt(areas[part].sum())
            flatness = (
                np.average(anatomy.thinness[part], weights=areas[part])
                + (extents[1] - extents[2]) / extents[0]
            )
            found.append(
                Candidate(
                    Form.protrusion,
                    points[tip],
                    extents,
                    width,
                    float(rise),
                    vertex=tip,
                    flatness=float(flatness),
                )
            )
    return found
