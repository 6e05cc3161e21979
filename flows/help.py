"""The settings on the --help page, with their comments from conf/."""

import re
import textwrap
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf

from flows.overrides import in_hydra_syntax
from flows.schema import CONF, options_of

_LEFT_COLUMN, _WIDTH = 38, 120


def settings_page(config: DictConfig) -> str:
    values: Any = OmegaConf.to_container(config)
    primary, lines = CONF / f"{config.hydra.job.name}.yaml", []
    for name, value in values.items():
        if not isinstance(value, dict):
            lines.append(_row(name, value, _comment(name, [primary])))
        elif name != "hydra":
            options = options_of(name) if name in config.hydra.runtime.choices else []
            lines += ["", f"{name.capitalize()}:"]
            lines += [_row(name, path.stem, _first_comment(path)) for path in options if options[1:]]
            lines += [
                _row(f"{name}.{key}", v, _comment(key, options or [primary])) for key, v in value.items()
            ]
    return "\n".join(lines).strip("\n").replace("$", "$$")  # Hydra fills the page in as a template


def _row(key: str, value: Any, comment: str) -> str:
    left = f"  {key}={'(required)' if value == '???' else in_hydra_syntax(value)}  ".ljust(_LEFT_COLUMN)
    return textwrap.fill(comment, _WIDTH, initial_indent=left, subsequent_indent=" " * _LEFT_COLUMN) or left


def _comment(key: str, files: list[Path]) -> str:
    text = "".join(file.read_text("utf-8") for file in files)
    return next(iter(re.findall(rf"^ *{key}: .*?  # (.*)", text, re.MULTILINE)), "")


def _first_comment(file: Path) -> str:
    return next(iter(re.findall(r"^# (?!@package)(.*)", file.read_text("utf-8"), re.MULTILINE)), "")
