"""Both proxies cut along their sections into matching segments."""

from dataclasses import dataclass
from enum import Enum

from tasks.model.arrays import Floats, Ints
from tasks.model.markers import PointPairs


class Method(Enum):
    quad_domain = "quad_domain"
    template_fit = "template_fit"


@dataclass(frozen=True, eq=False)
class Piece:
    """One character's side of a segment: a sphere with a hole for each section."""

    points: Floats  # [k, 3] in the rest frame, in units of the proxy's size
    faces: Ints
    proxy_face: Ints  # [m] the proxy triangle that holds each triangle
    borders: tuple[Ints, ...]  # each section's vertices from a split point on, with the piece on their left
    turns: tuple[Floats, ...]  # for those vertices, from 0 to 4: the split points are at whole numbers


@dataclass(frozen=True, eq=False)
class Segment:
    """Equal `turns` on the same border of the two pieces are the same point of the map."""

    name: str
    branches: int  # the number of neighbours
    kind: int  # the patent's class, 1 or 2
    source: Piece
    target: Piece
    registered: Floats  # [k, 3] where the registration puts the source piece's vertices
    vertices: Ints  # [k] their numbers in the whole cut source, which neighbours share along a section
    handles: tuple[int, int]  # handles of the source and of the target that were closed here
    landmarks: PointPairs  # those that lie on both pieces


@dataclass(frozen=True, eq=False)
class Segmentation:
    segments: tuple[Segment, ...]  # in the order of the skeleton's bones


@dataclass(frozen=True, eq=False)
class SegmentResult:
    """How one segment was mapped."""

    name: str
    branches: int
    kind: int
    method: Method
    patches: int  # quads of the base domain; 0 for a fit
    error: float  # RMS distance from the target piece to the mapped source piece, in % of sqrt(area)
    exception: str  # why it did not go by the book, or ""
