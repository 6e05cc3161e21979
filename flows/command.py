"""What a command is made of."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from flows.comparison import Shown


@dataclass(frozen=True)
class Config:
    name: str  # conf/<name>.yaml, whose defaults list starts with <name>_schema
    schema: type


@dataclass(frozen=True)
class Command(Config):
    job: Callable[[Any], Any]  # takes an instance of the schema
    outputs: Callable[[Any], Iterable[Path]]  # the files to list, given what the job returned
    summary: str
    examples: tuple[str, ...] = ()
    prefect: bool = False  # whether the job runs a flow, and so needs a server
    compare: Callable[[Any], "Shown"] | None = None  # what a sweep shows of a job; it needs output.dir
