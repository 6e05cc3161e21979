"""Correspondences given by the user."""

from dataclasses import dataclass

from tasks.model.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Markers:
    """Matching points in frame 0 of both inputs. Vertex numbers are resolved to points when read."""

    source: Floats  # [k, 3]
    target: Floats  # [k, 3]
    rows: Ints  # [k] the line of the file that gave each pair, counted from 1
