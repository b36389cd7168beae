"""Ending slow work from another thread, even in the middle of a call to compiled code."""

import weakref
from contextvars import ContextVar
from typing import Protocol

from nnsim.errors import Cancelled


class _Cancellable(Protocol):
    def cancel(self) -> None: ...


_current: ContextVar[Cancellation | None] = ContextVar("cancellation", default=None)


class Cancellation:
    """Inside `with cancellation:`, every machine that the thread makes raises `Cancelled` after `cancel`."""

    def __init__(self) -> None:
        self._cancelled = False
        self._machines: list[weakref.ref[_Cancellable]] = []

    def __enter__(self) -> None:
        self._token = _current.set(self)

    def __exit__(self, *_: object) -> None:
        _current.reset(self._token)

    def cancel(self) -> None:
        """Any thread may call."""
        self._cancelled = True
        for reference in self._machines:
            if machine := reference():
                machine.cancel()


def enlist(machine: _Cancellable) -> None:
    if cancellation := _current.get():
        cancellation._machines = [*(m for m in cancellation._machines if m()), weakref.ref(machine)]
        check_cancelled()


def check_cancelled() -> None:
    """For slow work in plain Python to call now and then."""
    if (cancellation := _current.get()) and cancellation._cancelled:
        raise Cancelled
