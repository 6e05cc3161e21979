"""Time whole processes, in a scratch folder with a Prefect home of its own."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
SERVER_SETTLING_SECONDS = 8
PAUSE_SECONDS = 2  # for a running server to finish storing the run before


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # peak of the process or its largest child, and never less than the benchmark's own


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._environment = {**os.environ, "PREFECT_HOME": str(folder / "prefect"), "PYTHONPATH": str(ROOT)}
        # The peer gets every core, as its users would give it.
        for name in ("PREFECT_API_URL", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
            self._environment.pop(name, None)

    def _start(self, *words: str, output: int = subprocess.DEVNULL) -> "subprocess.Popen[bytes]":
        command = [sys.executable, "-m", *words]
        return subprocess.Popen(command, cwd=self.folder, env=self._environment, stdout=output, stderr=output)

    def time(self, *words: str, status: int = 0) -> Cost:
        time.sleep(PAUSE_SECONDS)
        start = time.perf_counter()
        _, outcome, usage = os.wait4(self._start(*words).pid, 0)
        seconds = time.perf_counter() - start
        if os.waitstatus_to_exitcode(outcome) != status:
            raise SystemExit(f"This failed: python -m {' '.join(words)}")
        return Cost(seconds, usage.ru_maxrss / 1024)

    def morph(self, source: Path, target: Path, *words: str, cache: str | None = None) -> Cost:
        """With an empty result cache, unless one is named."""
        inputs = "dataset=custom", f"dataset.source={source}", f"dataset.target={target}"
        shutil.rmtree(self.folder / "outputs", ignore_errors=True)
        return self.time("flows.morph", *inputs, *([f"cache.dir={cache}"] if cache else []), *words)

    @contextmanager
    def server(self) -> Iterator[None]:
        """`meshmorph ui`, which runs in this folder then find."""
        process = self._start("flows.cli", "ui", "--no-browser", "--port", "4277", output=subprocess.PIPE)
        try:
            time.sleep(SERVER_SETTLING_SECONDS)
            if process.poll() is not None:
                raise SystemExit("`meshmorph ui` did not start.")
            yield
        finally:
            process.terminate()
            process.communicate()
