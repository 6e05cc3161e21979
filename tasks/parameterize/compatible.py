"""Patent step 2-4: the compatible mesh, with every vertex located on both of the user's meshes."""

from dataclasses import replace

import numpy as np

from tasks.model.anatomy import Anatomy
from tasks.model.markers import Ties
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap, SurfacePoints
from tasks.parameterize.assemble import assemble
from tasks.parameterize.body import Body
from tasks.parameterize.creases import follow_creases
from tasks.parameterize.drape import drape
from tasks.parameterize.merge import CoarseMap
from tasks.parameterize.pins import drag, hole_pins, marker_pins, on_bodies, split_at_markers
from tasks.parameterize.settings import ParameterizeSettings
from tasks.parameterize.settle import settle
from tasks.runtime.threads import side_by_side

# Of the vertices that may be added, the share that draping may use, and draping and settling together.
DRAPING, SETTLING = 0.35, 0.6


def compatible_mesh(
    sequences: tuple[MeshSequence, ...],
    anatomies: tuple[Anatomy, ...],
    coarse: CoarseMap | None,
    ties: Ties | None,
    settings: ParameterizeSettings,
) -> SurfaceMap:
    if coarse is None:
        return _identity(sequences[0], anatomies[0])
    source, target = side_by_side(Body, sequences, anatomies, [settings.tolerance] * 2, (False, True))
    count, spare = len(source.points), _spare_vertices(source, target) if settings.refine else 0
    most = count + spare
    sheet, body = drape(coarse, source, target, count + int(DRAPING * spare)), source.proxy.body
    if ties is not None:
        sheet = split_at_markers(sheet, source, target, ties, most)
    held, goals = hole_pins(sheet, source, target)
    if ties is not None:
        vertices, places = marker_pins(sheet, source, target, ties)
        held, goals = np.r_[held, vertices], np.r_[goals, places]
    sheet = drag(sheet, sheet.faces[body[sheet.parent]], target, held, goals)
    # Separate pieces would drift apart, since nothing joins them.
    held = np.arange(len(sheet.source)) if source.proxy.wrapped else held
    sheet = settle(sheet, source, target, held, count + int(SETTLING * spare))
    if ties is not None:
        sheet = drag(
            sheet, sheet.faces[body[sheet.parent]], target, *marker_pins(sheet, source, target, ties)
        )
    sheet = follow_creases(sheet, source, target, most)
    surface = assemble(sheet, source, target, settings.refine)
    if ties is not None and (loose := int((~on_bodies(source, target, ties)).sum())):
        note = f"{loose} of the markers are followed only roughly: they lie on loose shells."
        return replace(surface, notes=(*surface.notes, note))
    return surface


def _identity(mesh: MeshSequence, anatomy: Anatomy) -> SurfaceMap:
    corners = SurfacePoints.at_vertices(mesh.faces, mesh.vertices.shape[1])
    note = "Both clips have the same mesh, so each vertex maps to itself."
    return SurfaceMap(
        anatomy.proxy.outward(mesh.faces), corners, corners, np.arange(len(mesh.faces)), (note,)
    )


def _spare_vertices(source: Body, target: Body) -> int:
    """So many that the result has at most twice the vertices of both inputs, leftovers and seams counted."""
    has_seams = (source.proxy.welded != np.arange(len(source.points))).any()
    in_pieces = source.proxy.wrapped or target.proxy.wrapped
    spare = len(source.points) + len(target.points) + len(target.vertices) * 2 // 3
    return spare // (2 if has_seams or in_pieces else 1)
