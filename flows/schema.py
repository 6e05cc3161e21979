"""The keys of a settings dataclass, with their types."""

import dataclasses
import typing
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CONF = Path(__file__).resolve().parents[1] / "conf"
_AS_TYPED = {"omegaconf_ignore": True}


@dataclass(frozen=True)
class Key:
    name: str  # dotted
    annotation: Any

    @property
    def types(self) -> set[Any]:
        """The members of a union, or the one type."""
        members = typing.get_args(self.annotation)
        return set(members) if type(None) in members else {self.annotation}

    @property
    def is_dictionary(self) -> bool:
        return any(typing.get_origin(kind) is dict for kind in self.types)

    @property
    def is_text(self) -> bool:
        return self.types <= {str, Path, type(None)}


def as_typed() -> Any:
    """The default for a schema's field `overrides`, which is no key: it holds the words given."""
    return dataclasses.field(default=(), metadata=_AS_TYPED)


def keys_of(schema: type, prefix: str = "") -> Iterator[Key]:
    hints = typing.get_type_hints(schema)
    for field in dataclasses.fields(schema):
        if field.metadata == _AS_TYPED:
            continue
        if dataclasses.is_dataclass(hints[field.name]):
            yield from keys_of(hints[field.name], f"{prefix}{field.name}.")
        else:
            yield Key(prefix + field.name, hints[field.name])


def options_of(group: str) -> list[Path]:
    return sorted((CONF / group).glob("*.yaml")) if group.isidentifier() else []
