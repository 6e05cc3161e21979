"""`meshmorph ui`: the Prefect UI, with a deployment from which to start morphs."""

import contextlib
import os
import signal
import socket
import time
import webbrowser
from collections.abc import Iterator

from flows.terminal import say
from tasks.model.errors import MeshmorphError
from tasks.runtime.journal import has_run_under_way
from tasks.runtime.server import LOOPBACK, OwnServer, announce_ui, api_url_at, running_ui

_CLOSING_SECONDS = 4


def serve_ui(port: int, open_browser: bool) -> None:
    """Until Ctrl-C. Runs started from the UI write under the current folder."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _server(port) as address:
        from flows.deployment import serve

        def ready() -> None:
            print(f"The Prefect UI is at {address}", flush=True)
            say("Start a morph there under Deployments > from-ui > Run. Ctrl-C stops.")
            if open_browser and (os.name != "posix" or _has_desktop()):
                webbrowser.open(address)

        serve(ready)


def _has_desktop() -> bool:
    """Without one, `webbrowser` would take over the terminal with a text browser."""
    return os.uname().sysname == "Darwin" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ))


@contextlib.contextmanager
def _server(port: int) -> Iterator[str]:
    """Yields the UI's address."""
    from tasks.runtime.connection import configured_ui, using

    if address := configured_ui():
        yield address
        return
    if url := running_ui():
        raise MeshmorphError(f"The UI is already running, at {url.removesuffix('/api')}.")
    if has_run_under_way(api_url_at(port)):
        say("The last UI's server is still recording a run. This one starts when that has ended ...")
        while has_run_under_way(api_url_at(port)):
            time.sleep(1)
        time.sleep(_CLOSING_SECONDS)
    try:
        socket.create_server((LOOPBACK, port)).close()
    except (OSError, OverflowError) as error:
        raise MeshmorphError(f"Cannot serve on port {port}: {error}. Choose another with --port.") from error
    say("Starting the Prefect server ...")
    with contextlib.closing(OwnServer(port)) as server:
        try:
            with using(server.api_url), announce_ui(server.api_url):
                yield server.api_url.removesuffix("/api")
        finally:
            if server.is_recording():
                say("A run is under way. The server stops when it has recorded that.")
