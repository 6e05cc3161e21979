"""Which files in a folder meshmorph wrote, and what was in them."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

import xxhash

LEDGER = ".meshmorph-files"  # a line for each file that was ever written: its checksum and its name


def record(folder: Path, drafts: Mapping[str, Path]) -> None:
    """Before the drafts get these names, so that a killed run leaves no file that the next one refuses."""
    lines = "".join(f"{_entry(name, draft)}\n" for name, draft in drafts.items())
    with (folder / LEDGER).open("a", encoding="ascii") as ledger:
        ledger.write(lines)


class Ledgers:
    """Reads each folder's once."""

    def __init__(self) -> None:
        self._entries: dict[Path, set[str]] = {}

    def vouch_for(self, path: Path) -> bool:
        """Whether this file is exactly as a run left it."""
        ledger = path.with_name(LEDGER)
        if ledger not in self._entries:
            text = ledger.read_text("ascii", "replace") if ledger.is_file() else ""
            self._entries[ledger] = set(text.splitlines())
        return path.is_file() and _entry(path.name, path) in self._entries[ledger]


def _entry(name: str, content: Path) -> str:
    with content.open("rb") as file:
        return f"{hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()} {json.dumps(name)}"
