"""Prefect's server on loopback, as the child of a command. Its one argument, if any, is a port for the UI.

It prints its port when it is ready, and ends when its stdin has closed and its runs are on record. Unlike
Prefect's temporary server, it loses no task run and takes its turn to migrate. Prefect has no public way to
embed its server, so this is the one module that imports `prefect.server`.
"""

import asyncio
import contextlib
import gc
import os
import socket
import sys
import threading
from typing import Any

from tasks.runtime import journal
from tasks.runtime.database import adopt_earlier_runs, database_file, database_setting
from tasks.runtime.environment import home_folder, prepare
from tasks.runtime.server import LOOPBACK, api_url_at

_FLUSH_SECONDS = 1  # the least that the recorder accepts


class Parent(threading.Thread):
    """Reads stdin, and so ends when the parent has finished or died."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.busy = threading.Lock()  # held while leaving at once would do harm

    def run(self) -> None:
        sys.stdin.read()
        if self.busy.acquire(blocking=False):
            os._exit(0)


def main() -> None:
    ui = len(sys.argv) > 1
    parent = Parent()
    parent.start()
    listener = socket.create_server((LOOPBACK, int(sys.argv[1]) if ui else 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms for an ACK
    prepare()
    _configure(listener.getsockname()[1], ui)
    gc.disable()  # imports make no garbage, and looking for it is a fifth of their time
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=not ui)
    gc.freeze()
    gc.enable()
    with parent.busy:
        asyncio.run(_serve(app, listener, parent, ui))
    os._exit(0)


def _configure(port: int, ui: bool) -> None:
    batched = {  # one event at a time, the recorder falls far behind a run
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "1000",
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": str(_FLUSH_SECONDS),
        "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "1000",
        "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": "0.3",
    }
    os.environ.update(
        batched | database_setting(database_file()),
        PREFECT_API_URL=api_url_at(port),
        PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED=str(ui),  # automations take half a second to start
        PY_KEY_VALUE_DISABLE_BEARTYPE="true",  # a dependency's type checks, which slow its import
        PREFECT_SERVER_UI_API_URL="/api",
        PREFECT_SERVER_UI_STATIC_DIRECTORY=str(home_folder() / "ui"),
        PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT="false",
        PREFECT_SERVER_DATABASE_MIGRATE_ON_START="false",
        PREFECT_SERVER_REGISTER_BLOCKS_ON_START="false",
        PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION="false",
    )


async def _serve(app: Any, listener: socket.socket, parent: Parent, ui: bool) -> None:
    import uvicorn

    await _migrate()
    port = listener.getsockname()[1]
    server = uvicorn.Server(
        uvicorn.Config(
            local_only(app), log_config=None, access_log=False, lifespan="on", timeout_graceful_shutdown=2
        )
    )
    serving = asyncio.create_task(server.serve([listener]))
    while not (server.started or serving.done()):
        await asyncio.sleep(0.01)
    try:
        if server.started:
            with contextlib.suppress(BrokenPipeError):
                os.write(sys.stdout.fileno(), f"{port}\n".encode())
            await _settle_runs(api_url_at(port), parent, serving, ui)
    finally:
        server.should_exit = True
        await serving


async def _settle_runs(url: str, parent: Parent, serving: asyncio.Task[None], ui: bool) -> None:
    """Until nobody needs the server. The UI's also settles what other servers left open."""
    while not serving.done() and (parent.is_alive() or journal.entries(url)):
        if parent.is_alive():
            await asyncio.to_thread(parent.join, _FLUSH_SECONDS)
        else:
            await asyncio.sleep(0.02)
        await asyncio.gather(*(journal.settle(entry, url) for entry in journal.entries(None if ui else url)))


async def _migrate() -> None:
    from filelock import FileLock
    from prefect.server.database import provide_database_interface

    with FileLock(home_folder() / "migration.lock"):
        adopt_earlier_runs()
        await provide_database_interface().create_db()


def local_only(app: Any) -> Any:
    """Refuses what other sites ask of the user's browser: through the API, they could start programs."""

    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        from starlette.responses import PlainTextResponse

        headers = {name.decode(): value.decode("latin-1") for name, value in scope.get("headers", ())}
        host = headers.get("host", LOOPBACK)
        ours = host.partition(":")[0] in (LOOPBACK, "localhost")
        if ours and headers.get("origin", f"http://{host}") == f"http://{host}":
            await app(scope, receive, send)
        else:
            await PlainTextResponse("This server answers only its own pages.", 403)(scope, receive, send)

    return guarded


if __name__ == "__main__":
    main()
