"""What the commands share: arguments, help, one-line errors and exit statuses."""

import argparse
import contextlib
import errno
import gc
import importlib
import os
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from flows.command import Command
from flows.terminal import list_results, progress, say
from tasks.model.errors import MeshmorphError, SettingsError
from tasks.runtime.engine_link import close_engine_link, engine_link
from tasks.runtime.environment import prepare

FAILED, MISUSED, INTERRUPTED = 1, 2, 130
COMMANDS = {
    "morph": "flows.morph_command",
    "rig": "flows.rig",
    "convert": "flows.convert",
    "parts": "flows.parts",
}


def main(command: Command, arguments: Sequence[str] | None = None, program: str | None = None) -> NoReturn:
    prepare()
    # Imports make millions of objects and hardly any garbage, which the usual threshold hunts for in vain.
    gc.set_threshold(200_000)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    finish(lambda: _run(command, sys.argv[1:] if arguments is None else arguments, program))


def run_command(name: str, arguments: list[str], program: str | None = None) -> NoReturn:
    prepare()  # before a schema can import numpy
    main(importlib.import_module(COMMANDS[name]).COMMAND, arguments, program)


def finish(action: Callable[[], int]) -> NoReturn:
    """Ends the process with the action's status, or with its error in one message."""
    status = status_of(action)
    with contextlib.suppress(KeyboardInterrupt):
        close_engine_link()
    if "numpy" not in sys.modules and "prefect" not in sys.modules:
        sys.exit(status)
    # Everything is flushed, and taking these libraries apart would take half a second.
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    os._exit(status)


def status_of(action: Callable[[], int]) -> int:
    try:
        return action()
    except MeshmorphError as error:
        say(f"Error: {error}")
        return MISUSED if isinstance(error, SettingsError) else FAILED
    except BrokenPipeError:  # as with `--help | head`
        return FAILED
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        say(f"Error: {error}. Free some space and run again; finished work is kept.")
        return FAILED
    except MemoryError:
        say("Error: Out of memory. Use fewer frames or coarser meshes, or fewer runner.workers.")
        return FAILED
    except KeyboardInterrupt:
        say("Interrupted.")
        return INTERRUPTED


def run(command: Command, arguments: Sequence[str]) -> int:
    """The command inside this process. Returns its exit status."""
    return status_of(lambda: _run(command, arguments, None))


def _run(command: Command, arguments: Sequence[str], program: str | None) -> int:
    program = program or f"python -m flows.{command.name}"
    parser = argparse.ArgumentParser(program, usage="%(prog)s [--help] [key=value ...]", add_help=False)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("-h", "--help", action="store_true")
    parser.add_argument("-m", "--multirun", action="store_true")
    parser.add_argument("-c", "--cfg", choices=["job"])
    parser.add_argument("-cd", "--config-dir", type=Path)
    options = parser.parse_intermixed_args(arguments)
    if options.help:
        from flows.help import help_page

        print(help_page(command, program))
        return 0
    if command.prefect and not options.cfg:
        engine_link()

    from flows.compose import as_yaml, compose

    if options.cfg:
        print(as_yaml(command, options.overrides, options.config_dir), end="")
        return 0
    if options.multirun:
        from flows.multirun import multirun

        return 0 if multirun(command, options.overrides, options.config_dir) else FAILED
    settings = compose(command, options.overrides, options.config_dir)
    with progress():
        result = command.job(settings)
    list_results(command.outputs(result))
    return 0
