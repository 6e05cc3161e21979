"""Splits a mesh's vertices wherever its look jumps: at UV seams, material borders and hard edges."""

from dataclasses import dataclass, replace

import numpy as np

from tasks.geometry.full_size import first_pose
from tasks.geometry.mesh import interpolated
from tasks.model.appearance import FLAT
from tasks.model.arrays import Floats, Ints
from tasks.model.report import Wedges
from tasks.model.sequence import MeshSequence
from tasks.model.surface import Subdivision, SurfaceMap, SurfacePoints
from tasks.report.coarsen import welded
from tasks.report.display_colors import Colorings, display_colors
from tasks.report.textures import Textures

STEPS = 8192  # colours and UVs that round alike at this many steps are the same


@dataclass(frozen=True, eq=False)
class Origins:
    """The inputs' triangles from which those of a mesh take their look."""

    sequences: tuple[MeshSequence, ...]
    subdivisions: dict[int, Subdivision]  # by side
    fading: bool = False  # the source's look fades into the target's. Otherwise each triangle has one.
    layer: Ints | None = None  # [n] for two layers: the side of each vertex
    home: Floats | None = None  # [n, 3] and its place on that side

    @staticmethod
    def of_input(sequences: tuple[MeshSequence, ...], side: int, faces: Ints) -> "Origins":
        """`faces` are that input's own, however they are wound."""
        rows, same = np.arange(len(faces)), faces[:, :, None] == sequences[side].faces[:, None]
        bary = same / same.sum(axis=2, keepdims=True, dtype=np.float32)
        return Origins(sequences, {side: Subdivision(rows, rows, bary)})

    @staticmethod
    def of_morph(sequences: tuple[MeshSequence, ...], surface_map: SurfaceMap) -> "Origins | None":
        """None if there is no look to take."""
        if not (surface_map.layered or any(sequence.appearance for sequence in sequences)):
            return None
        source, target = surface_map.on_source, surface_map.on_target
        identical = (
            (sequences[0].faces, sequences[1].faces),
            (source.face, target.face),
            (source.bary, target.bary),
        )
        if not surface_map.layered and all(np.array_equal(*pair) for pair in identical):
            surface_map = replace(surface_map, target_parent=surface_map.source_parent)
        subdivisions = {side: surface_map.subdivision(side, sequences[side].faces) for side in (0, 1)}
        if not surface_map.handover:
            return Origins(sequences, subdivisions, fading=True)
        layer = surface_map.handover.layer
        one, other = (
            interpolated(first_pose(clip), clip.faces, on)
            for clip, on in zip(sequences, (source, target), strict=True)
        )
        return Origins(sequences, subdivisions, False, layer, np.where(layer[:, None], other, one))


def smooth_wedges(faces: Ints, colorings: list[Floats]) -> Wedges:
    """One for each vertex, with these colours [k, 3] and no texture."""
    vertex = np.arange(len(colorings[0]))
    paint = np.zeros((len(colorings), len(vertex), 6), np.float32)
    paint[..., :3], paint[..., 5] = colorings, -1
    return Wedges(faces, vertex, paint, vertex[:, None], np.ones((len(vertex), 1), np.float32))


def split_wedges(faces: Ints, origins: Origins, colorings: Colorings) -> Wedges:
    """The `colorings` serve where a triangle fades to or from an input that it does not subdivide."""
    textures, count = Textures(origins.sequences), len(faces)
    if not origins.fading:
        paint: Floats = np.zeros((1, count, 3, 6), np.float32)
    else:
        paint = smooth_wedges(faces, colorings(np.arange(faces.max() + 1))).paint[:, faces]
    groups = np.repeat(faces[..., None], 3, axis=2)
    shares: Floats = np.full((count, 3, 3), 1 / 3, np.float32)
    for side, (rows, parent, bary) in origins.subdivisions.items():
        sequence = origins.sequences[side]
        corners = SurfacePoints(np.repeat(parent, 3), bary.reshape(-1, 3))
        paint[side if origins.fading else 0, rows] = _paint(sequence, side, corners, textures).reshape(
            -1, 3, 6
        )
        # A single layer that was refined takes shapes that the source's few normals cannot show.
        if not origins.fading or (side == 0 and count == len(sequence.faces)):
            groups[rows], shares[rows] = 2 * _smoothing_groups(sequence)[parent, None] + side, bary
    paint, groups, shares = paint.reshape(len(paint), -1, 6), groups.reshape(-1, 3), shares.reshape(-1, 3)

    # Random values for the groups interpolate alike on both sides of an edge only if it is smooth.
    random = np.random.default_rng(0)
    smoothing = np.einsum("ck,ckd->cd", shares, random.random((groups.max() + 1, 2), np.float32)[groups])
    keys = faces.ravel() * random.integers(1 << 62)
    for values in (*paint, smoothing):
        keys += np.rint(STEPS * values.clip(-1e9, 1e9)).astype(np.int64) @ random.integers(
            1 << 62, size=values.shape[1]
        )
    _, first, wedge = np.unique(keys, return_index=True, return_inverse=True)
    order = np.lexsort((first, faces.ravel()[first]))
    first, wedge = first[order], np.argsort(order)[wedge]
    return Wedges(wedge.reshape(-1, 3), faces.ravel()[first], paint[:, first], groups[first], shares[first])


def _paint(sequence: MeshSequence, side: int, where: SurfacePoints, textures: Textures) -> Floats:
    """[k, 6] as in `Wedges`."""
    paint, look = np.zeros((len(where), 6), np.float32), sequence.appearance
    untextured = look and replace(sequence, appearance=replace(look, uvs=None))
    paint[:, :3], paint[:, 5] = display_colors(untextured or sequence, side, where), -1
    if look and look.uvs is not None and look.face_material is not None:
        paint[:, 5] = np.array(list(map(textures.number, look.materials)))[look.face_material[where.face]]
        paint[:, 3:5] = np.einsum("nk,nkd->nd", where.bary, look.uvs[where.face]) * (paint[:, 5:] >= 0)
    return paint


def _smoothing_groups(sequence: MeshSequence) -> Ints:
    """[m, 3] a number that the corners with one normal share."""
    vertex, shading = (
        welded(first_pose(sequence), sequence.faces),
        sequence.appearance and sequence.appearance.shading,
    )
    if not shading:
        return vertex
    own = -1 - np.arange(vertex.size).reshape(-1, 3)
    keys = np.where(shading.groups == FLAT, own, vertex << 32 | shading.groups.astype(np.uint32))
    return np.unique(keys.ravel(), return_inverse=True)[1].reshape(-1, 3)
