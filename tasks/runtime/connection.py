"""The link to a Prefect server: the configured one, or that of `meshmorph ui`, or else our own."""

import contextlib
import os
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait

import httpx
from prefect.context import FlowRunContext, SettingsContext, get_settings_context
from prefect.settings import get_current_settings

from tasks.model.errors import InputError, MeshmorphError
from tasks.runtime.orchestration import Ending
from tasks.runtime.server import LOOPBACK, OwnServer, close_own_server, own_server, running_ui
from tasks.runtime.tally import current_watcher

_ANSWER_SECONDS = 5


class Connection:
    def __init__(self, url: str | None, own: OwnServer | None = None) -> None:
        self.url, self.own, self.lost = url, own, False
        # `temporary_settings` would read and check every setting again, for a tenth of a second.
        current = get_current_settings()
        api = current.api.model_copy(update={"url": url})
        self._settings = current.model_copy(update={"api": api, "client": current.client.model_copy()})

    def in_use(self) -> SettingsContext:
        return SettingsContext(profile=get_settings_context().profile, settings=self._settings)

    def check(self) -> None:
        """If the server has been stopped, say so, and spare the run minutes of Prefect's retries."""
        try:
            if self.url and not self.lost:
                _health(self.url)
        except httpx.ConnectError:
            self.lost = True
            self._settings.client.max_retries = 0
            current_watcher().note("Note: The Prefect server has stopped, so its record is incomplete.")
        except httpx.HTTPError:
            pass  # it is only busy


@contextlib.contextmanager
def connect(ending: "Future[Ending]") -> Iterator[Connection]:
    """If the run ends on bad input while our own server starts, that is raised at once, without a record."""
    if (url := configured_url()) or FlowRunContext.get():
        close_own_server()
        connection = Connection(url)
    elif url := running_ui():
        connection = to_loopback(url)
    else:
        server = own_server()
        awaited: list[Future] = [ending, server.api_url]
        wait(awaited, return_when=FIRST_COMPLETED)
        if not server.api_url.done() and isinstance(refusal := ending.result().error, InputError):
            raise refusal
        connection = to_loopback(server.api_url.result(), server)
    with connection.in_use():
        yield connection


def to_loopback(url: str, own: OwnServer | None = None) -> Connection:
    """No proxy must stand in front of a server of ours."""
    for name in ("NO_PROXY", "no_proxy"):
        bypassed = os.environ.get(name) or os.environ.get(name.swapcase(), "")
        if LOOPBACK not in bypassed:
            os.environ[name] = f"{bypassed},{LOOPBACK}".lstrip(",")
    return Connection(url, own)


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
