"""Options that several commands share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from nnsim.files.tables.importing import Request
    from nnsim.files.tables.table import Reading


_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}
_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "bar": "|", "space": " ", "spaces": " "}
GAPS = click.Choice(["fill", "skip"])
_CHOOSING = (
    click.option("--target", metavar="COLUMN", help="The column to predict: a name, or a number from 1."),
    click.option("--inputs", metavar="A,B", help="The columns to predict it from."),
    click.option("--task", type=click.Choice(["classification", "regression"]), help="Predict classes or numbers."),
    click.option("--gaps", type=GAPS, help="Fill a missing input, or skip its row.  [default: fill]"),
    click.option(
        "--split",
        type=click.Choice(["column", "copies", "rows"]),
        help="Test on the rows that a column marks, or on random ones: with copies of a row together, or row by row.  "
        "[default: column if there is one, else copies]",
    ),
)
_READING = (
    click.option("--sheet", metavar="SHEET", help="A workbook's sheet: a name, or a number from 1."),
    click.option("--encoding", metavar="NAME", help="Such as cp1250. UTF-8, UTF-16 and Windows-1252 need none."),
    click.option("--separator", metavar="NAME", help="comma, semicolon, tab, bar, spaces, or any one character."),
    click.option("--header/--no-header", default=None, help="Whether the table starts with the columns' names."),
    click.option(
        "--decimal", type=click.Choice(list(_MARKS)), metavar="point|comma", help="Settles numbers like 1,234."
    ),
)


def model_options[Command: Callable[..., Any]](command: Command) -> Command:
    """Adds `model` and `form`."""
    forms, models = click.Choice(["table", "images"]), click.Choice(["dense", "convolutional"])
    command = click.option("--as", "form", type=forms, help="How to read SOURCE.  [default: as the model needs]")(
        command
    )
    return click.option("--model", type=models, help="The kind of network.  [default: what suits SOURCE]")(command)


def reading_options[Command: Callable[..., Any]](command: Command) -> Command:
    """Adds the options that `taken_reading` takes."""
    for option in reversed(_READING):
        command = option(command)
    return command


def taken_reading(options: dict[str, Any]) -> Reading:
    """Removes the options on how to read a table from a command's keyword arguments."""
    from nnsim.files.tables.table import Reading

    sheet, encoding, header, decimal, mark = map(options.pop, ("sheet", "encoding", "header", "decimal", "separator"))
    return Reading(sheet, encoding, header, _MARKS.get(decimal), _SEPARATORS.get(mark, mark))


def table_options[Command: Callable[..., Any]](command: Command) -> Command:
    """Adds the options that `taken_request` takes."""
    for option in reversed(_CHOOSING + _READING):
        command = option(command)
    return command


def taken_request(options: dict[str, Any]) -> Request:
    """Removes the options on how to read a table and learn from it."""
    from nnsim.files.tables.importing import Request

    target, inputs, task, gaps, split = map(options.pop, ("target", "inputs", "task", "gaps", "split"))
    return Request(target, inputs, task, taken_reading(options), gaps, split)
