"""Settings of the parameterize step."""

from dataclasses import dataclass

from tasks.model.errors import require
from tasks.model.segmentation import Method


@dataclass
class ParameterizeSettings:
    class1: Method
    class2: Method
    registration_weight: float
    refine: bool
    tolerance: float

    def __post_init__(self) -> None:
        require(0.01 <= self.tolerance <= 10, "parameterize.tolerance must be from 0.01 to 10.")
        require(
            0 <= self.registration_weight <= 100, "parameterize.registration_weight must be from 0 to 100."
        )

    def method_for(self, kind: int) -> Method:
        return self.class1 if kind == 1 else self.class2
