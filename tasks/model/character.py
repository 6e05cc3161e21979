"""An input, with all that its file says about it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.sequence import MeshSequence

if TYPE_CHECKING:  # converting a file need not wait for it
    import scipy.sparse as sp


@dataclass(frozen=True, eq=False)
class Skin:
    """The artist's rig. A rigid part has all of its weight on the bone that it is parented to."""

    names: tuple[str, ...]  # [B]
    parents: Ints  # [B] -1 for a root
    joints: Floats  # [B, 3] where each bone begins, in the bind pose
    weights: "sp.csr_matrix"  # [n, B] rows sum to 1
    idle: Mask  # [B] stands for a mesh beside a skinned one, which no bone or clip moves
    bind_pose: Floats  # [n, 3] upright, in the units of the frames
    nodes: Ints  # [B] their numbers in a glTF; none for other files
    binds: Floats  # [B, 4, 4] the world matrices of those in the bind pose


@dataclass(frozen=True, eq=False)
class Character(MeshSequence):
    parts: tuple[str, ...] = ()  # the names of the file's meshes, if it has any
    face_part: Ints | None = None  # [m] index into parts
    skin: Skin | None = None
    file_faces: Ints | None = None  # all of the file's triangles, if `faces` leaves some out

    @staticmethod
    def of(sequence: MeshSequence) -> "Character":
        return sequence if isinstance(sequence, Character) else Character(**vars(sequence))
