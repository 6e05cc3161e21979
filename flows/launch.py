"""What the commands share round Hydra: bare paths, one-line errors and exit statuses."""

import errno
import gc
import importlib
import re
import signal
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from flows.command import Command, Stopped
from flows.compose import short_errors
from flows.overrides import for_hydra
from flows.terminal import INTERRUPTED, leave, say
from tasks.model.errors import MeshmorphError, SettingsError
from tasks.runtime.environment import exported, prepare
from tasks.runtime.server import needs_own_server, own_server

FAILED, MISUSED = 1, 2
COMMANDS = {
    "morph": "flows.morph_command",
    "rig": "flows.rig_command",
    "convert": "flows.convert",
    "parts": "flows.parts",
}
_MULTIRUN = {"-m", "--multirun", "hydra.mode=MULTIRUN"}


def run_command(name: str, arguments: Sequence[str] | None = None) -> NoReturn:
    prepare()  # before a schema can import numpy
    module = importlib.import_module(COMMANDS[name])
    launch(module.COMMAND, module.main, arguments)


def launch(command: Command, main: Callable[[], Any], arguments: Sequence[str] | None = None) -> NoReturn:
    """`main` is the command's `hydra.main`."""
    prepare()
    # Imports make millions of objects and hardly any garbage, which the usual threshold hunts for in vain.
    gc.set_threshold(200_000)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    leave(run(command, main, sys.argv[1:] if arguments is None else arguments))


def run(command: Command, main: Callable[[], Any], arguments: Sequence[str]) -> int:
    """The command inside this process. Returns its exit status."""
    words = [word for word in arguments if re.match(r"~|[^-][^=]*=", word)]
    flags = [word for word in arguments if word not in words]
    theirs = sys.argv

    def action() -> None:
        if command.prefect and set(flags) <= _MULTIRUN and needs_own_server():
            own_server()  # it starts beside our imports
        sys.argv = [theirs[0], *for_hydra(command.schema, words, bool(_MULTIRUN & set(arguments))), *flags]
        try:
            with short_errors(command), exported({"HYDRA_FULL_ERROR": "1"}):
                main()
        except Stopped as stop:
            raise stop.error or stop from None
        finally:
            sys.argv = theirs

    return status_of(action)


def status_of(action: Callable[[], Any]) -> int:
    try:
        action()
    except MeshmorphError as error:
        say(f"Error: {error}")
        return MISUSED if isinstance(error, SettingsError) else FAILED
    except SystemExit as stop:
        return int(stop.code or 0)
    except BrokenPipeError:  # as with `--help | head`
        return FAILED
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            say(f"Error: {error}. Free some space and run again; finished work is kept.")
        elif error.filename:  # Hydra makes the run's folder
            say(f"Error: {error.filename}: {error.strerror}. Choose another place.")
        else:
            raise
        return FAILED
    except MemoryError:
        say("Error: Out of memory. Use fewer frames or coarser meshes, or fewer runner.workers.")
        return FAILED
    except KeyboardInterrupt:
        say("Interrupted.")
        return INTERRUPTED
    return 0
