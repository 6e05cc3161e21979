"""Settings of the parameterize step."""

from dataclasses import dataclass

from tasks.model.errors import require
from tasks.model.segmentation import Method


@dataclass
class ParameterizeSettings:
    class1: Method = Method.quad_domain  # how terminals and junctions are mapped
    class2: Method = Method.template_fit  # how the other segments are mapped
    refine: bool = True  # false keeps the source's exact connectivity, as the patent does
    tolerance: float = 0.12  # % of the target's diagonal; triangles that miss it by more are split

    def __post_init__(self) -> None:
        require(0.01 <= self.tolerance <= 10, "parameterize.tolerance must be from 0.01 to 10.")

    def method_for(self, kind: int) -> Method:
        return self.class1 if kind == 1 else self.class2
