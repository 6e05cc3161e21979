"""Stand a bind pose as its file shows the character. It is stored in axes and units of its own."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from tasks.geometry.frames import sampled_frames
from tasks.geometry.mesh import lengths, vertex_areas
from tasks.geometry.rotations import best_rotation
from tasks.model.arrays import Floats, Ints
from tasks.model.character import Skin

SAME_POSE = 0.02  # of the size: the largest RMS difference


def upright(skin: Skin, faces: Ints, frames: Floats, standing: Floats) -> Skin | None:
    """Turned like the pose `standing`, and as large as in the `frames`. None if the bind pose is unusable."""
    areas = vertex_areas(skin.bind_pose, faces)
    if not (np.isfinite(skin.joints).all() and 0 < areas.sum() < np.inf):
        return None
    spans = [
        lengths(points[faces[:, 0]] - points[faces[:, 1]])
        for points in frames[sampled_frames(len(frames), 8)]
    ]
    own = lengths(skin.bind_pose[faces[:, 0]] - skin.bind_pose[faces[:, 1]])
    scale = float(np.median(np.median(spans, axis=0)[own > 0] / own[own > 0]))
    if not 0 < scale < np.inf:
        return None
    if not 0 < np.ptp(standing, axis=0).max() < np.inf:
        standing = frames[len(frames) // 2]
    share = areas / areas.sum()
    one, other = (points - share @ points for points in (skin.bind_pose, standing.astype(float)))
    one, other = (points / np.sqrt(share @ lengths(points) ** 2 + 1e-300) for points in (one, other))
    rotation = best_rotation(one, other, share)
    if share @ lengths(one @ rotation.T - other) ** 2 > SAME_POSE**2:
        # Another pose only hints at the turn. Artists model along the axes.
        turns = Rotation.create_group("O").as_matrix().round()
        rotation = turns[(turns * rotation).sum(axis=(1, 2)).argmax()]
    placement = scale * rotation.T
    binds = np.concatenate([placement.T @ skin.binds[:, :3], skin.binds[:, 3:]], axis=1)
    return replace(skin, joints=skin.joints @ placement, bind_pose=skin.bind_pose @ placement, binds=binds)
