"""What a limb is to its body."""

from enum import Enum


class Role(Enum):
    head = "head"
    tail = "tail"
    fore = "fore"  # an arm, a foreleg or a bird's wing
    hind = "hind"
    other = "other"  # a tusk, or a spider's middle legs


AXIAL = Role.head, Role.tail


class Slot(Enum):
    """The places of the vertebrate body plan. Limbs in the same slot of two bodies become each other."""

    head = 0
    tail = 1
    left_fore = 2
    right_fore = 3
    left_hind = 4
    right_hind = 5

    @property
    def role(self) -> Role:
        return Role(self.name.rpartition("_")[2])

    @property
    def side(self) -> int:
        """1 on the left, -1 on the right, 0 in the middle."""
        return self.name.startswith("left") - self.name.startswith("right")
