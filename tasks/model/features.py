"""What a character has that should meet its like on another: eyes, ears, a mouth, borders."""

from dataclasses import dataclass
from enum import Enum

from tasks.model.arrays import Ints
from tasks.model.surface import SurfacePoints


class Kind(Enum):
    """The values are how a note names them."""

    eye = "the eyes"
    nostril = "the nostrils"
    nose = "the noses"
    mouth = "the mouths"
    ear = "the ears"
    horn = "the horns"
    border = "borders"


@dataclass(frozen=True, eq=False)
class Site:
    """One eye, or one ear."""

    on_proxy: SurfacePoints  # [1] its middle, or a protrusion's tip
    on_input: SurfacePoints | None  # [1] the same place, where it is finer than the proxy and not a hole
    rim: Ints  # of a hole: welded vertices of the input, with the surface on their left; otherwise empty
    lid: Ints  # of a hole in a face: vertices round its visible opening, evenly spaced along the rim


@dataclass(frozen=True, eq=False)
class Feature:
    """Lengths are in units of the proxy's size."""

    kind: Kind
    sites: tuple[Site, ...]  # one, or the left and the right
    radius: float
    reach: float  # how far from it a rough fit may leave its partner
