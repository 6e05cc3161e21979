"""Our own server's database. The user's is never migrated, as an older Prefect could not open it again."""

import contextlib
import os
import sqlite3
import subprocess
import sys
from pathlib import Path

from tasks.runtime.environment import home_folder, prefect_home
from tasks.runtime.files import draft_name


def database_file() -> Path:
    return home_folder() / "prefect.db"


def database_setting(file: Path) -> dict[str, str]:
    return {"PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{file}"}


def adopt_earlier_runs() -> None:
    """Begin with a copy of the user's database if 0.2.0 recorded runs there, and this Prefect can read it."""
    theirs, ours = prefect_home() / "prefect.db", database_file()
    if ours.exists() or not theirs.is_file():
        return
    draft = draft_name(ours)
    if _copy_if_it_has_runs(theirs, draft) and _upgrade(draft):
        with contextlib.closing(sqlite3.connect(draft)) as copy:
            # The user's own schedules and automations must not fire from here too.
            copy.executescript("update deployment_schedule set active = 0; update automation set enabled = 0")
        draft.replace(ours)
    draft.unlink(missing_ok=True)


def _copy_if_it_has_runs(original: Path, copy: Path) -> bool:
    with contextlib.closing(sqlite3.connect(f"{original.as_uri()}?mode=ro", uri=True)) as database:
        with contextlib.suppress(sqlite3.DatabaseError):
            if database.execute("select 1 from flow where name in ('morph', 'rig')").fetchone():
                database.execute("vacuum into ?", [str(copy)])
                return True
        return False


def _upgrade(file: Path) -> bool:
    """False if a newer Prefect has written it. The cause goes to the server's log."""
    command = [sys.executable, "-m", "prefect", "server", "database", "upgrade", "--yes"]
    environment = os.environ | database_setting(file)
    return (
        subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode == 0
    )
