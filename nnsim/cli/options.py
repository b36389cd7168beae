"""Options that several commands share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from nnsim.files.tables.table import Reading

Command = TypeVar("Command", bound=Callable[..., Any])

_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}
_READING = (
    click.option("--sheet", metavar="SHEET", help="A workbook's sheet: a name, or a number from 1."),
    click.option("--encoding", metavar="NAME", help="Such as cp1250. UTF-8, UTF-16 and Windows-1252 need none."),
    click.option("--header/--no-header", default=None, help="Whether the table starts with the columns' names."),
    click.option(
        "--decimal", type=click.Choice(list(_MARKS)), metavar="point|comma", help="Settles numbers like 1,234."
    ),
)


def reading_options(command: Command) -> Command:
    """Adds the options that `taken_reading` takes."""
    for option in reversed(_READING):
        command = option(command)
    return command


def taken_reading(options: dict[str, Any]) -> "Reading":
    """Removes the options on how to read a table from a command's keyword arguments."""
    from nnsim.files.tables.table import Reading

    sheet, encoding, header, decimal = map(options.pop, ("sheet", "encoding", "header", "decimal"))
    return Reading(sheet, encoding, header, _MARKS.get(decimal))
