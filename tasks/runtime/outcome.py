"""What came of a call: its result or its error, with its time and what it logged."""

import contextvars
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Message = tuple[int, str]  # a logging level, and the text


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    error: Exception | None = None
    cached: bool = False
    early: bool = False  # reached before Prefect got to its task run
    seconds: float = 0.0
    messages: tuple[Message, ...] = ()


_messages: contextvars.ContextVar[list[Message]] = contextvars.ContextVar("messages")


class _Collector(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _messages.get([]).append((record.levelno, record.getMessage()))


logging.getLogger("tasks").addHandler(_Collector())
logging.getLogger("tasks").setLevel(logging.INFO)


def observe(compute: Callable[[], Any]) -> Outcome:
    messages: list[Message] = []
    token = _messages.set(messages)
    started = time.perf_counter()
    value, error = None, None
    try:
        value = compute()
    except Exception as raised:
        error = raised
    finally:
        _messages.reset(token)
    return Outcome(value, error, seconds=time.perf_counter() - started, messages=tuple(messages))
