"""What the commands share: arguments, help, one-line errors and exit statuses."""

import argparse
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from flows.terminal import list_results, say
from tasks.model.errors import MeshmorphError, SettingsError
from tasks.runtime.environment import prepare

FAILED, MISUSED, INTERRUPTED = 1, 2, 130


@dataclass(frozen=True)
class Command:
    name: str  # conf/<name>.yaml, whose defaults list starts with <name>_schema
    schema: type
    job: Callable[[Any], Any]  # takes an instance of the schema
    outputs: Callable[[Any], Iterable[Path]]  # the files to list, given what the job returned
    summary: str
    examples: tuple[str, ...] = ()
    prefect: bool = False  # whether the job runs a flow, and so needs a server


def main(command: Command, arguments: Sequence[str] | None = None, program: str | None = None) -> NoReturn:
    prepare()
    sys.exit(run(command, sys.argv[1:] if arguments is None else arguments, program))


def run(command: Command, arguments: Sequence[str], program: str | None = None) -> int:
    """The exit status."""
    try:
        return _run(command, arguments, program or f"python -m flows.{command.name}")
    except MeshmorphError as error:
        say(f"Error: {error}")
        return MISUSED if isinstance(error, SettingsError) else FAILED
    except KeyboardInterrupt:
        say("Interrupted.")
        return INTERRUPTED


def _run(command: Command, arguments: Sequence[str], program: str) -> int:
    from flows.compose import compose

    parser = argparse.ArgumentParser(program, usage="%(prog)s [--help] [key=value ...]", add_help=False)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("-h", "--help", action="store_true")
    parser.add_argument("-cd", "--config-dir", type=Path)
    options = parser.parse_intermixed_args(arguments)
    if options.help:
        from flows.help import help_page

        print(help_page(command, program))
        return 0
    list_results(command.outputs(command.job(compose(command, options.overrides, options.config_dir))))
    return 0
