"""How the library tells of long work and of what it assumed, without printing."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeVar

Batch = TypeVar("Batch", bound=Sized)
Advance = Callable[[float], None]
Display = Callable[[str, float | None], AbstractContextManager[Advance]]
Message = tuple[int, str]  # a level of logging, and the words

log = logging.getLogger("notelens")
_display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def shown_by(display: Display | None) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


@contextmanager
def task(description: str, total: float | None = None) -> Iterator[Advance]:
    """Yield a function to call with each amount of work done."""
    display = _display.get()
    if display is None:
        yield lambda amount: None
    else:
        with display(description, total) as advance:
            yield advance


def counting(description: str, batches: Iterable[Batch]) -> Iterator[Batch]:
    """Pass the batches on, showing the sum of their lengths."""
    with task(description) as advance:
        for batch in batches:
            yield batch
            advance(len(batch))


@contextmanager
def withheld_messages() -> Iterator[list[Message]]:
    """Gather what this thread would log, in place of logging it."""
    messages: list[Message] = []
    thread = threading.get_ident()

    def is_others(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            messages.append((record.levelno, record.getMessage()))
        return record.thread != thread

    log.addFilter(is_others)
    try:
        yield messages
    finally:
        log.removeFilter(is_others)
