"""What a flow run tells the terminal and the Prefect UI."""

import base64
import contextlib
import dataclasses
import json
import logging
from collections.abc import Iterator
from enum import Enum
from typing import Any

import httpx
from prefect import get_run_logger
from prefect.artifacts import create_image_artifact, create_table_artifact
from prefect.context import FlowRunContext

from tasks.runtime.connection import cause_of, server_answers
from tasks.runtime.watcher import current_watcher


def tell_user(text: str, level: int = logging.INFO) -> None:
    """A line for the terminal and for the flow run's log."""
    current_watcher().note(text)
    if FlowRunContext.get():
        get_run_logger().log(level, "%s", text)


def publish_table(key: str, rows: list[dict[str, Any]]) -> None:
    with _optional(key):
        create_table_artifact(rows, key)


def publish_picture(key: str, media_type: str, content: bytes) -> None:
    """Embedded, since a page may not load files, and the run's folder may move."""
    with _optional(key):
        create_image_artifact(f"data:{media_type};base64,{base64.b64encode(content).decode()}", key)


def publish_settings(settings: Any) -> None:
    publish_table("settings", list(_rows(dataclasses.asdict(settings))))


def _rows(settings: dict[str, Any], prefix: str = "") -> Iterator[dict[str, str]]:
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from _rows(value, f"{prefix}{name}.")
        else:
            value = value.name if isinstance(value, Enum) else value
            text = value if isinstance(value, str) else json.dumps(value, default=lambda member: member.name)
            yield {"setting": prefix + name, "value": text}


@contextlib.contextmanager
def _optional(key: str) -> Iterator[None]:
    """A server's trouble is said, but is no reason to fail a run whose results are good."""
    answers = server_answers()
    try:
        yield
    except httpx.HTTPError as error:
        if answers:
            tell_user(f"Note: Prefect did not record the {key} artifact: {cause_of(error)}", logging.WARNING)
