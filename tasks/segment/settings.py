"""Settings of the segment step."""

from dataclasses import dataclass

from tasks.model.errors import require


@dataclass
class SegmentSettings:
    junction_branches: int
    terminal_class: int

    def __post_init__(self) -> None:
        require(self.junction_branches >= 2, "segment.junction_branches must be at least 2.")
        require(self.terminal_class in (1, 2), "segment.terminal_class must be 1 or 2.")

    def class_of(self, branches: int) -> int:
        if branches == 1:
            return self.terminal_class
        return 1 if branches >= self.junction_branches else 2
