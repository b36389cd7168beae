"""Notices and progress, which go to standard error so that the results can be piped."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterable, Iterator

import click

_STEPS = 1000
_PATIENCE = 0.3  # seconds: quick work shows no bar


def tell(notices: Iterable[str]) -> None:
    for notice in notices:
        click.echo(notice, err=True)


@contextlib.contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that takes the share done. Only a terminal gets the bar."""
    hidden = not (sys.stderr and sys.stderr.isatty())
    bar = click.progressbar(length=_STEPS, label=label, file=sys.stderr, hidden=hidden)
    began = time.monotonic()
    with contextlib.ExitStack() as stack:

        def report(share: float) -> None:
            if hidden or time.monotonic() - began < _PATIENCE:
                return
            if not bar.entered:
                stack.enter_context(bar)
            bar.update(int(share * _STEPS) - bar.pos)

        yield report
