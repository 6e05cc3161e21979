"""Carrying an input's materials, UVs and colours to triangles of the compatible mesh."""

from dataclasses import replace

import numpy as np

from tasks.model.appearance import Appearance
from tasks.model.arrays import Floats, Ints
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfacePoints


def carry_within(look: Appearance, parent: Ints, bary: Floats) -> Appearance:
    """To triangles that each lie in one of the input's, so that seams stay sharp."""
    return replace(look, shading=None).of_faces(parent).with_corners(lambda values: bary @ values)


def carry_across(mesh: MeshSequence, where: SurfacePoints, faces: Ints) -> Appearance:
    """To triangles that cross the input's seams, and whose vertices lie at `where` on it.

    A triangle joins the side of the seam that holds its centre, whose UVs run on past the seam.
    """
    from tasks.geometry.full_size import first_pose
    from tasks.geometry.mesh import face_centres, lengths
    from tasks.geometry.nearest import Surface

    look = mesh.appearance
    if look is None:
        return Appearance()
    points = first_pose(mesh).astype(float)
    placed = where.interpolate(mesh.faces, points)
    home = Surface.of(points, mesh.faces).walk(where.face[faces[:, 0]], face_centres(placed, faces)).face
    corners = points[mesh.faces[home]]
    along_edges = (placed[faces] - corners[:, :1]) @ np.linalg.pinv(
        corners[:, 1:] - corners[:, :1], rcond=1e-6
    )

    def own(corner_data: Floats) -> Floats:
        return np.einsum("nk,nkd->nd", where.bary, corner_data[where.face])[faces].astype(np.float32)

    def on_one_side(corner_uvs: Floats) -> Floats:
        uvs, at_home = own(corner_uvs), corner_uvs[home]
        continued = at_home[:, :1] + along_edges @ (at_home[:, 1:] - at_home[:, :1])
        # A corner on the same side lies about where the home triangle's UVs would put it.
        across = lengths(uvs - continued) > lengths(np.ptp(continued, axis=1))[:, None] / 2
        uvs[across] = continued[across]
        return uvs

    return Appearance(
        look.materials,
        None if look.face_material is None else look.face_material[home],
        None if look.uvs is None else on_one_side(look.uvs),
        None if look.colors is None else own(look.colors),
        None if look.alphas is None else own(look.alphas),
        tuple(map(on_one_side, look.uv_sets)),
    )
