"""Patent step 2-4: the compatible mesh, with every vertex located on both of the user's meshes."""

from dataclasses import replace

import numpy as np

from tasks.model.anatomy import Anatomy
from tasks.model.markers import Ties
from tasks.model.plan import Guide
from tasks.model.segmentation import Segmentation
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap, SurfacePoints
from tasks.parameterize.assemble import assemble
from tasks.parameterize.body import Body
from tasks.parameterize.drape import drape
from tasks.parameterize.merge import sew, smooth_seams
from tasks.parameterize.pins import drag, hole_pins, marker_pins, on_bodies, split_at_markers
from tasks.parameterize.segment_map import SegmentMap
from tasks.parameterize.settings import ParameterizeSettings
from tasks.parameterize.settle import settle


def compatible_mesh(
    sequences: tuple[MeshSequence, ...],
    anatomies: tuple[Anatomy, ...],
    rest: tuple[int, int],
    guide: Guide,
    segmentation: Segmentation,
    maps: tuple[SegmentMap, ...],
    ties: Ties | None,
    settings: ParameterizeSettings,
) -> SurfaceMap:
    if ties is not None and ties.same_mesh:
        return _identity(sequences[0], anatomies[0])
    source, target = (
        Body(sequences[side], anatomies[side], rest[side], settings.tolerance, plump=side == 1)
        for side in range(2)
    )
    marked = np.zeros((0, 2), np.int64) if ties is None else ties.proxy_vertices
    coarse = sew(segmentation, [part.draft for part in maps], source.coarse.surface, target.coarse.surface)
    coarse = smooth_seams(
        coarse, source.coarse, target.coarse, guide, marked, (anatomies[0].mirror, anatomies[1].mirror)
    )

    most = _most_vertices(source, target) if settings.refine else 0
    sheet, body = drape(coarse, source, target, most), source.proxy.body
    if ties is not None:
        sheet = split_at_markers(sheet, source, target, ties, most)
    held, goals = hole_pins(sheet, source, target)
    if ties is not None:
        vertices, places = marker_pins(sheet, source, target, ties)
        held, goals = np.r_[held, vertices], np.r_[goals, places]
    sheet = drag(sheet, sheet.faces[body[sheet.parent]], target, held, goals)
    # Separate pieces would drift apart, since nothing joins them.
    sheet = settle(
        sheet, source, target, np.arange(len(sheet.source)) if source.proxy.wrapped else held, most
    )
    if ties is not None:
        sheet = drag(
            sheet, sheet.faces[body[sheet.parent]], target, *marker_pins(sheet, source, target, ties)
        )
    surface = assemble(sheet, source, target, settings.refine)
    if ties is not None and (count := int((~on_bodies(source, target, ties)).sum())):
        note = f"{count} of the markers are followed only roughly: they lie on loose shells."
        return replace(surface, notes=(*surface.notes, note))
    return surface


def _identity(mesh: MeshSequence, anatomy: Anatomy) -> SurfaceMap:
    corners = SurfacePoints.at_vertices(mesh.faces, mesh.vertices.shape[1])
    note = "Both clips have the same mesh, so each vertex maps to itself."
    return SurfaceMap(
        anatomy.proxy.outward(mesh.faces), corners, corners, np.arange(len(mesh.faces)), (note,)
    )


def _most_vertices(source: Body, target: Body) -> int:
    """So many that the result has at most twice the vertices of both inputs, leftovers and seams counted."""
    has_seams = (source.proxy.welded != np.arange(len(source.points))).any()
    in_pieces = source.proxy.wrapped or target.proxy.wrapped
    spare = len(source.points) + len(target.points) + len(target.vertices) * 2 // 3
    return len(source.points) + spare // (2 if has_seams or in_pieces else 1)
