"""The skinning step's tasks, which count under `export`."""

import numpy as np
import scipy.sparse as sp

from tasks.geometry.skinning import skinned
from tasks.geometry.topology import weighted_rows
from tasks.model.armature import Armature, BoneClip
from tasks.model.arrays import Floats, Ints
from tasks.model.morph import Morph
from tasks.model.rig import Skeleton
from tasks.model.sequence import MeshSequence
from tasks.model.skinned import BoneCurves, Examples, FittedSkin, key_shares
from tasks.model.surface import SurfaceMap
from tasks.runtime.task import step_task
from tasks.skinning.bones import fit_moves, fit_turns
from tasks.skinning.decompose import decompose, grounded
from tasks.skinning.gap import worst_gap

SWEEPS = 40

# An input's clip: its frames, or its bind pose and weights with the moves of its bones.
Played = MeshSequence | tuple[Floats, sp.csr_matrix, BoneClip]


def _drawn(surface: SurfaceMap, levels: Floats) -> Ints:
    """The triangles. Of two layers, a shape that never changes needs one."""
    if not surface.layered or len(levels) > 1:
        return surface.faces
    return surface.faces[(surface.target_parent >= 0) == bool(levels[0])]


def _mixes(surface: SurfaceMap, side: int, faces: Ints, count: int) -> sp.csr_matrix:
    """[N, count]: the vertices from those of an input."""
    where = (surface.on_source, surface.on_target)[side]
    return weighted_rows(faces[where.face], where.bary, count)


@step_task("export")
def fit_skin(
    examples: Examples,
    morph: Morph,
    surface: SurfaceMap,
    faces: tuple[Ints, ...],
    armatures: tuple[Armature, ...],
    skeleton: Skeleton,
    up: Floats,
    ground: float,
) -> tuple[FittedSkin, BoneCurves]:
    """The skin, and the result's own clip. `armatures` are the patent's, on inputs with these `faces`."""
    shape, frames, levels = morph.timeline.shape_weight, morph.sequence, examples.levels
    weights = sum(
        (levels.mean() if side else 1 - levels.mean())
        * _mixes(surface, side, faces[side], len(own.points))
        @ own.weights
        @ sp.identity(len(skeleton.names), format="csr")[own.filed]
        for side, own in enumerate(armatures)
    )
    skin = decompose(examples, np.unique(_drawn(surface, levels)), weights, skeleton)
    (skin, lifts), shares = grounded(skin, up, ground), key_shares(levels, shape)
    moves = examples.played[:, np.r_[: skin.named, skin.parents[skin.named :]]]
    moves[..., :3, 3] -= np.einsum("tbij,tj->tbi", moves[..., :3, :3], shares @ lifts)
    nodes = skin.nodes
    moves = fit_moves(
        skin.keys[:, nodes], shares, frames.vertices[:, nodes], skin.weights[nodes], moves, SWEEPS
    )
    return skin, BoneCurves(
        "morph" if len(levels) > 1 or not levels[0] else "transfer", frames.fps, moves, shape
    )


@step_task("export")
def measure_skin(skin: FittedSkin, curves: BoneCurves, morph: Morph, surface: SurfaceMap) -> float:
    return worst_gap(skin, curves, morph.sequence.vertices, _drawn(surface, skin.levels))


@step_task("export")
def fit_clip(
    name: str,
    played: Played,
    side: int,
    placement: Floats,
    faces: Ints,
    skin: FittedSkin,
    surface: SurfaceMap,
) -> BoneCurves:
    """A clip of the input on this `side`, which has these `faces`. The skin must have that input's shape."""
    count = played.vertices.shape[1] if isinstance(played, MeshSequence) else len(played[0])
    mixes = _mixes(surface, side, faces, count)[skin.nodes]
    needed = np.unique(mixes.indices)
    if isinstance(played, MeshSequence):
        frames, fps = played.vertices[:, needed], played.fps
    else:
        frames, fps = skinned(played[0][needed], played[1][needed], played[2].moves), played[2].fps
    mixes = mixes[:, needed]
    posed = np.array([mixes @ frame for frame in frames]) @ placement[:3, :3].T + placement[:3, 3]
    rest, weights = skin.keys[-side, skin.nodes], skin.weights[skin.nodes]
    moves = fit_turns(rest, posed, weights, skin.joints[-side], skin.parents)
    curves = BoneCurves(name, fps, moves, np.full(len(moves), float(side)), any_shape=len(skin.levels) > 1)
    if curves.any_shape:
        return curves
    return curves._replace(
        moves=fit_moves(rest[None], np.ones((len(moves), 1)), posed, weights, moves, SWEEPS)
    )
