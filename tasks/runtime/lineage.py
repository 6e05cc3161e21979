"""Which task runs made a call's arguments: the edges of the graph in the Prefect UI."""

import dataclasses
import weakref
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any
from uuid import UUID

import numpy as np

from tasks.runtime.futures import Derived, leaves


class Lineage:
    """Follows futures, and also results or their fields that the wiring waited for and passed on."""

    def __init__(self) -> None:
        self._makers: dict[int, tuple[weakref.ref[Any], UUID]] = {}

    def add(self, value: Any, task_run: UUID) -> None:
        for leaf in leaves(value):
            fields = dataclasses.fields(leaf) if dataclasses.is_dataclass(leaf) else ()
            for part in (leaf, *(getattr(leaf, field.name) for field in fields)):
                if isinstance(part, Future | np.ndarray) or _is_record(part):
                    self._makers[id(part)] = (weakref.ref(part), task_run)

    def makers(self, value: Any) -> Iterator[UUID]:
        for leaf in leaves(value):
            if isinstance(leaf, Derived):
                yield from self.makers(list(leaf.sources))
            elif (known := self._makers.get(id(leaf))) and known[0]() is leaf:
                yield known[1]


def _is_record(value: Any) -> bool:
    return dataclasses.is_dataclass(value) and hasattr(value, "__weakref__")
