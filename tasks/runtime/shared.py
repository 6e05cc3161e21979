"""Large arguments, which Prefect should neither search for futures nor pickle for each task."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast
from uuid import UUID

from prefect.utilities.annotations import opaque

from tasks.model.errors import MeshmorphError
from tasks.runtime.cache import current_place, store_of
from tasks.runtime.store import Miss

T = TypeVar("T")
Place = tuple[Path, UUID | None]


@dataclass(frozen=True, eq=False)
class Shared:
    held: Any  # Prefect takes the `opaque` off before the task starts
    place: Place

    @property
    def value(self) -> Any:
        return self.held.unwrap() if isinstance(self.held, opaque) else self.held

    def __reduce__(self) -> tuple[type, tuple[str, Place]]:
        """Another process is sent a digest, and reads the value from the cache, once."""
        return Sent, (store_of(*self.place).keep(self.value), self.place)


@dataclass(frozen=True, eq=False)
class Sent:
    digest: str
    place: Place

    @property
    def value(self) -> Any:
        try:
            return store_of(*self.place).get(self.digest)
        except Miss:
            raise MeshmorphError(
                f"A worker cannot read its input from {self.place[0]}. Set cache.dir to shared storage, "
                "and do not clear it during a run."
            ) from None


def shared(value: T) -> T:
    """The task receives the value itself."""
    return cast(T, Shared(opaque(value), current_place()))
