"""Give the compatible mesh the target's own creases and rims, wherever it cuts across them in some pose."""

import numpy as np

from tasks.geometry.topology import unique_edges
from tasks.model.arrays import Ints
from tasks.parameterize.body import Body
from tasks.parameterize.crossings import Crossings, worst_crossings
from tasks.parameterize.ground import Ground
from tasks.parameterize.sheet import Sheet

ROUNDS = 4
THIN_TIGHTENING = 0.7
LEAST_FACING = 0.1
RETRIES = 3


def follow_creases(sheet: Sheet, source: Body, target: Body, most: int) -> Sheet:
    """Split each edge where it is furthest from the target, as Douglas and Peucker (1973) do for curves.

    Two such splits on one crease are joined by an edge that lies on it.
    """
    ground, stirred = target.fine, np.arange(len(sheet.source))
    for rounds_left in range(ROUNDS, 0, -1):
        count, rows = len(sheet.source), sheet.touching(stirred)
        if count >= most:
            break
        edges, _ = unique_edges(sheet.faces[rows[source.lying(sheet)[rows]]])
        found = worst_crossings(ground, target.poses, sheet.on_target, edges)
        thinness = found.where.interpolate(ground.surface.faces, target.thinness)
        errors = found.gap / (ground.tolerance * (1 - THIN_TIGHTENING * thinness))
        over = np.flatnonzero(errors > 1)
        if len(over) == 0:
            break
        worst = over[np.argsort(-errors[over], kind="stable")[: (most - count) // min(rounds_left, 2)]]
        sheet = _split_without_folds(sheet, ground, edges, found, worst)
        stirred = np.r_[edges[over, 0], count : len(sheet.source)]
    return sheet


def _split_without_folds(sheet: Sheet, ground: Ground, edges: Ints, found: Crossings, chosen: Ints) -> Sheet:
    count = len(sheet.source)
    for _ in range(RETRIES + 1):
        where = found.where[chosen]
        grown = sheet.split_at(edges[chosen], found.share[chosen], ground.surface.at(where), where)
        faces = grown.faces[grown.touching(np.arange(count, len(grown.source)))]
        folded = faces[ground.fit_of(grown.on_target, faces).facing <= LEAST_FACING]
        if len(folded) == 0:
            break
        chosen = np.delete(chosen, folded.max(axis=1) - count)
    return grown
