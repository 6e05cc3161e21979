"""Patent step 2-4: the compatible mesh, with every vertex located on both of the user's meshes."""

from dataclasses import replace

import numpy as np

from tasks.geometry.parallel import side_by_side
from tasks.model.anatomy import Anatomy
from tasks.model.correspondence import DigitPair
from tasks.model.markers import Landmarks
from tasks.model.sequence import MeshSequence
from tasks.model.surface import CoarseMap, SurfaceMap, SurfacePoints
from tasks.remesh.assemble import assemble
from tasks.remesh.creases import follow_creases
from tasks.remesh.fine_surface import FineSurface
from tasks.remesh.lift import lift_map
from tasks.remesh.pins import on_bodies, pinned, repinned
from tasks.remesh.refine import refine

# Of the vertices that may be added, the share that lifting may use, and lifting and refining together.
LIFTING, REFINING = 0.35, 0.6


def compatible_mesh(
    sequences: tuple[MeshSequence, ...],
    anatomies: tuple[Anatomy, ...],
    coarse: CoarseMap | None,
    landmarks: Landmarks | None,
    digits: tuple[DigitPair, ...],
    may_add: bool,
    tolerance: float,
) -> SurfaceMap:
    """Unless it `may_add` vertices, it has the source's. `tolerance` is in % of the target's diagonal."""
    if coarse is None:
        return _identity(sequences[0], anatomies[0])
    source, target = side_by_side(
        FineSurface, sequences, anatomies, [tolerance] * 2, (False, True), [digits, ()]
    )
    count, spare = len(source.points), _spare_vertices(source, target) if may_add else 0
    most = count + spare
    mesh = lift_map(coarse, source, target, count + int(LIFTING * spare))
    mesh, held = pinned(mesh, source, target, landmarks, digits, most)
    # Separate pieces would drift apart, since nothing joins them.
    held = np.arange(len(mesh.source)) if source.proxy.wrapped else held
    mesh = refine(mesh, source, target, held, count + int(REFINING * spare))
    mesh = repinned(mesh, source, target, landmarks)
    mesh = follow_creases(mesh, source, target, most)
    surface = assemble(mesh, source, target, may_add)
    if landmarks is not None and (loose := int((~on_bodies(source, target, landmarks)).sum())):
        note = f"{loose} of the markers are followed only roughly: they lie on loose shells."
        return replace(surface, notes=(*surface.notes, note))
    return surface


def _identity(mesh: MeshSequence, anatomy: Anatomy) -> SurfaceMap:
    corners = SurfacePoints.at_vertices(mesh.faces, mesh.vertices.shape[1])
    note = "Both clips have the same mesh, so each vertex maps to itself."
    own = np.arange(len(mesh.faces))
    return SurfaceMap(
        anatomy.proxy.outward(mesh.faces), corners, corners, own, np.full(len(own), -1), (note,)
    )


def _spare_vertices(source: FineSurface, target: FineSurface) -> int:
    """So many that the result has at most twice the vertices of both inputs, with all parts and seams."""
    has_seams = (source.proxy.welded != np.arange(len(source.points))).any()
    in_pieces = source.proxy.wrapped or target.proxy.wrapped
    spare = len(source.points) + len(target.points) + len(target.vertices) * 2 // 3
    return spare // (2 if has_seams or in_pieces else 1)
