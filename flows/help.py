"""The --help page, made from a command's schema, the comments in it and the groups in conf/."""

import functools
import inspect
import re
import shutil
import textwrap
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING

from omegaconf import MISSING, OmegaConf

from flows.compose import compose_config, in_hydra_syntax
from flows.schema import Key, keys_of, options_of

if TYPE_CHECKING:
    from flows.command import Command

_FLAGS = (
    ("-m, --multirun", "run every combination of the values given as key=a,b"),
    ("-c, --cfg job", "print the settings as YAML, and run nothing"),
    ("--config-dir DIR", "also look in DIR for your own options, such as DIR/dataset/mine.yaml"),
)
_LEFT_COLUMN = 38


def help_page(command: "Command", program: str) -> str:
    defaults = OmegaConf.to_container(compose_config(command, []))
    lines = [command.summary, "", f"Usage: {program} [key=value ...]", ""]
    lines += [f"  {program} {example}".rstrip() for example in command.examples]
    section = None
    for key in keys_of(command.schema):
        if (group := key.name.partition(".")[0] if "." in key.name else "") != section:
            section = group
            lines += ["", f"{(group or 'settings').capitalize()}:"]
            options = options_of(group)
            lines += [_row(f"{group}={path.stem}", _first_comment(path)) for path in options if options[1:]]
        default = functools.reduce(lambda node, part: node[part], key.name.split("."), defaults)
        shown = "(required)" if default == MISSING else in_hydra_syntax(default)
        lines.append(_row(f"{key.name}={shown}", _describe(key)))
    return "\n".join([*lines, "", "Options:", *(_row(*flag) for flag in _FLAGS)])


def _row(left: str, right: str) -> str:
    width = max(min(shutil.get_terminal_size((120, 24)).columns, 120), 2 * _LEFT_COLUMN)
    indent = " " * _LEFT_COLUMN
    left = f"  {left}  ".ljust(_LEFT_COLUMN)
    return textwrap.fill(right, width, initial_indent=left, subsequent_indent=indent) or left.rstrip()


def _describe(key: Key) -> str:
    """The comment after the field, or else the one above it, and an enum's choices."""
    field = key.name.rpartition(".")[2]
    found = re.search(rf"^((?: +#.*\n)*) +{field}: [^#\n]*(?:# (.*))?", _source(key.owner), re.MULTILINE)
    text = " ".join((found[2] or found[1].replace("#", " ")).split()) if found else ""
    for kind in key.types:
        if isinstance(kind, type) and issubclass(kind, Enum):
            text = f"{text} ({', '.join(kind.__members__)})".strip()
    return text


@functools.cache
def _source(owner: type) -> str:
    return "".join(inspect.getsource(base) for base in owner.__mro__[:-1])


def _first_comment(path: Path) -> str:
    comments = re.findall(r"^# (?!@package)(.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return comments[0] if comments else ""
