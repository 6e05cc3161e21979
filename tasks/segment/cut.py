"""Patent steps 2-1 and 2-2: cut both proxies along their sections, and classify the segments."""

from typing import NamedTuple

import numpy as np
import scipy

from tasks.geometry.curves import arc_positions
from tasks.geometry.mesh import lengths
from tasks.geometry.nearest import Surface
from tasks.geometry.subdivide import split_faces
from tasks.geometry.topology import compact, find_edges, half_edges
from tasks.model.arrays import Floats, Ints
from tasks.model.correspondence import Registration
from tasks.model.markers import PointPairs
from tasks.model.proxy import Proxy
from tasks.model.rig import Skeleton, SkeletonEmbedding
from tasks.model.segmentation import Piece, Segment, Segmentation
from tasks.model.surface import SurfacePoints
from tasks.segment.settings import SegmentSettings

SECTION_TOLERANCE = 0.003  # in sqrt(area): how well the source's section must trace the target's
DENSIFYING_ROUNDS = 4


class Rim(NamedTuple):
    loop: Ints
    turns: Floats  # see `Piece`

    def backward(self) -> "Rim":
        """As the segment on the other side sees it, from the same split point."""
        return Rim(np.roll(self.loop[::-1], 1), np.roll(4 - self.turns[::-1], 1) % 4)


class Cut(NamedTuple):
    """A proxy whose sections have become edges."""

    points: Floats  # [n, d]
    faces: Ints
    proxy_face: Ints
    labels: Ints  # [m]
    rims: dict[int, Rim]

    def locate(self, proxy_face: Ints, points: Floats) -> SurfacePoints:
        """Points that lie in these triangles of the proxy."""
        start = np.zeros(len(self.faces), np.int64)
        start[self.proxy_face] = np.arange(len(self.faces))
        return Surface.of(self.points[:, :3], self.faces).walk(start[proxy_face], points)

    def within(self, bone: int, where: SurfacePoints) -> SurfacePoints:
        """Points of one segment, with its own numbers for the triangles."""
        return SurfacePoints(np.searchsorted(np.flatnonzero(self.labels == bone), where.face), where.bary)

    def piece(self, skeleton: Skeleton, bone: int) -> tuple[Piece, Ints]:
        """One segment, with the numbers of its vertices in the whole."""
        faces, vertices = compact(self.faces[self.labels == bone])
        children = np.flatnonzero(skeleton.parents[: skeleton.bones] == bone).tolist()
        rims = ([self.rims[bone]] if bone else []) + [self.rims[child].backward() for child in children]
        loops, turns = (
            tuple(np.searchsorted(vertices, rim.loop) for rim in rims),
            tuple(rim.turns for rim in rims),
        )
        return Piece(
            self.points[vertices, :3], faces, self.proxy_face[self.labels == bone], loops, turns
        ), vertices


def cut_segments(
    proxies: tuple[Proxy, ...],
    embeddings: tuple[SkeletonEmbedding, ...],
    registration: Registration,
    marked: PointPairs,
    settings: SegmentSettings,
) -> Segmentation:
    target = _cut(proxies[1], embeddings[1], registration.target)
    source = _densified(
        _cut(proxies[0], embeddings[0], np.c_[registration.source, registration.fitted]), target
    )
    skeleton, segments = embeddings[0].skeleton, []
    handles = [
        embedding.sections.labels[proxy.handles] for proxy, embedding in zip(proxies, embeddings, strict=True)
    ]
    located = [
        cut.locate(where.face, where.interpolate(proxy.faces, points))
        for cut, where, proxy, points in zip(
            (source, target), marked, proxies, (registration.source, registration.target), strict=True
        )
    ]
    for bone in range(skeleton.bones):
        (one, vertices), (other, _) = source.piece(skeleton, bone), target.piece(skeleton, bone)
        name, branches = skeleton.names[bone], len(one.borders)
        closed = int((handles[0] == bone).sum()), int((handles[1] == bone).sum())
        registered = source.points[vertices, 3:]
        here = (source.labels[located[0].face] == bone) & (target.labels[located[1].face] == bone)
        own = PointPairs(source.within(bone, located[0][here]), target.within(bone, located[1][here]))
        segments.append(
            Segment(
                name, branches, settings.class_of(branches), one, other, registered, vertices, closed, own
            )
        )
    return Segmentation(tuple(segments))


def _split_at(faces: Ints, edges: Ints, points: Floats) -> tuple[Ints, Ints]:
    """The faces split at the last points, which lie one on each of these edges."""
    found = find_edges(edges, np.stack(half_edges(faces), axis=1))
    middle = np.where(found >= 0, len(points) - len(edges) + found, -1)
    return split_faces(faces, middle.reshape(-1, 3), points)


def _cut(proxy: Proxy, embedding: SkeletonEmbedding, points: Floats) -> Cut:
    sections, count = embedding.sections, len(points)
    points = np.r_[points, sections.interpolate(points)]
    faces, proxy_face = _split_at(proxy.faces, sections.edges, points)
    rims = {}
    for bone in range(1, embedding.skeleton.bones):
        loop = np.arange(count, len(points))[sections.span(bone)]
        lag = arc_positions(points[loop, :3]) - embedding.splits[bone, :, None]
        corners = scipy.optimize.linear_sum_assignment(((lag + 0.5) % 1 - 0.5) ** 2)[1]
        loop, corners = np.roll(loop, -corners[0]), np.sort((corners - corners[0]) % len(loop))
        arc = arc_positions(points[loop, :3])
        rims[bone] = Rim(loop, np.interp(arc, np.r_[arc[corners], 1], np.arange(5)))
    return Cut(points, faces, proxy_face, sections.labels[faces.min(axis=1)], rims)


def _densified(source: Cut, target: Cut) -> Cut:
    """The source with its sections' edges halved wherever they would cut a corner of the target's."""
    for _ in range(DENSIFYING_ROUNDS):
        rims, edges, count = {}, [], len(source.points)
        for bone, (loop, turns) in source.rims.items():
            goal, ends = target.rims[bone], np.r_[turns, 4]
            curve = target.points[goal.loop]
            images = np.stack([np.interp(ends, goal.turns, axis, period=4) for axis in curve.T], axis=1)
            traced = np.stack([np.interp(goal.turns, ends, axis) for axis in images.T], axis=1)
            missed = goal.turns[lengths(traced - curve) > SECTION_TOLERANCE]
            at = np.unique(np.searchsorted(turns, missed, side="right"))
            edges.append(np.c_[loop[at - 1], loop[at % len(loop)]])
            rims[bone] = Rim(
                np.insert(loop, at, count + np.arange(len(at))),
                np.insert(turns, at, (ends[at - 1] + ends[at]) / 2),
            )
            count += len(at)
        if count == len(source.points):
            break
        halved = np.concatenate(edges)
        points = np.r_[source.points, source.points[halved].mean(axis=1)]
        faces, parent = _split_at(source.faces, halved, points)
        source = Cut(points, faces, source.proxy_face[parent], source.labels[parent], rims)
    return source
