"""Settings that libraries read from the environment as they are imported. This module imports none."""

import os
import sys
from pathlib import Path

_NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
}
# Ours declines functions that are not ours, and numba's usual ones follow.
_KERNEL_LOCATORS = (
    "tasks.runtime.kernel_cache.KernelLocator,UserProvidedCacheLocator,InTreeCacheLocator,"
    "UserWideCacheLocator,IPythonCacheLocator,ZipCacheLocator"
)
ONE_BLAS_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1")


def prefect_home() -> Path:
    return Path(os.environ.get("PREFECT_HOME") or "~/.prefect").expanduser().absolute()


def kernel_folder() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or prefect_home() / "meshmorph" / "kernels")


def prepare_libraries() -> None:
    """What is needed even inside someone else's program: no telemetry, and kernels that are never stale."""
    os.environ.update(_NO_TELEMETRY)
    os.environ["NUMBA_CACHE_LOCATOR_CLASSES"] = _KERNEL_LOCATORS
    if config := sys.modules.get("numba.core.config"):
        config.reload_config()


def prepare() -> None:
    """For a process of our own, before numpy is imported. Tasks fill the cores, so BLAS must not."""
    prepare_libraries()
    if "numpy" not in sys.modules:
        os.environ.update(ONE_BLAS_THREAD)
