"""The cells of a marker CSV as spreadsheets save it, and the numbers in them."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from tasks.load.checks import bad_file, check_file
from tasks.load.marker_numbers import is_number
from tasks.load.mesh_file import read_text

MAX_BYTES = 2_000_000
LAYOUT = (
    "Use the columns source,target (vertex numbers) or source_x,source_y,source_z,target_x,target_y,target_z."
)
SIDES = {"source": "source|src|s", "target": "target|tgt|dst|t"}
VERTEX_WORDS = "(?:vertex|vert|vtx|v)?(?:index|idx|id|number|no)?"
TOTAL = re.compile(r"(?:grand )?(?:total|sum)s?:?", re.IGNORECASE)


@dataclass(frozen=True)
class MarkerRow:
    line: int
    source: list[str]  # one cell for a vertex number, or three for a point
    target: list[str]


def read_rows(path: Path) -> list[MarkerRow]:
    check_file(path)
    if path.stat().st_size > MAX_BYTES:
        raise bad_file(path, f"it is past the limit of {MAX_BYTES:,} bytes for markers", "Use fewer markers.")
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise bad_file(path, "it is a workbook", "Save the sheet as CSV.")
    text = unicodedata.normalize("NFKC", read_text(path)).replace("\N{MINUS SIGN}", "-")
    rows = _cells(path, text, _delimiter(text))
    first = next((k for k, (_, cells) in enumerate(rows) if _header(cells) or _is_data(cells)), None)
    if first is None:
        raise bad_file(path, "it holds no markers", LAYOUT)
    header = _header(rows[first][1])
    body = [(line, cells) for line, cells in rows[first:] if not _header(cells) and not _is_remark(cells)]
    if not body:
        raise bad_file(path, "it holds no markers", LAYOUT)
    width = max(len(cells) for _, cells in rows[first:])
    source, target = header or _unnamed_columns(path, body)
    named = {k for k, cell in enumerate(rows[first][1]) if cell} if header else {*source, *target}
    markers = []
    for line, cells in body:
        cells = cells + [""] * (width - len(cells))
        # Numbers after the last column mean that a comma within a number has split it.
        if any(is_number(cell) for cell in cells[max(named) + 1 :]):
            raise bad_file(path, f"row {line} has more numbers than there are columns", LAYOUT)
        markers.append(MarkerRow(line, [cells[k] for k in source], [cells[k] for k in target]))
    return markers


def _delimiter(text: str) -> str:
    """The one that most lines with numbers use. Commas lose ties, as they also serve as decimal marks."""
    lines = [re.sub('"[^"]*"', "0", line).strip(" ") for line in re.findall(r"(?m)^[^#\n]*[0-9].*", text)]
    best = max(";\t|,", key=lambda mark: sum(mark in line for line in lines))
    return best if 2 * sum(best in line for line in lines) >= max(len(lines), 1) else " "


def _cells(path: Path, text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise bad_file(path, f"row {reader.line_num} is not valid CSV ({error})", LAYOUT) from error
    is_comment = re.compile(r"#(?![A-Z/0]+[!?]|N/A)")  # but #REF! and its kin are failed formulas
    return [
        (line, cells)
        for line, cells in rows
        if any(cells) and (_header(cells) or not is_comment.match(cells[0]))
    ]


def _is_data(cells: list[str]) -> bool:
    """Titles above the table are words, or fill one cell."""
    filled = [cell for cell in cells if cell]
    return any(map(is_number, filled)) and (is_number(filled[0]) or sum(map(is_number, filled)) > 1)


def _is_remark(cells: list[str]) -> bool:
    """A row of totals, of units, or with a word or two in one cell."""
    filled = [cell for cell in cells if cell]
    has_digits = any(re.search("[0-9#]", cell) for cell in filled)
    is_units = all(re.fullmatch(r"[-\[\]()]*(?:|[mc]?m|in|units?|index|id)[\])]*", cell) for cell in filled)
    return bool(TOTAL.fullmatch(filled[0])) or is_units or (len(filled) == 1 and not has_digits)


def _header(cells: list[str]) -> tuple[list[int], list[int]] | None:
    names = [re.sub("[^a-z0-9]", "", cell.lower()) for cell in cells]

    def columns(side: str) -> list[int]:
        for endings in ([VERTEX_WORDS], "xyz"):
            found = [
                [k for k, name in enumerate(names) if re.fullmatch(f"(?:{side}){end}", name)]
                for end in endings
            ]
            if all(len(places) == 1 for places in found):
                return [places[0] for places in found]
        return []

    source, target = map(columns, SIDES.values())
    return (source, target) if source and target else None


def _unnamed_columns(path: Path, rows: list[tuple[int, list[str]]]) -> tuple[list[int], list[int]]:
    """Without a header, the columns that mostly hold numbers are the source's and then the target's."""
    numeric = [k for _, cells in rows for k, cell in enumerate(cells) if is_number(cell)]
    columns = [k for k in sorted(set(numeric)) if 2 * numeric.count(k) >= len(rows)]
    if len(columns) not in (2, 6):
        raise bad_file(
            path, f"row {rows[0][0]} should start 2 or 6 columns of numbers, not {len(columns)}", LAYOUT
        )
    return columns[: len(columns) // 2], columns[len(columns) // 2 :]
