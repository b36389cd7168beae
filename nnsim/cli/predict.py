"""`nnsim predict`: a saved network's answers for the rows of a table, or for pictures."""

import sys
from typing import Any

import click

from nnsim.cli.console import check_output_is_none_of, progress_bar, tell
from nnsim.cli.options import GAPS, reading_options, taken_reading
from nnsim.errors import NnsimError


@click.command()
@click.argument("model", metavar="MODEL.nnsim")
@click.argument("paths", metavar="TABLE | PICTURES...", nargs=-1, required=True)
@click.option("--gaps", type=GAPS, help="Fill a missing input, or leave its row unanswered.  [default: as trained]")
@reading_options
def command(model: str, paths: tuple[str, ...], gaps: str | None, **options: Any) -> None:
    """Print the table as CSV, with the network's prediction for each row.

    Columns are matched by name, in any order. Without names, they must stand as in the table that the network learnt
    from. The target may be there or not. A row that cannot be predicted keeps its place, and the last column says why.

    A network that learnt from pictures takes picture files, folders and sets, and prints a row for each picture.
    """
    from nnsim.analysis.families import family_of
    from nnsim.files.experiment_file import load
    from nnsim.files.prediction import predict_table, reading_for
    from nnsim.files.spreadsheet import write_rows
    from nnsim.files.tables.reading import read_table
    from nnsim.files.tables.table import part_of

    check_output_is_none_of([model, *paths])
    experiment = load(model)
    family_of(experiment)
    if not experiment.dataset.input_columns:
        from nnsim.files.pictures.classifying import classified

        if gaps is not None:
            raise NnsimError("--gaps goes with a network that learnt from a table.")
        with progress_bar("Predicting") as progress:
            answers, notices = classified(experiment, paths, taken_reading(options), progress)
        tell(notices)
        write_rows(sys.stdout, answers)
        return
    if len(paths) > 1:
        raise click.UsageError("This network learnt from a table, and takes one table at a time.")
    with progress_bar("Predicting") as progress:
        rows = read_table(paths[0], reading_for(experiment, taken_reading(options)), part_of(progress, 0, 0.8))
        predictions = predict_table(experiment, rows, part_of(progress, 0.8, 1), gaps)
    tell(predictions.notices)
    write_rows(sys.stdout, predictions.rows())
