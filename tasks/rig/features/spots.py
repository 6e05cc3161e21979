"""Small patches that stand out on a head as it is seen: shells, and islands of colour of any origin.

Looking at the head leaves out what is hidden, and treats materials, palettes and painted textures alike.
"""

from collections.abc import Iterator
from typing import NamedTuple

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
GLANCING = 0.25  # the least cosine by which a pixel's area is divided
FAINTEST, CLEAR = 0.04, 0.25  # differences in the cube root of a colour, which is about as it is perceived
MID_GREY, DIMMEST = 0.55, 0.45  # on a darker coat less darkening is clear, down to this share
FEWEST_PIXELS, LARGEST = 4, 0.85  # the latter in the head's radii
REDNESS = np.array([0.5, -1, 0.5])  # high for a tongue, and low for a brown coat
MOST_SPOTS = 16  # for each view and each way of standing out
SHELL_CONTRAST = 0.5  # of a shell that has the colour of its surroundings


class View(NamedTuple):
    """For each pixel that shows the head."""

    graph: sp.csr_matrix
    seen: SurfacePoints
    places: Floats
    normals: Floats  # toward the viewer
    areas: Floats  # of the surface that it covers


def spot_candidates(sequence: MeshSequence, anatomy: Anatomy, head: Head) -> list[Candidate]:
    """One may be found several times, from other sides or by other traits."""
    proxy, look = anatomy.proxy, sequence.appearance
    on_skull = head.skull[proxy.anchors.nearest_vertex(proxy.faces)]
    rows = np.flatnonzero(on_skull[sequence.faces].any(axis=1) & (proxy.binding != Binding.attachment.value))
    if not ((look and look.has_color) or proxy.wrapped or proxy.loose[rows].any()):
        return []
    points, skull = proxy.pose.astype(float) / proxy.size, anatomy.points[head.skull]
    views = [
        view for yaw in YAWS if len((view := _view(points, sequence.faces, rows, skull, head, yaw)).seen)
    ]
    if not views:
        return []
    everything = SurfacePoints.joined(*(view.seen for view in views))
    colors = np.cbrt(colors_at(look, everything), dtype=float) if look else np.ones((len(everything), 3))
    shell, largest = shells(len(points), proxy.welded[sequence.faces]), np.pi * (LARGEST * head.radius) ** 2
    small, usual = (
        np.bincount(shell, face_areas(points, sequence.faces)) < 4 * largest,
        np.median(colors[::7], axis=0),
    )
    found = []
    for view, color in zip(
        views, np.split(colors, np.cumsum([len(view.seen) for view in views])), strict=False
    ):
        piece = shell[view.seen.face]
        counts = np.bincount(piece, minlength=len(small)) * small
        patches = [(Form.shell, piece == own) for own in np.argsort(-counts)[: 2 * MOST_SPOTS] if counts[own]]
        for field in (-color.mean(axis=1), lengths(color - usual) / 3**0.5, color @ REDNESS):
            patches += [(Form.color, patch) for patch in _islands(view.graph, field)]
        found += [
            _candidate(form, patch, view, color, head)
            for form, patch in patches
            if patch.sum() >= FEWEST_PIXELS and view.areas @ patch < largest
        ]
    return [one for one in found if one is not None]


def _view(points: Floats, faces: Ints, rows: Ints, skull: Floats, head: Head, yaw: float) -> View:
    """Of these `rows` of the faces, framed on the skull."""
    axes = head.axes @ rotation_about(np.eye(3)[1], yaw)
    frame = skull @ axes
    middle, span = (frame.max(axis=0) + frame.min(axis=0)) / 2, 0.55 * np.ptp(frame[:, :2], axis=0).max()
    pixels, shown = rasterize((points @ axes - middle) / span, faces[rows], PIXELS)
    seen = SurfacePoints(rows[shown.face], shown.bary)
    normals = unit(area_normals(points, faces[seen.face]))
    toward = normals @ axes[:, 2]
    areas = (2 * span / PIXELS) ** 2 / np.abs(toward).clip(GLANCING)
    return View(
        _neighbours(pixels),
        seen,
        interpolated(points, faces, seen),
        normals * np.sign(toward)[:, None],
        areas,
    )


def _candidate(form: Form, patch: Mask, view: View, color: Floats, head: Head) -> Candidate | None:
    """None for a patch with nothing beside it."""
    inside = np.flatnonzero(patch)
    beside, areas = view.graph[inside].indices, view.areas[inside]
    around = beside[~patch[beside]]
    if len(around) == 0:
        return None
    own, other = color[inside].mean(axis=0), np.median(color[around], axis=0)
    darkness = float((other - own).sum() / ((other + own).sum() + 1e-6))
    clear = CLEAR * np.clip(other.mean() / MID_GREY, DIMMEST if darkness > 0 else 1, 1)
    contrast = np.clip(lengths(own - other) / 3**0.5 / clear, SHELL_CONTRAST * (form is Form.shell), 1)
    # A patch that is cut off or seen edge on is judged better from another side.
    enclosed = len(around) / (len(around) + 4 * len(inside) - len(beside))
    contrast *= enclosed**2 * (view.areas.min() / areas.mean()) ** 0.25
    centre, extents, width = spread_of(view.places[inside], areas, head.axes[:, 0])
    # The centre lies under a bulging patch, and a ring has no pixel of its own there.
    near = np.flatnonzero(lengths(view.places - centre) <= lengths(view.places[inside] - centre).max())
    arms, normal = view.places[near] - centre, unit(areas @ view.normals[inside])
    middle = near[[(lengths(np.cross(arms, normal)) + 0.1 * lengths(arms)).argmin()]]
    return Candidate(
        form,
        view.places[middle[0]],
        extents,
        width,
        float(contrast),
        darkness,
        view.seen[middle],
        redness=float((own - other) @ REDNESS),
    )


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
