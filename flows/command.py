"""What a command is made of."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tasks.model.errors import MeshmorphError

if TYPE_CHECKING:
    from flows.comparison import Shown


@dataclass(frozen=True)
class Config:
    name: str  # conf/<name>.yaml
    schema: type


@dataclass(frozen=True)
class Command(Config):
    job: Callable[[Any, str], Any]  # takes an instance of the schema, and its label in a sweep
    outputs: Callable[[Any], Iterable[Path]]  # the files to list, given what the job returned
    prefect: bool = False  # whether the job runs a flow, and so needs a server and has an output.dir
    compare: Callable[[Any], "Shown"] | None = None  # what a sweep shows of a job
    score: Callable[[Any], float] = lambda _: 0.0  # lower is better


class Stopped(SystemExit):
    """The command has failed. An error, if there is one, has yet to be said."""

    def __init__(self, error: MeshmorphError | None = None) -> None:
        super().__init__(1)
        self.error = error


@contextlib.contextmanager
def past_hydra() -> Iterator[None]:
    """Hydra would add lines to a job's error, and make a mere warning of a callback's."""
    try:
        yield
    except MeshmorphError as error:
        raise Stopped(error) from error
