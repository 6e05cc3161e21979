"""Finding a Prefect server, or starting our own. This runs before Prefect is imported, to overlap the two."""

import atexit
import contextlib
import functools
import os
import re
import socket
import tomllib
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from tasks.model.errors import MeshmorphError
from tasks.runtime.children import end_child, start_child
from tasks.runtime.environment import home_folder, prefect_home
from tasks.runtime.files import has_ended
from tasks.runtime.journal import has_run_under_way

LOOPBACK = "127.0.0.1"
# Through this variable, a sweep lends its server to the processes of its jobs.
SHARED_SERVER = "MESHMORPH_SERVER"


class OwnServer:
    def __init__(self, ui_port: int | None = None) -> None:
        self._log = home_folder() / "server.log"
        try:
            self._log.parent.mkdir(parents=True, exist_ok=True)
            with self._log.open("w") as log:
                port = () if ui_port is None else (str(ui_port),)
                self._process = start_child("tasks.runtime.server_process", *port, stderr=log)
        except OSError as error:
            raise MeshmorphError(
                f"Cannot write to Prefect's home, {prefect_home()}: {error.strerror}. Set PREFECT_HOME."
            ) from error
        atexit.register(self.close)

    @functools.cached_property
    def api_url(self) -> str:
        """Waits until it is serving."""
        assert self._process.stdout
        if port := self._process.stdout.readline().strip():
            return api_url_at(int(port))
        errors = re.findall(r"^[\w.]+Error: (.*)", self._log.read_text(errors="replace"), re.MULTILINE)
        cause = errors[-1] if errors else "is its disk full?"
        raise MeshmorphError(
            f"The Prefect server did not start ({cause}). See {self._log}, "
            "or set PREFECT_HOME to another folder."
        )

    def is_running(self) -> bool:
        return self._process.poll() is None

    def is_recording(self) -> bool:
        """Whether any run is using it. It then outlives us, until that run has ended."""
        return "api_url" in vars(self) and has_run_under_way(self.api_url)

    def close(self) -> None:
        end_child(self._process, wait=not self.is_recording())
        atexit.unregister(self.close)


_own: OwnServer | None = None


def own_server() -> OwnServer:
    """One for the whole process, however many flows it runs."""
    global _own
    if _own is None or not _own.is_running():
        _own = OwnServer()
    return _own


def close_own_server() -> None:
    global _own
    if _own:
        _own.close()
    _own = None


def our_server_url() -> str:
    return running_ui() or os.environ.get(SHARED_SERVER) or own_server().api_url


def needs_own_server() -> bool:
    """A guess, as only Prefect knows all the places where a server may be configured."""
    return not (_configured_url() or running_ui())


def api_url_at(port: int) -> str:
    return f"http://{LOOPBACK}:{port}/api"


@contextlib.contextmanager
def announce_ui(api_url: str) -> Iterator[None]:
    """Lets runs with the same Prefect home find this server."""
    home_folder().mkdir(parents=True, exist_ok=True)
    _announcement().write_text(f"{os.getpid()} {urlsplit(api_url).port}")
    try:
        yield
    finally:
        _announcement().unlink(missing_ok=True)


def running_ui() -> str | None:
    """The API address of `meshmorph ui`, if that is running."""
    with contextlib.suppress(OSError, ValueError):
        process, port = map(int, _announcement().read_text().split())
        if not has_ended(process):
            socket.create_connection((LOOPBACK, port), timeout=1).close()
            return api_url_at(port)
    return None


def _announcement() -> Path:
    return home_folder() / "ui-address"


def _configured_url() -> str | None:
    if url := os.environ.get("PREFECT_API_URL"):
        return url
    with contextlib.suppress(OSError, ValueError, KeyError):
        profiles = tomllib.loads((prefect_home() / "profiles.toml").read_text())
        return profiles["profiles"][os.environ.get("PREFECT_PROFILE") or profiles["active"]][
            "PREFECT_API_URL"
        ]
    return None
