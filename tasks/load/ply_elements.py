"""The PLY container: a header, then tables of scalars and lists, as text or binary."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tasks.load.checks import bad_file, check_size, cut_off
from tasks.load.mesh_file import number_table, ragged_numbers, run_items, whole_numbers
from tasks.load.polygons import run_starts
from tasks.model.arrays import Floats, Ints

CLASSIC_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
TYPES = CLASSIC_TYPES | {"float": "f4", "double": "f8", "int64": "i8", "uint64": "u8"}
TYPES |= {np.dtype(code).name: code for code in TYPES.values()}
BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
MESH_ELEMENTS = ("vertex", "face", "tristrips")
HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*ply\s(.*?)[\r\n][ \t]*end_header[ \t]*(\r\n|\n|\r)", re.DOTALL)


class Property(NamedTuple):
    name: str
    item: np.dtype
    length: np.dtype | None  # the type of a list's length


class Column(NamedTuple):
    values: Floats  # of every row, end to end
    counts: Ints | None  # each row's length, if it is a list


@dataclass
class Element:
    name: str
    rows: int
    properties: list[Property] = field(default_factory=list)
    body: list[str] | bytes = b""
    _columns: dict[str, Column] | None = None

    def columns(self, path: Path) -> dict[str, Column]:
        if self._columns is None:
            self._columns = _text_columns(path, self)
        return self._columns


def read_elements(path: Path) -> tuple[dict[str, Element], list[str]]:
    """The elements up to the vertices and faces, and the header's comments."""
    data = path.read_bytes()
    header = HEADER.match(data)
    if not header:
        raise cut_off(path, "it has no whole PLY header")
    elements, comments, is_text = _parse_header(path, header[1].decode(errors="surrogateescape"))
    offset = header.end()
    if not is_text and header[2] == b"\r\n" and b"\n" not in header[0][:-2].strip():
        offset -= 1  # lines end in CR alone, and the LF is data
    lines = [row for row in data[offset:].decode("latin-1").splitlines() if row.strip()] if is_text else []
    read: dict[str, Element] = {}
    needed = [k for k, element in enumerate(elements) if element.name in MESH_ELEMENTS]
    for element in elements[: max(needed, default=-1) + 1]:
        if is_text:
            element.body, lines = lines[: element.rows], lines[element.rows :]
            if len(element.body) < element.rows:
                raise _too_short(path, element)
        else:
            element._columns, end = _binary_columns(path, element, data, offset)
            element.body, offset = data[offset:end], end
        read[element.name] = element
    return read, comments


def _parse_header(path: Path, text: str) -> tuple[list[Element], list[str], bool]:
    elements: list[Element] = []
    comments, encoding = [], ""
    for line in text.splitlines():
        try:
            match line.split():
                case ["format", encoding, *_]:
                    pass
                case ["element", name, rows] if int(rows) >= 0:
                    elements.append(Element(name, int(rows)))
                case ["property", *types, name] if len(types) == 1 or (
                    len(types) == 3 and types[0] == "list"
                ):
                    *length, item = (np.dtype(BYTE_ORDERS[encoding] + TYPES[kind]) for kind in types[-2:])
                    elements[-1].properties.append(Property(name, item, length[0] if length else None))
                case ["element" | "property", *_]:
                    raise ValueError(line)
                case ["comment", *_]:
                    comments.append(line.strip()[len("comment") :].strip())
        except (ValueError, LookupError) as error:
            raise bad_file(path, f"its header line {line.strip()[:60]!r} is not valid PLY") from error
    return [element for element in elements if element.properties], comments, encoding == "ascii"


def _too_short(path: Path, element: Element) -> Exception:
    return cut_off(path, f"its header claims {element.rows:,} {element.name} rows, more than the file holds")


def _text_columns(path: Path, element: Element) -> dict[str, Column]:
    assert isinstance(element.body, list)
    properties = element.properties
    if all(prop.length is None for prop in properties):
        table = number_table(path, element.body, len(properties), f"{element.name} {{}}".format)
        return {prop.name: Column(table[:, k], None) for k, prop in enumerate(properties)}
    values, lengths = ragged_numbers(path, element.body)
    place, ends, columns = run_starts(lengths), np.cumsum(lengths), {}
    for prop in properties:
        first, place = values.take(place, mode="clip"), place + 1
        counts = np.zeros_like(place) if prop.length is None else whole_numbers(path, first)
        short = (counts < 0) | (place + counts > ends)
        if short.any():
            raise cut_off(path, f"{element.name} {np.argmax(short)} has fewer numbers than it claims")
        is_list = prop.length is not None
        columns[prop.name] = (
            Column(values[run_items(place, counts)], counts) if is_list else Column(first, None)
        )
        place = place + counts
    return columns


def _binary_columns(path: Path, element: Element, data: bytes, offset: int) -> tuple[dict[str, Column], int]:
    """The columns, and where the element ends."""
    properties = element.properties
    smallest_row = sum((prop.item if prop.length is None else prop.length).itemsize for prop in properties)
    if offset + element.rows * smallest_row > len(data):
        raise _too_short(path, element)
    check_size(path, 0, 0, element.rows)

    def walk(rows: int) -> tuple[Ints, Ints, int]:
        """Where each property's items start in each row, and their number: [rows, properties] each."""
        order = (
            "big"
            if any(prop.length is not None and prop.length.byteorder == ">" for prop in properties)
            else "little"
        )
        sizes = [
            (0 if prop.length is None else prop.length.itemsize, prop.item.itemsize) for prop in properties
        ]
        place, found = offset, []
        for _ in range(rows):
            for length_size, item_size in sizes:
                count = int.from_bytes(data[place : place + length_size], order) if length_size else 1  # type: ignore[arg-type]
                found += [place + length_size, count]
                place += length_size + count * item_size
            if place > len(data):
                raise _too_short(path, element)
        table = np.array(found, np.int64).reshape(rows, len(properties), 2)
        return table[..., 0], table[..., 1], place

    def strided(dtype: np.dtype, start: int, count: int, stride: int) -> Floats:
        return np.ndarray((element.rows, count), dtype, data, start, (stride, dtype.itemsize))

    # Most files repeat the first row's layout throughout, and can be viewed in place.
    starts, counts, end = walk(min(element.rows, 1))
    stride = end - offset
    if element.rows and offset + stride * element.rows <= len(data):
        layout = list(zip(properties, starts[0].tolist(), counts[0].tolist(), strict=True))
        if all(
            prop.length is None
            or (strided(prop.length, start - prop.length.itemsize, 1, stride) == count).all()
            for prop, start, count in layout
        ):
            return {
                prop.name: Column(
                    strided(prop.item, start, count, stride).reshape(-1),
                    None if prop.length is None else np.full(element.rows, count),
                )
                for prop, start, count in layout
            }, offset + stride * element.rows

    starts, counts, end = walk(element.rows)
    columns = {}
    for k, prop in enumerate(properties):
        at_any_byte = np.ndarray(len(data) - prop.item.itemsize + 1, prop.item, data, 0, (1,))
        values = at_any_byte[run_items(starts[:, k], counts[:, k], prop.item.itemsize)]
        columns[prop.name] = Column(values, None if prop.length is None else counts[:, k])
    return columns, end
