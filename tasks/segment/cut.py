"""Patent steps 2-1 and 2-2: cut both proxies along their sections, and classify the segments."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from tasks.geometry.curves import arc_positions
from tasks.geometry.subdivide import split_faces
from tasks.geometry.topology import compact, half_edges
from tasks.model.arrays import Floats, Ints
from tasks.model.plan import Guide
from tasks.model.proxy import Proxy
from tasks.model.rig import Outline
from tasks.model.segmentation import Piece, Segment, Segmentation
from tasks.segment.settings import SegmentSettings


def cut_segments(
    proxies: tuple[Proxy, ...], outlines: tuple[Outline, ...], guide: Guide, settings: SegmentSettings
) -> Segmentation:
    guided = np.r_[guide.fitted, outlines[0].sections.interpolate(guide.fitted)]
    sources, targets = (
        _pieces(proxies[0], outlines[0], guide.source),
        _pieces(proxies[1], outlines[1], guide.target),
    )
    segments = []
    for bone, ((source, vertices), (target, _)) in enumerate(zip(sources, targets, strict=True)):
        one, other = (
            int((o.sections.labels[p.handles] == bone).sum()) for p, o in zip(proxies, outlines, strict=True)
        )
        name, branches = outlines[0].skeleton.names[bone], len(source.borders)
        segments.append(
            Segment(
                name,
                branches,
                settings.class_of(branches),
                source,
                target,
                guided[vertices],
                vertices,
                (one, other),
            )
        )
    return Segmentation(tuple(segments))


def _pieces(proxy: Proxy, outline: Outline, points: Floats) -> list[tuple[Piece, Ints]]:
    """Each segment of one character, with the numbers of its vertices in the whole cut mesh."""
    sections, skeleton, count = outline.sections, outline.skeleton, len(points)
    points = np.r_[points, sections.interpolate(points)]
    tail, head = half_edges(proxy.faces)
    keys = sections.edges.min(axis=1) * count + sections.edges.max(axis=1)
    wanted, order = np.minimum(tail, head) * count + np.maximum(tail, head), np.argsort(keys)
    crossed = sections.labels[tail] != sections.labels[head]
    middle = np.full(len(tail), -1)
    middle[crossed] = count + order[np.searchsorted(keys[order], wanted[crossed])]
    faces, proxy_face = split_faces(proxy.faces, middle.reshape(-1, 3), points)
    labels = sections.labels[faces.min(axis=1)]

    rims = {}
    for bone in range(1, skeleton.bones):
        loop = count + np.arange(len(sections.shares))[sections.span(bone)]
        start, turns = _turns(points[loop], outline.splits[bone])
        rims[bone] = np.roll(loop, -start), turns
    pieces = []
    for bone in range(skeleton.bones):
        own, vertices = compact(faces[labels == bone])
        borders = [rims[bone]] if bone else []
        # A child's section is seen from the other side, so it runs backward from the same split point.
        for child in np.flatnonzero(skeleton.parents[: skeleton.bones] == bone):
            borders.append((np.roll(rims[child][0][::-1], 1), np.roll(4 - rims[child][1][::-1], 1) % 4))
        loops = tuple(np.searchsorted(vertices, loop) for loop, _ in borders)
        pieces.append(
            (
                Piece(points[vertices], own, proxy_face[labels == bone], loops, tuple(t for _, t in borders)),
                vertices,
            )
        )
    return pieces


def _turns(curve: Floats, splits: Floats) -> tuple[int, Floats]:
    """The point at the first split, and from there on each point's place along the four arcs."""
    lag = arc_positions(curve) - splits[:, None]
    corners = linear_sum_assignment(((lag + 0.5) % 1 - 0.5) ** 2)[1]
    arc = arc_positions(np.roll(curve, -corners[0], axis=0))
    return int(corners[0]), np.interp(
        arc, np.r_[arc[np.sort((corners - corners[0]) % len(curve))], 1], np.arange(5)
    )
