"""One call of a task, and its cache key."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tasks.runtime.digest import Digests, text_digest
from tasks.runtime.orchestration import TaskKind


@dataclass(frozen=True, eq=False)
class Definition:
    function: Callable[..., Any]
    signature: inspect.Signature
    module: str  # where it was made a task, which need not be where the function is
    step: str
    code: str  # digest of the source that the result depends on
    cache: bool
    unkeyed: tuple[str, ...]

    @property
    def name(self) -> str:
        return f"{self.function.__module__}:{self.function.__name__}"

    @property
    def kind(self) -> TaskKind:
        return TaskKind(
            f"{self.step}.{self.function.__name__}", self.name, self.function.__doc__, self.code[:12]
        )

    @property
    def portable(self) -> bool:
        """Whether it can run in another process or on another machine."""
        return self.cache and not self.unkeyed


@dataclass(frozen=True, eq=False)
class Call:
    definition: Definition
    name: str
    arguments: dict[str, Any]
    batched: bool  # the first argument is a tuple of items, and the function is called on each

    def key(self, digests: Digests) -> str:
        definition = self.definition
        keyed = {name: digests.of(v) for name, v in self.arguments.items() if name not in definition.unkeyed}
        return text_digest(definition.name, definition.code, self.batched, keyed)

    def compute(self) -> Any:
        if not self.batched:
            return self.definition.function(**self.arguments)
        first, items = next(iter(self.arguments.items()))
        return tuple(self.definition.function(**{**self.arguments, first: item}) for item in items)
