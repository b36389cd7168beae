"""A safety net around the methods that Qt calls.

When such a method raises an error, PySide keeps it pending, which also fails the next widgets' methods. So each of them
reports its own errors.
"""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any

from PySide6.QtCore import QSize, Qt

# What a method other than an event handler gives Qt after an error.
_FALLBACKS: dict[str, object] = {
    **dict.fromkeys(("event", "setData", "hitButton"), False),
    **dict.fromkeys(("sizeHint", "minimumSizeHint"), QSize()),
    **dict.fromkeys(("rowCount", "columnCount"), 0),
    **dict.fromkeys(("data", "headerData", "createEditor", "setModelData"), None),
    "flags": Qt.ItemFlag.NoItemFlags,
}
_collected: list[Exception] | None = None


def _netted(method: Callable[..., Any], fallback: object) -> Callable[..., Any]:
    @functools.wraps(method)
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            return method(*arguments, **keywords)
        except Exception as error:
            if _collected is None:
                sys.excepthook(type(error), error, error.__traceback__)
            else:
                _collected.append(error)
            return fallback

    return call


class Guarded:
    """For every class that overrides a method of Qt's. Its subclasses are covered too."""

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        for name, method in list(vars(cls).items()):
            if name.endswith("Event") or name in _FALLBACKS:
                setattr(cls, name, _netted(method, _FALLBACKS.get(name)))


@contextlib.contextmanager
def raising_afterwards() -> Iterator[None]:
    """Raise the first such error at the end, so that a figure with a hole in it is never saved."""
    global _collected
    before, _collected = _collected, (errors := list[Exception]())
    try:
        yield
    finally:
        _collected = before
    if errors:
        raise errors[0]
