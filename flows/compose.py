"""From the command line's `key=value` words to checked settings, through Hydra."""

import contextlib
import dataclasses
import difflib
import itertools
import os
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from flows.schema import CONF, Key, keys_of, options_of
from tasks.model.errors import MeshmorphError, SettingsError

if TYPE_CHECKING:
    from flows.command import Config

_HYDRA_LOCK = threading.Lock()
_HYDRA_QUOTED = re.compile(r"""(["']).*\1""")


def compose(command: "Config", overrides: Sequence[str] = (), config_dir: Path | None = None) -> Any:
    """An instance of the command's schema, with every range checked."""
    with _short_errors():
        settings: Any = OmegaConf.to_object(compose_config(command, overrides, config_dir))
    if hasattr(settings, "overrides"):
        flags = [f"--config-dir={config_dir}"] if config_dir else []
        return dataclasses.replace(settings, overrides=(*flags, *overrides))
    return settings


def override(key: str, value: Any) -> str:
    """The word that gives a key this Python value."""
    return f"{key}={os.fspath(value) if isinstance(value, str | os.PathLike) else in_hydra_syntax(value)}"


def in_hydra_syntax(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{name}:{in_hydra_syntax(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{','.join(map(in_hydra_syntax, value))}]"
    if isinstance(value, Enum):
        return value.name
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def as_yaml(command: "Config", overrides: Sequence[str], config_dir: Path | None) -> str:
    return OmegaConf.to_yaml(compose_config(command, overrides, config_dir))


def compose_config(command: "Config", overrides: Sequence[str], config_dir: Path | None = None) -> DictConfig:
    keys = {key.name: key for key in keys_of(command.schema)}
    for_hydra, literal = [], {}
    for word in overrides:
        name, _, value = word.partition("=")
        key = keys.get(name.lstrip("+"))
        if key and key.is_text and "=" in word and value != "null" and not _HYDRA_QUOTED.fullmatch(value):
            literal[key.name] = value
        else:
            _check_name(word, keys, own_options=config_dir is not None)
            if key and list[list[float]] in key.types:  # at this depth, OmegaConf refuses 1 for 1.0
                word = re.sub(r"(?<=[\[,\s])(-?\d+)(?=[\],\s])", r"\1.0", word)
            # Hydra adds an entry to a dictionary only when told to.
            opens = any(key.is_dictionary and f"{name}.".startswith(f"{key.name}.") for key in keys.values())
            for_hydra.append(f"++{word}" if opens else word)
    if config_dir:
        for_hydra.append(f"hydra.searchpath=['file://{config_dir.absolute().as_posix()}']")
    ConfigStore.instance().store(f"{command.name}_schema", _writable(OmegaConf.structured(command.schema)))
    with _short_errors(), _our_hydra():
        config = hydra.compose(command.name, for_hydra)
        for name, value in literal.items():
            OmegaConf.update(config, name, re.sub(r"(\\*)\$\{", r"\1\1\\${", value))
    return config


def expand_sweep(
    command: "Config", overrides: Sequence[str], config_dir: Path | None = None
) -> list[list[str]]:
    """The overrides of each job of `--multirun`."""
    keys = {key.name: key for key in keys_of(command.schema)}
    choices = []
    for word in overrides:
        name, _, value = word.partition("=")
        _check_name(word, keys, own_options=config_dir is not None)
        if name in keys and keys[name].is_text and not value.startswith(("'", '"', "choice(")):
            choices.append([f"{name}={item}" for item in value.split(",")])
            continue
        with _short_errors():
            parsed = OverridesParser.create().parse_override(word)
            swept = parsed.is_sweep_override()
            choices.append([f"{name}={item}" for item in parsed.sweep_string_iterator()] if swept else [word])
    return [list(job) for job in itertools.product(*choices)]


def _check_name(word: str, keys: dict[str, Key], own_options: bool) -> None:
    """Hydra would refuse these too, but at length, and with the bad advice to add the key with a `+`."""
    name, equals, value = word.partition("=")
    name = name.lstrip("+")
    if name.startswith("~") or (own_options and name == "experiment"):
        return
    if not equals:
        raise SettingsError(f"Settings are given as key=value, and {word!r} is not. See --help.")
    sections = {key.rpartition(".")[0] for key in keys}
    options = [path.stem for path in options_of(name)] if name in sections else []
    if options and value not in options and not own_options and value.isidentifier():
        raise SettingsError(f"There is no {name}={value}. The choices are {', '.join(options)}.")
    if name not in {*keys, *sections} and not any(name.startswith(f"{key}.") for key in keys):
        raise SettingsError(
            f"There is no setting {name!r}.{_suggestion(name, [*keys, *sections])} See --help."
        )


def _suggestion(name: str, known: Iterable[str]) -> str:
    known = list(known)
    close = [key for key in known if key.endswith(f".{name}")] or difflib.get_close_matches(name, known, 1)
    return f" Did you mean {close[0]}?" if close else ""


def _writable(config: DictConfig) -> DictConfig:
    """OmegaConf refuses overrides of a frozen dataclass."""
    OmegaConf.set_readonly(config, None)
    for _, child in config.items_ex(resolve=False):
        if isinstance(child, DictConfig) and dataclasses.is_dataclass(OmegaConf.get_type(child)):
            _writable(child)
    return config


@contextlib.contextmanager
def _our_hydra() -> Iterator[None]:
    """Hydra is one to a process, and the program around us may be a Hydra application itself."""
    with _HYDRA_LOCK:
        theirs = GlobalHydra.instance().hydra
        GlobalHydra.instance().clear()
        try:
            with hydra.initialize_config_dir(str(CONF), version_base="1.3"):
                yield
        finally:
            GlobalHydra.instance().hydra = theirs


@contextlib.contextmanager
def _short_errors() -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        causes: list[BaseException] = [error]
        while cause := causes[-1].__cause__ or causes[-1].__context__:
            causes.append(cause)
        for cause in causes:
            if isinstance(cause, MeshmorphError):
                raise cause from None
            if isinstance(cause, MissingMandatoryValue):
                raise SettingsError(f"{cause.full_key} is required. See --help.") from None
            if isinstance(cause, OmegaConfBaseException) and cause.full_key:
                raise SettingsError(f"{cause.full_key}: {str(cause).splitlines()[0]}.") from None
        if "Ambiguous value" in str(error):
            advice = "Add --multirun to try each value, or write a list as [a,b]."
            raise SettingsError(f"{str(error).splitlines()[0]}. {advice}") from None
        word = getattr(error, "override", None)
        summary = f"Cannot read {word!r}" if word else str(error).splitlines()[0].rstrip(".")
        raise SettingsError(f"{summary}. See --help.") from None
