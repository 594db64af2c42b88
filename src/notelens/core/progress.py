"""How the library tells of long work and of what it assumed, without printing."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeVar

Batch = TypeVar("Batch", bound=Sized)
Advance = Callable[[float], None]
Display = Callable[[str, float | None], AbstractContextManager[Advance]]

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
