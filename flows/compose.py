"""From the command line's `key=value` words to checked settings, through Hydra."""

import contextlib
import dataclasses
import difflib
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from flows.schema import CONF, Key, keys_of, options_of
from tasks.model.errors import MeshmorphError, SettingsError

if TYPE_CHECKING:
    from flows.command import Command

_HYDRA_QUOTED = re.compile(r"""(["']).*\1""")


def compose(command: "Command", overrides: Sequence[str] = (), config_dir: Path | None = None) -> Any:
    """An instance of the command's schema, with every range checked."""
    return checked(compose_config(command, overrides, config_dir))


def checked(config: DictConfig) -> Any:
    with _short_errors():
        return OmegaConf.to_object(config)


def compose_config(
    command: "Command", overrides: Sequence[str], config_dir: Path | None = None
) -> DictConfig:
    keys = {key.name: key for key in keys_of(command.schema)}
    for_hydra, literal = [], {}
    for override in overrides:
        name, _, value = override.partition("=")
        key = keys.get(name.lstrip("+"))
        if key and key.is_text and "=" in override and value != "null" and not _HYDRA_QUOTED.fullmatch(value):
            literal[key.name] = value
        else:
            _check_name(override, keys, own_options=config_dir is not None)
            for_hydra.append(override)
    if config_dir:
        for_hydra.append(f"hydra.searchpath=['file://{config_dir.absolute().as_posix()}']")
    ConfigStore.instance().store(f"{command.name}_schema", _writable(OmegaConf.structured(command.schema)))
    with _short_errors(), hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        config = hydra.compose(command.name, for_hydra)
        for name, value in literal.items():
            OmegaConf.update(config, name, re.sub(r"(\\*)\$\{", r"\1\1\\${", value))
    return config


def expand_sweep(command: "Command", overrides: Sequence[str]) -> list[list[str]]:
    """The overrides of each job of `--multirun`."""
    text_keys = {key.name for key in keys_of(command.schema) if key.is_text}
    choices = []
    for override in overrides:
        name, _, value = override.partition("=")
        if name in text_keys and not value.startswith(("'", '"', "choice(")):
            choices.append([f"{name}={item}" for item in value.split(",")])
            continue
        with _short_errors():
            parsed = OverridesParser.create().parse_override(override)
            swept = parsed.is_sweep_override()
            choices.append(
                [f"{name}={item}" for item in parsed.sweep_string_iterator()] if swept else [override]
            )
    return [list(job) for job in itertools.product(*choices)]


def _check_name(override: str, keys: dict[str, Key], own_options: bool) -> None:
    """Hydra would refuse these too, but at length, and with the bad advice to add the key with a `+`."""
    name, equals, value = override.partition("=")
    name = name.lstrip("+")
    if name.startswith("~") or (own_options and name == "experiment"):
        return
    if not equals:
        raise SettingsError(f"Settings are given as key=value, and {override!r} is not. See --help.")
    sections = {key.rpartition(".")[0] for key in keys}
    options = [path.stem for path in options_of(name)] if name in sections else []
    if options and value not in options and not own_options and "," not in value:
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
