"""The jobs of a sweep side by side: in the terminal, as CSV, and as a contact sheet."""

import base64
import csv
import io
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tasks.export.ownership import check_replaceable
from tasks.runtime.files import write_text

_FILES = "sweep.csv", "sweep.html"
_FIGURES_IN_TERMINAL = 5


@dataclass(frozen=True)
class Shown:
    """What a sweep shows of a job that succeeded."""

    folder: Path
    figures: dict[str, float]  # the most telling first
    picture: bytes | None = None  # PNG
    page: Path | None = None


@dataclass(frozen=True)
class Job:
    number: int
    values: dict[str, str] = field(default_factory=dict)  # of the swept keys
    shown: Shown | None = None
    error: str | None = None
    seconds: float = 0.0

    @property
    def label(self) -> str:
        return " ".join(f"{key}={value}" for key, value in self.values.items())


def _rows(jobs: Sequence[Job], most_figures: int | None = None) -> list[dict[str, Any]]:
    names = list(dict.fromkeys(name for job in jobs if job.shown for name in job.shown.figures))
    return [
        {"job": job.number, **job.values, "status": "ok" if job.error is None else "failed"}
        | {"seconds": round(job.seconds, 1)}
        | {name: job.shown.figures.get(name) if job.shown else None for name in names[:most_figures]}
        for job in jobs
    ]


def _cell(value: Any) -> str:
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def table(jobs: Sequence[Job]) -> str:
    rows = _rows(jobs, _FIGURES_IN_TERMINAL)
    lines = [list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def remove_comparison(folder: Path) -> None:
    """An earlier sweep's would describe the wrong results as soon as one job is done."""
    paths = [folder / name for name in _FILES]
    check_replaceable(paths, ())
    for path in paths:
        path.unlink(missing_ok=True)


def write_comparison(folder: Path, jobs: Sequence[Job]) -> list[Path]:
    paths = [folder / name for name in _FILES]
    check_replaceable(paths, ())
    for path, text in zip(paths, (_csv(jobs), _page(folder, jobs)), strict=True):
        write_text(path, text)
    return paths


def _csv(jobs: Sequence[Job]) -> str:
    rows = [
        row | {"folder": str(job.shown.folder) if job.shown else None, "error": job.error}
        for row, job in zip(_rows(jobs), jobs, strict=True)
    ]
    text = io.StringIO()
    csv.writer(text).writerows([rows[0], *([_not_a_formula(cell) for cell in row.values()] for row in rows)])
    return "\ufeff" + text.getvalue()  # without the mark, Excel misreads names that are not ASCII


def _not_a_formula(cell: Any) -> Any:
    if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@")):
        try:
            float(cell)
        except ValueError:
            return f"'{cell}"
    return cell


def _page(folder: Path, jobs: Sequence[Job]) -> str:
    from jinja2 import Environment

    def embedded(picture: bytes) -> str:
        return f"data:image/png;base64,{base64.b64encode(picture).decode()}"

    def link(page: Path) -> str:
        return quote(Path(os.path.relpath(page, folder)).as_posix())

    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(cell=_cell, embedded=embedded, link=link)
    template = Path(__file__).with_name("comparison.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(jobs=jobs, rows=_rows(jobs))
