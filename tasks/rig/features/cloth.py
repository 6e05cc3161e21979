"""Give a sheet a body that can be fitted. Its proxy has none: what closes the border lies in the sheet."""

from dataclasses import replace

import numpy as np

from tasks.geometry.laplacian import cotangent_weights, harmonic, laplacian
from tasks.geometry.mesh import vertex_areas
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Ints
from tasks.model.features import Kind


def as_cloth(anatomy: Anatomy, rim: Ints, front: Floats) -> Anatomy:
    """With a smooth pillow on the rim for its `stand_in`. Folds come and go, so they are no features."""
    points, faces, carrier = anatomy.points, anatomy.proxy.faces, anatomy.proxy.carrier
    weights = cotangent_weights(points, faces)
    # A vertex of the sheet is a mix of three at most, and one behind it of the whole rim.
    behind = carrier[:, rim].getnnz(axis=1) > 3
    seam = ~behind & (weights @ behind > 0)
    if not seam.any():
        return anatomy
    load = np.c_[np.zeros_like(points), vertex_areas(points, faces)]
    solved = harmonic(laplacian(weights), seam, np.c_[points, np.zeros(len(points))], load)
    heights, plain = np.sqrt(solved[:, 3].clip(0)) * np.where(behind, -1, 1), np.zeros(len(points))
    return replace(
        anatomy,
        stand_in=solved[:, :3] + heights[:, None] * front,
        features=tuple(feature for feature in anatomy.features if feature.kind is Kind.border),
        relief=plain,
        thinness=plain,
        mirror=None,
    )
