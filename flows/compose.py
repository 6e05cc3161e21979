"""From Hydra's configs to checked settings."""

import contextlib
import dataclasses
import difflib
import functools
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import ConfigKeyError, MissingMandatoryValue, OmegaConfBaseException

from flows.command import Config
from flows.morph_settings import CONFIG
from flows.overrides import for_hydra
from flows.schema import CONF, keys_of
from tasks.model.errors import MeshmorphError, SettingsError

Group = TypeVar("Group")

_HYDRA_LOCK = threading.Lock()


def compose(command: Config, overrides: Sequence[str] = ()) -> Any:
    """The settings that these words would give on the command line."""
    with short_errors(command), _our_hydra():
        return checked(command, hydra.compose(command.name, for_hydra(command.schema, overrides)), overrides)


def checked(command: Config, config: DictConfig, overrides: Sequence[str]) -> Any:
    """An instance of the command's schema, with every type and range checked."""
    with short_errors(command):
        settings: Any = OmegaConf.to_object(OmegaConf.merge(command.schema, config))
    return (
        dataclasses.replace(settings, overrides=tuple(overrides))
        if hasattr(settings, "overrides")
        else settings
    )


def defaults(kind: type[Group], **changes: Any) -> Group:
    """One group of the morph's settings as conf/ has it, but for these changes."""
    group: Any = next(value for value in vars(_default_morph()).values() if type(value) is kind)
    return dataclasses.replace(group, **changes)


@functools.cache
def _default_morph() -> Any:
    return compose(CONFIG)


def _suggestion(name: str, known: Iterable[str]) -> str:
    known = list(known)
    close = [key for key in known if key.endswith(f".{name}")] or difflib.get_close_matches(name, known, 1)
    return f" Did you mean {close[0]}?" if close else ""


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
def short_errors(command: Config) -> Iterator[None]:
    """Hydra's own are long, and advise adding a misspelt key with a `+`."""
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        raise _shortened(command, error) from None


def _shortened(command: Config, error: BaseException) -> MeshmorphError:
    causes, summary = [error], str(error).splitlines()[0].rstrip(".")
    while cause := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(cause)
    if refused := re.match(r"Could not override '([^']+)'", summary):
        return _unknown(command, refused[1])
    for cause in causes:
        if isinstance(cause, MeshmorphError):
            return cause
        if isinstance(cause, MissingConfigException) and cause.options:
            option = "=".join(str(cause.missing_cfg_file).rsplit("/", 1))
            return SettingsError(f"There is no {option}. The choices are {', '.join(cause.options)}.")
        if isinstance(cause, MissingMandatoryValue):
            return SettingsError(f"{cause.full_key} is required. See --help.")
        if isinstance(cause, ConfigKeyError):
            return _unknown(command, str(cause.full_key))
        if isinstance(cause, OmegaConfBaseException) and cause.full_key:
            return SettingsError(f"{cause.full_key}: {str(cause).splitlines()[0]}.")
    if "Ambiguous value" in summary:
        return SettingsError(f"{summary}. Add --multirun to try each value, or write a list as [a,b].")
    if word := getattr(error, "override", None):
        summary = (
            f"Cannot read {word!r}"
            if "=" in word
            else f"Settings are given as key=value, and {word!r} is not"
        )
    return SettingsError(f"{summary}. See --help.")


def _unknown(command: Config, name: str) -> SettingsError:
    keys = [key.name for key in keys_of(command.schema)]
    known = [*keys, *{key.rpartition(".")[0] for key in keys}]
    return SettingsError(f"There is no setting {name!r}.{_suggestion(name, known)} See --help.")
