"""The target's own materials and UVs on the compatible mesh, whose triangles cross the target's seams."""

import numpy as np

from tasks.geometry.full_size import first_pose
from tasks.geometry.mesh import face_centres, lengths
from tasks.geometry.nearest import Surface
from tasks.model.appearance import Appearance
from tasks.model.arrays import Floats
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap


def carry_target(surface_map: SurfaceMap, target: MeshSequence) -> Appearance:
    """A triangle joins the side of the seam that holds its centre, whose UVs run on past the seam."""
    look, where, faces = target.appearance, surface_map.on_target, surface_map.faces
    if look is None:
        return Appearance()
    points = first_pose(target).astype(float)
    placed = where.interpolate(target.faces, points)
    start = where.face[faces[:, 0]]
    home = Surface.of(points, target.faces).walk(start, face_centres(placed, faces)).face

    def own(corner_data: Floats) -> Floats:
        return np.einsum("nk,nkd->nd", where.bary, corner_data[where.face])[faces].astype(np.float32)

    uvs = None
    if look.uvs is not None:
        corners, home_uvs = points[target.faces[home]], look.uvs[home]
        spans = placed[faces] - corners[:, :1]
        along_edges = spans @ np.linalg.pinv(corners[:, 1:] - corners[:, :1], rcond=1e-6)
        continued = home_uvs[:, :1] + along_edges @ (home_uvs[:, 1:] - home_uvs[:, :1])
        # A corner on the same side lies about where the home triangle's UVs would put it.
        uvs, reach = own(look.uvs), lengths(np.ptp(continued, axis=1))[:, None]
        across = lengths(uvs - continued) > reach / 2
        uvs[across] = continued[across]
    face_material = None if look.face_material is None else look.face_material[home]
    return Appearance(look.materials, face_material, uvs, None if look.colors is None else own(look.colors))
