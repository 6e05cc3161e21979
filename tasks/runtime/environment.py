"""Settings that libraries read from the environment as they are imported."""

import contextlib
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

_NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
}
_ONE_BLAS_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1")
_QUIET_CONSOLE = {
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_INTERNAL_LOGGING_LEVEL": "CRITICAL",
}
# A pool that is cut short leaves semaphores, which Python removes with a warning.
FOR_WORKERS = _ONE_BLAS_THREAD | _QUIET_CONSOLE | {"PYTHONWARNINGS": "ignore:resource_tracker"}


def prefect_home() -> Path:
    return Path(os.environ.get("PREFECT_HOME") or "~/.prefect").expanduser().absolute()


def home_folder() -> Path:
    """Ours, inside Prefect's."""
    return prefect_home() / "meshmorph"


def kernel_folder() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or home_folder() / "kernels")


def prepare_libraries() -> None:
    """What is needed even inside someone else's program: no telemetry."""
    os.environ.update(_NO_TELEMETRY)


def prepare() -> None:
    """For a process of our own, before numpy is imported. Tasks fill the cores, so BLAS must not."""
    prepare_libraries()
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # looking for them reads every package
    os.environ.update(_QUIET_CONSOLE | dict(os.environ))  # its logs go to the UI
    os.environ["PREFECT_SERVER_EPHEMERAL_ENABLED"] = "false"  # that server would migrate the user's database
    if "numpy" not in sys.modules:
        os.environ.update(_ONE_BLAS_THREAD)


@contextlib.contextmanager
def exported(variables: Mapping[str, str]) -> Iterator[None]:
    """For the block alone, as the process may be someone else's."""
    before = {
        name: os.environ.get(name) for name, value in variables.items() if os.environ.get(name) != value
    }
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            os.environ.pop(name, None) if value is None else os.environ.update({name: value})


def one_blas_thread() -> contextlib.AbstractContextManager[Any]:
    """For a process that `prepare` came too late for. Sums then round alike whatever the cores."""
    if _ONE_BLAS_THREAD.items() <= os.environ.items():
        return contextlib.nullcontext()
    import scipy.linalg  # noqa: F401  (it brings a BLAS of its own, and only loaded ones are limited)
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, "blas")
