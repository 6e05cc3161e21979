"""Small patches that stand out on a head as it is seen: shells, and islands of colour of any origin.

Looking at the head leaves out what is hidden, and treats materials, palettes and painted textures alike.
"""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from tasks.geometry.colors import colors_at
from tasks.geometry.geodesic import flood, saddle_levels
from tasks.geometry.mesh import area_normals, face_areas, interpolated, lengths, unit
from tasks.geometry.raster import rasterize
from tasks.geometry.rotations import rotation_about
from tasks.geometry.topology import edge_matrix, shells
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.proxy import Binding
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfacePoints
from tasks.rig.features.candidate import Candidate, Form, spread_of
from tasks.rig.features.head import Head

YAWS = np.radians([0, 60, -60])
PIXELS = 160
FAINTEST, CLEAR = 0.06, 0.25  # differences in the cube root of a colour, which is about as it is perceived
FEWEST_PIXELS, LARGEST = 4, 0.6  # the latter in the head's radii
MOST_SPOTS = 16  # for each view and each way of standing out
SHELL_CONTRAST = 0.5  # of a shell that has the colour of its surroundings


def spot_candidates(sequence: MeshSequence, anatomy: Anatomy, head: Head) -> list[Candidate]:
    """One may be found several times, from other sides or by other traits."""
    proxy, look = anatomy.proxy, sequence.appearance
    on_skull = head.skull[proxy.anchors.nearest_vertex(proxy.faces)]
    rows = np.flatnonzero(on_skull[sequence.faces].any(axis=1) & (proxy.binding != Binding.attachment.value))
    colored = look is not None and look.has_color
    if len(rows) == 0 or not (colored or proxy.wrapped or proxy.loose[rows].any()):
        return []
    points, faces = proxy.pose.astype(float) / proxy.size, sequence.faces[rows]
    shell = shells(len(points), proxy.welded[sequence.faces])
    small = np.bincount(shell, face_areas(points, sequence.faces)) < 4 * np.pi * (LARGEST * head.radius) ** 2
    normals, local = unit(area_normals(points, faces)), head.local(points)
    views = []
    for yaw in YAWS:
        turn = rotation_about(np.eye(3)[1], yaw)
        frame = head.local(anatomy.points[head.skull]) @ turn
        middle, span = (frame.max(axis=0) + frame.min(axis=0)) / 2, 0.55 * np.ptp(frame[:, :2], axis=0).max()
        pixels, seen = rasterize((local @ turn - middle) / span, faces, PIXELS)
        toward = normals[seen.face] @ head.axes @ turn[:, 2]
        areas = (2 * span * head.radius / PIXELS) ** 2 / np.abs(toward).clip(0.25)
        views.append(
            (
                _neighbours(pixels),
                SurfacePoints(rows[seen.face], seen.bary),
                areas,
                normals[seen.face] * np.sign(toward)[:, None],
            )
        )
    everything = SurfacePoints.joined(*(seen for _, seen, *_ in views))
    if len(everything) == 0:
        return []
    colors = np.cbrt(colors_at(look, everything), dtype=float) if look else np.ones((len(everything), 3))
    usual, found = np.median(colors[::7], axis=0), []
    ends = np.cumsum([len(seen) for _, seen, *_ in views])
    for (graph, seen, areas, facing), color in zip(views, np.split(colors, ends[:-1]), strict=True):
        places, piece = interpolated(points, sequence.faces, seen), shell[seen.face]
        counts = np.bincount(piece, minlength=len(small)) * small
        patches = [(Form.shell, piece == own) for own in np.argsort(-counts)[: 2 * MOST_SPOTS] if counts[own]]
        for field in (-color.mean(axis=1), lengths(color - usual) / 3**0.5) if len(seen) else ():
            patches += [(Form.color, patch) for patch in _islands(graph, field)]
        for form, patch in patches:
            inside = np.flatnonzero(patch)
            if len(inside) < FEWEST_PIXELS or areas[inside].sum() > np.pi * (LARGEST * head.radius) ** 2:
                continue
            around, enclosed = _surroundings(graph, inside, patch)
            if len(around) == 0:
                continue
            own, other = color[inside].mean(axis=0), np.median(color[around], axis=0)
            contrast = max(
                float(lengths(own - other)) / 3**0.5 / CLEAR, SHELL_CONTRAST * (form is Form.shell)
            )
            darkness = float((other - own).sum() / ((other + own).sum() + 1e-6))
            centre, extents, width = spread_of(places[inside], areas[inside], head.axes[:, 0])
            # The centre lies under a bulging patch, and a ring has no pixel of its own there.
            middle = lengths(np.cross(places - centre, unit(areas[inside] @ facing[inside]))) + 0.1 * lengths(
                places - centre
            )
            middle = np.array([middle.argmin()])
            # A patch that is cut off or seen edge on is judged better from another side.
            clarity = enclosed**2 * (areas.min() / areas[inside].mean()) ** 0.25
            found.append(
                Candidate(
                    form,
                    places[middle[0]],
                    extents,
                    width,
                    min(contrast, 1) * clarity,
                    darkness,
                    seen[middle],
                )
            )
    return found


def _neighbours(pixels: Ints) -> sp.csr_matrix:
    """The graph of covered pixels that share a side."""
    number = np.full(PIXELS * PIXELS, -1)
    number[pixels] = np.arange(len(pixels))
    grid = number.reshape(PIXELS, PIXELS)
    edges = np.r_[
        np.c_[grid[1:].ravel(), grid[:-1].ravel()], np.c_[grid[:, 1:].ravel(), grid[:, :-1].ravel()]
    ]
    edges = edges[np.minimum(*edges.T) >= 0]
    return edge_matrix(edges, np.ones(len(edges)), len(pixels))


def _islands(graph: sp.csr_matrix, field: Floats) -> Iterator[Mask]:
    """The most persistent peaks of the field, each down to half its height above the rest."""
    saddles = np.maximum(saddle_levels(graph, field), np.median(field))
    heights = field - saddles
    for peak in np.argsort(-heights, kind="stable")[: min((heights > FAINTEST).sum(), MOST_SPOTS)]:
        yield flood(graph, field > saddles[peak] + heights[peak] / 2, peak)


def _surroundings(graph: sp.csr_matrix, inside: Ints, patch: Mask) -> tuple[Ints, float]:
    """The pixels next to a patch, and the share of its outline that they take up."""
    beside = graph[inside].indices
    around = beside[~patch[beside]]
    return around, len(around) / (len(around) + 4 * len(inside) - len(beside))
