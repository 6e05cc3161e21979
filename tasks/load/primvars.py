"""Values that USD and Alembic hold for a whole mesh, or for each of its polygons, vertices or corners."""

from typing import NamedTuple

import numpy as np

from tasks.model.arrays import Floats, Ints


class Primvar(NamedTuple):
    name: str
    interpolation: str  # by USD's names
    values: Floats  # [k, width]


class Corners(NamedTuple):
    sizes: Ints  # of each polygon
    indices: Ints  # the vertex at every corner of the polygons
    corners: Ints  # [m, 3] each triangle's places in `indices`

    def values(self, primvar: Primvar | None, width: int, notes: list[str]) -> Floats | None:
        """[m, 3, width]"""
        if primvar is None:
            return None
        polygon = np.repeat(np.arange(len(self.sizes)), self.sizes)[self.corners]
        places = {"constant": 0 * self.corners, "uniform": polygon, "faceVarying": self.corners}
        places |= dict.fromkeys(("vertex", "varying"), self.indices[self.corners])
        rows, values = places.get(primvar.interpolation), primvar.values
        if rows is None or values.shape[1] < width or rows.max() >= len(values):
            notes.append(f"The primvar {primvar.name} does not fit its mesh, and is left out.")
            return None
        return np.nan_to_num(values[:, :width], posinf=0, neginf=0)[rows]
