"""Numbers as spreadsheets write them. A file has one decimal mark, so other cells settle what 1.234 is."""

import re

LARGEST = 1e30


def parse_number(cell: str, decimal_mark: str, whole: bool) -> float | None:
    """None unless the cell is a number, and a whole one if need be, under this decimal mark."""
    point, separator = re.escape(decimal_mark), "[ '’" + ",.".replace(decimal_mark, "") + "]"  # noqa: RUF001
    digits = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:{separator}[0-9]{{3}})+"
    if not re.fullmatch(rf"[-+]?(?:(?:{digits})(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][-+]?[0-9]+)?", cell):
        return None
    value = float(re.sub(separator, "", cell).replace(",", "."))
    return value if abs(value) < LARGEST and (value.is_integer() or not whole) else None


def is_number(cell: str) -> bool:
    return any(parse_number(cell, mark, whole=False) is not None for mark in ".,")


def decimal_marks(cells: list[tuple[str, bool]]) -> str:
    """The marks under which most of these (cell, whole) pairs are numbers: one, or both if that is a tie.

    A tie between coordinates goes to the mark that they hold, since 1.250 as a coordinate is no thousand.
    """
    readable = {
        mark: sum(parse_number(cell, mark, whole) is not None for cell, whole in cells) for mark in ".,"
    }
    best = [mark for mark in readable if readable[mark] == max(readable.values())]
    in_coordinates = [mark for mark in best if any(mark in cell for cell, whole in cells if not whole)]
    return "".join(in_coordinates or best)
