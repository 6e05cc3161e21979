"""From `key=value` words as people type them to Hydra's grammar, and back. Paths need only shell quoting."""

import os
import re
from collections.abc import Sequence
from enum import Enum
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException

from flows.schema import keys_of

_QUOTED = re.compile(r"""(["']).*\1""")
_SWEEP = re.compile(r"""["']|(choice|range|interval|sort|shuffle)\(""")


def for_hydra(schema: type, words: Sequence[str], multirun: bool = False) -> list[str]:
    keys = {key.name: key for key in keys_of(schema)}
    groups = {name.partition(".")[0] for name in keys} | {"hydra"}
    rewritten = []
    for word in words:
        name, equals, value = word.partition("=")
        key = keys.get(name.lstrip("+"))
        is_text = key.is_text if key else name in ("hydra.run.dir", "hydra.sweep.dir")
        if is_text and equals and not (_SWEEP.match(value) if multirun else _QUOTED.fullmatch(value)):
            texts = re.split(r",(?![^{}]*\})", value) if multirun else [value]
            word = f"{name}={','.join(_text(text, groups) for text in texts)}"
        elif key and list[list[float]] in key.types:  # at this depth, OmegaConf refuses 1 for 1.0
            word = re.sub(r"(?<=[\[,\s])(-?\d+)(?=[\],\s])", r"\1.0", word)
        # Hydra adds an entry to a dictionary only when told to.
        opens = any(key.is_dictionary and f"{name}.".startswith(f"{key.name}.") for key in keys.values())
        rewritten.append(f"++{word}" if opens else word)
    return rewritten


def as_people_type(schema: type, words: Sequence[str]) -> list[str]:
    """Without the quotes that `for_hydra` would add again."""

    def bare(word: str) -> str:
        name, _, value = word.partition("=")
        simpler = f"{name}={_parsed(value)}" if _QUOTED.fullmatch(value) else word.removeprefix("++")
        return simpler if for_hydra(schema, [simpler]) == [word] else word

    return [bare(word) for word in words]


def override(key: str, value: Any) -> str:
    """The word that gives a key this Python value. Nothing in a text is an interpolation."""
    if not isinstance(value, str | os.PathLike):
        return f"{key}={in_hydra_syntax(value)}"
    text = os.fspath(value)
    return f"{key}={_quoted(_escaped(text)) if '${' in text else text}"


def in_hydra_syntax(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{name}:{in_hydra_syntax(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{','.join(map(in_hydra_syntax, value))}]"
    if isinstance(value, Enum):
        return value.name
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _text(text: str, groups: set[str]) -> str:
    """`${` begins an interpolation if it names a resolver or a setting, unless a file has that very name."""
    known = "(?!)" if os.path.lexists(text) else rf"[\w.]+:|\.|(?:{'|'.join(groups)})\b"
    text = _escaped(text, unless=known)
    return text if text == "null" or ("${" not in text and _parsed(text) == text) else _quoted(text)


def _escaped(text: str, unless: str = "(?!)") -> str:
    return re.sub(rf"(\\*)\$\{{(?!{unless})", r"\1\1\\${", text)


def _quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def _parsed(value: str) -> Any:
    try:
        parsed = OverridesParser.create().parse_override(f"key={value}")
        return None if parsed.is_sweep_override() else parsed.value()
    except HydraException:
        return None
