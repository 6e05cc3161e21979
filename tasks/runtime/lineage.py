"""Which task runs made a call's arguments: the edges of the graph in the Prefect UI."""

import dataclasses
import functools
import operator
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
        self._bit: dict[UUID, int] = {}
        self._ancestors: dict[UUID, int] = {}  # as bits

    def link(self, task_run: UUID, arguments: dict[str, Any]) -> dict[str, set[UUID]]:
        """For each argument, its makers. An edge that a longer path implies is left out, as clutter."""
        made_by = {name: set(self._makers_of(value)) for name, value in arguments.items()}
        parents = set().union(*made_by.values())
        implied = functools.reduce(operator.or_, (self._ancestors[parent] for parent in parents), 0)
        self._bit[task_run] = 1 << len(self._bit)
        self._ancestors[task_run] = implied | sum(self._bit[parent] for parent in parents)
        direct = {parent for parent in parents if not self._bit[parent] & implied}
        edges = {}
        for name, makers in made_by.items():
            if fresh := makers & direct:
                edges[name] = fresh
                direct -= fresh
        return edges

    def add(self, value: Any, task_run: UUID) -> None:
        for leaf in leaves(value):
            fields = dataclasses.fields(leaf) if dataclasses.is_dataclass(leaf) else ()
            for part in (leaf, *(getattr(leaf, field.name) for field in fields)):
                if isinstance(part, Future | np.ndarray) or _is_record(part):
                    self._makers[id(part)] = (weakref.ref(part), task_run)

    def _makers_of(self, value: Any) -> Iterator[UUID]:
        for leaf in leaves(value):
            if isinstance(leaf, Derived):
                yield from self._makers_of(list(leaf.sources))
            elif (known := self._makers.get(id(leaf))) and known[0]() is leaf:
                yield known[1]


def _is_record(value: Any) -> bool:
    return dataclasses.is_dataclass(value) and hasattr(value, "__weakref__")
