"""The link to a Prefect server: the configured one, or that of `meshmorph ui`, or else our own."""

import contextlib
import contextvars
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass

import httpx
from prefect.context import FlowRunContext, SettingsContext, get_settings_context
from prefect.settings import get_current_settings

from tasks.model.errors import MeshmorphError
from tasks.runtime.environment import exported
from tasks.runtime.server import LOOPBACK, close_own_server, our_server_url, running_ui
from tasks.runtime.watcher import current_watcher

_ANSWER_SECONDS = 5


@dataclass
class Connection:
    url: str
    ours: bool  # one of our servers, which read the journal
    lost: bool = False


_connection: contextvars.ContextVar[Connection] = contextvars.ContextVar("connection")


@contextlib.contextmanager
def connect() -> Iterator[Connection]:
    if url := configured_url():
        close_own_server()
        connection = Connection(url, url == running_ui())
    elif parent := FlowRunContext.get():  # someone else's flow, on Prefect's temporary server
        connection = Connection(str(parent.client.api_url).rstrip("/"), False)
    else:
        connection = Connection(our_server_url(), True)
    token = _connection.set(connection)
    try:
        with using(connection.url):
            yield connection
    finally:
        _connection.reset(token)


@contextlib.contextmanager
def using(url: str) -> Iterator[None]:
    """No proxy must stand in front of a server of ours."""
    bypassed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    proxies = dict.fromkeys(("no_proxy", "NO_PROXY"), f"{bypassed},{LOOPBACK}".lstrip(","))
    # `temporary_settings` would read and check every setting again, for a tenth of a second.
    current = get_current_settings()
    api = current.api.model_copy(update={"url": url})
    # With that check, a Dask worker that cannot reach the server would refuse its tasks.
    client = current.client.model_copy(update={"server_version_check_enabled": False})
    settings = current.model_copy(update={"api": api, "client": client})
    context = SettingsContext(profile=get_settings_context().profile, settings=settings)
    with exported(proxies | {"PREFECT_API_URL": url}), context:
        yield


def server_answers() -> bool:
    """If it has stopped, say so once, and spare the run minutes of Prefect's retries."""
    connection = _connection.get(None)
    if connection and not connection.lost and _has_stopped(connection.url):
        connection.lost = True
        get_current_settings().client.max_retries = 0
        current_watcher().note("Note: The Prefect server has stopped, so its record is incomplete.")
        current_watcher().server_lost()
    return not (connection and connection.lost)


def _has_stopped(url: str) -> bool:
    """One that is dying drops the connection, and refuses it only a moment later."""
    for pause in (0, 1):
        time.sleep(pause)
        try:
            _health(url)
        except (httpx.NetworkError, httpx.RemoteProtocolError):
            continue
        except httpx.HTTPError:
            pass  # it is only busy
        return False
    return True


def configured_url() -> str | None:
    """Checked, since Prefect itself would retry for a minute and then show a traceback."""
    if not (url := get_current_settings().api.url):
        return None
    try:
        status = _health(url)
        problem = f"HTTP {status}" if status == httpx.codes.NOT_FOUND or status >= 500 else None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        problem = cause_of(error)
    if problem:
        raise MeshmorphError(
            f"No Prefect server answers at {url.rpartition('@')[2]} ({problem}). Start it, correct "
            "PREFECT_API_URL (it ends in /api), or unset that to let the run start its own."
        )
    return url


def configured_ui() -> str | None:
    return get_current_settings().ui_url if configured_url() else None


def cause_of(error: Exception) -> str:
    return (str(error) or type(error).__name__).splitlines()[0]


def _health(url: str) -> int:
    # No credential is sent and no answer trusted, so Prefect's certificate settings need not apply.
    address = httpx.URL(f"{url.rstrip('/')}/health").copy_with(userinfo=b"")
    return httpx.get(address, timeout=_ANSWER_SECONDS, verify=False).status_code
