"""The `meshmorph` command."""

import argparse
import sys
from typing import NoReturn

from flows.compose import defaults
from flows.launch import COMMANDS, run_command, status_of
from flows.terminal import leave, printable
from tasks.runtime.environment import prepare
from tasks.runtime.settings import CacheSettings

_OTHER_COMMANDS = """
Other commands, each with its own --help:
  meshmorph rig                       stop after rigging, and write the rig as a file to edit
  meshmorph convert                   convert an animated mesh to another format
  meshmorph parts                     list a character's parts, to leave some out
  meshmorph ui                        open the Prefect UI, to see runs and to start them
  meshmorph cache [clear]             show the size of the cache, or empty it"""


def main() -> NoReturn:
    prepare()
    first, *rest = sys.argv[1:] or ["--help"]
    if first == "ui":
        leave(status_of(lambda: _ui(rest)))
    if first == "cache":
        leave(status_of(lambda: _cache(rest)))
    if first in COMMANDS:
        run_command(first, rest)
    try:
        run_command("morph", [first, *rest])
    finally:
        if {"-h", "--help"} & {first, *rest}:
            print(_OTHER_COMMANDS)


def _ui(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("meshmorph ui", description="See runs, and start them, in a browser.")
    parser.add_argument("--port", type=int, default=4200, help="on 127.0.0.1 (default: %(default)s)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    options = parser.parse_args(arguments)
    from flows.ui import serve_ui

    serve_ui(options.port, open_browser=not options.no_browser)


def _cache(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("meshmorph cache", description="Show the cache's size, or empty it.")
    parser.add_argument("words", nargs="*", metavar="clear | cache.dir=FOLDER")
    clear, settings = False, defaults(CacheSettings)
    for word in parser.parse_args(arguments).words:
        if word == "clear":
            clear = True
        elif word.startswith("cache.dir="):
            settings = defaults(CacheSettings, dir=word.partition("=")[2])
        else:
            parser.error(f"unrecognized argument: {word!r}")
    from tasks.runtime.store import Store

    store = Store(settings.folder())
    size = store.size()
    if clear:
        store.prune(0)
    freed = f" Freed {(size - store.size()) / 1e6:.1f} MB." if clear else ""
    print(printable(f"{store.folder} holds {store.size() / 1e6:.1f} MB of results.{freed}"))


if __name__ == "__main__":
    main()
