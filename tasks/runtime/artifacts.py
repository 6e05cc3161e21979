"""What a flow run shows in the Prefect UI."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Table:
    key: str  # lower case, digits and dashes
    rows: list[dict[str, Any]]


@dataclass(frozen=True)
class Picture:
    """Embedded, since a page may not load files, and the run's folder may move."""

    key: str
    media_type: str
    content: bytes


Artifact = Table | Picture
