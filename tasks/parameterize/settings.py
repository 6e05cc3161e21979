"""Settings of the parameterize step."""

from dataclasses import dataclass

from tasks.model.errors import require
from tasks.model.segmentation import Method

FEWEST_TRIANGLES = 500


@dataclass
class ParameterizeSettings:
    class1: Method
    class2: Method
    registration_weight: float
    refine: bool
    tolerance: float
    layers: int | None
    max_triangles: int | None

    def __post_init__(self) -> None:
        require(0.01 <= self.tolerance <= 10, "parameterize.tolerance must be from 0.01 to 10.")
        require(
            self.max_triangles is None or self.max_triangles >= FEWEST_TRIANGLES,
            f"parameterize.max_triangles must be {FEWEST_TRIANGLES} or more, or null.",
        )
        require(self.layers in (None, 1, 2), "parameterize.layers must be 1, 2 or null.")
        require(
            self.refine or self.layers != 2,
            "parameterize.layers=2 adds the target's triangles, which parameterize.refine=false rules out.",
        )
        require(
            0 <= self.registration_weight <= 100, "parameterize.registration_weight must be from 0 to 100."
        )

    def method_for(self, kind: int) -> Method:
        return self.class1 if kind == 1 else self.class2
