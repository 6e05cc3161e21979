"""An input at full resolution, beside its proxy."""

from functools import cached_property

import numpy as np

from tasks.geometry.mesh import area_normals, diagonal, face_areas, face_centres, lengths, vertex_normals
from tasks.geometry.nearest import Surface
from tasks.geometry.substrate import COARSE_TOLERANCE, FACING_REACH, Substrate
from tasks.geometry.topology import border, shells
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.correspondence import DigitPair
from tasks.model.proxy import Binding
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfacePoints
from tasks.remesh.compatible_mesh import CompatibleMesh

BURIED = 0.01
PADDING = 0.002


POSES = 4


class FineSurface:
    """The welded, outward-facing main surface of an input in its most relaxed frame, in units of its size."""

    def __init__(
        self,
        sequence: MeshSequence,
        anatomy: Anatomy,
        tolerance: float,
        is_target: bool,
        digits: tuple[DigitPair, ...],
    ) -> None:
        """`tolerance` is in % of the diagonal."""
        proxy = self.proxy = anatomy.proxy
        self.input_faces = sequence.faces
        self.points = proxy.pose.astype(float) / proxy.size
        self.faces = proxy.welded[proxy.outward(sequence.faces)]
        on_digits = np.concatenate([np.arange(0), *(pair.source.vertices for pair in digits)])
        self._on_digit = np.asarray(np.isin(sequence.faces, on_digits).any(axis=1))
        self.thinness = proxy.anchors.interpolate(proxy.faces, anatomy.thinness)
        if is_target:  # it also keeps a few `poses` [n, F, 3], to check the mesh against
            frames = anatomy.frames[_most_unlike(anatomy)]
            self.poses = (
                np.stack([sequence.vertices[frame] for frame in frames], axis=1, dtype=float) / proxy.size
            )
            # Padding parts the two sides of an ear, so that a point is never taken for one on the other.
            normals = vertex_normals(self.points, self.faces[proxy.body])[proxy.welded]
            self.points += PADDING * self.thinness[:, None] * normals
        surface = Surface.of(self.points, self.faces[proxy.body])
        self.vertices = np.flatnonzero(np.diff(surface.starts))
        self.fine = Substrate.of(surface, tolerance / 100 * diagonal(self.points[self.vertices]))
        self.coarse = Substrate.of(Surface.of(proxy.carrier @ self.points, proxy.faces), COARSE_TOLERANCE)
        self._seats = surface.face_at(proxy.welded[proxy.input_near(np.arange(proxy.carrier.shape[0]))])

    @cached_property
    def on_rim(self) -> Mask:
        """The vertices on the borders of the main surface."""
        return np.bincount(border(self.fine.surface.faces)[0], minlength=len(self.points)) > 0

    def lying(self, mesh: CompatibleMesh) -> Mask:
        """The triangles of a mesh made from this body that are to lie on the other: its visible surface."""
        lying = self.proxy.body[mesh.parent]
        if self.proxy.wrapped:
            centres, skin = face_centres(mesh.source, mesh.faces), self.coarse.surface
            above = skin.nearest(centres)
            outward = (area_normals(mesh.source, mesh.faces) * skin.normals[above.face]).sum(axis=1) > 0
            corners = lengths(skin.at(skin.nearest(mesh.source)) - mesh.source)[mesh.faces]
            depth = np.minimum(lengths(skin.at(above) - centres), corners.min(axis=1))
            # The skin may span the gaps between fingers, whose sides are not buried for that.
            lying &= outward & (depth < BURIED) | self._on_digit[mesh.parent]
        return lying

    def seated(self, points: Floats) -> Floats:
        """These points, which begin with its vertices, with each attachment at the place that holds it."""
        vertices, points = (
            np.unique(self.faces[self.proxy.binding == Binding.attachment.value]),
            points.copy(),
        )
        points[vertices] = self.coarse.surface.at(self.proxy.anchors[vertices])
        return points

    def lift(self, where: SurfacePoints) -> SurfacePoints:
        """Points of the proxy, moved to the real surface."""
        points, normals = self.coarse.surface.at(where), self.coarse.facing(where)
        if self.proxy.wrapped:
            return self.fine.surface.nearest(points, normals, FACING_REACH)
        return self.fine.surface.walk(
            self._seats[where.nearest_vertex(self.proxy.faces)], points, normals, FACING_REACH
        )

    @cached_property
    def loose_shells(self) -> list[Ints]:
        """The triangles of each, largest first."""
        rows = np.flatnonzero(self.proxy.loose & ~np.isin(self.faces[:, 0], self.vertices))
        shell = shells(len(self.points), self.faces[rows])
        areas = np.bincount(shell, face_areas(self.points, self.faces[rows]))
        groups = np.split(rows[np.argsort(shell, kind="stable")], np.cumsum(np.bincount(shell)))
        return [groups[number] for number in np.argsort(-areas, kind="stable") if areas[number] > 0]

    @cached_property
    def whole(self) -> Surface:
        """With its loose shells, so that the triangles have the user's numbers."""
        return Surface.of(self.points, self.faces)

    def on_whole(self, where: SurfacePoints) -> SurfacePoints:
        """Points of the fine surface, on the `whole`."""
        return SurfacePoints(np.flatnonzero(self.proxy.body)[where.face], where.bary.copy())

    def on_input(self, where: SurfacePoints) -> SurfacePoints:
        """Points of the `whole`, on the triangles as the user wound them."""
        inward = self.proxy.inward[where.face, None]
        return SurfacePoints(where.face, np.where(inward, where.bary[:, [0, 2, 1]], where.bary))


def _most_unlike(anatomy: Anatomy) -> list[int]:
    """The most relaxed of the sampled frames, the first, and those that add the most new strain."""
    one, other = (anatomy.poses.take(anatomy.proxy.faces[:, corner], 1) for corner in range(2))
    spans = np.log(lengths(one - other) + 1e-9)
    chosen, gaps = [anatomy.typical], np.inf
    while len(chosen) < POSES:
        gaps = np.minimum(gaps, (spans - spans[chosen[-1]]) ** 2)
        chosen.append(int(gaps.sum(axis=1).argmax()) if 0 in chosen else 0)
    return sorted(set(chosen))
