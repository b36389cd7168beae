"""From a table to a data set in one step, for callers that show no preview."""

from dataclasses import dataclass

from nnsim.errors import NnsimError
from nnsim.files.tables.proposal import Columns, find_columns, left_out_lines, listed, propose
from nnsim.files.tables.selection import dataset_of, tally
from nnsim.files.tables.table import Progress, Reading, Table
from nnsim.model.dataset import Dataset
from nnsim.model.notation import counted

_MOST_SKIPS_TOLD = 8


@dataclass(frozen=True)
class Request:
    """What the user has said about a table. Whatever is None is proposed."""

    target: Columns | None = None
    inputs: Columns | None = None
    task: str | None = None
    reading: Reading = Reading()  # noqa: RUF009 (it is frozen)


@dataclass(frozen=True)
class Report:
    skipped_rows: int = 0
    notices: tuple[str, ...] = ()  # sentences on all that was proposed, assumed, left out or skipped


def imported(table: Table, request: Request, progress: Progress | None = None) -> tuple[Dataset, Report]:
    targets = None if request.target is None else find_columns(table, request.target)
    inputs = None if request.inputs is None else find_columns(table, request.inputs)
    proposal = propose(table, targets, request.task, inputs)
    choice = proposal.choice
    left_out = left_out_lines(table, proposal) if inputs is None else []
    if not (choice.targets and choice.inputs) and inputs is None:
        if len(table.columns) == 1:
            raise NnsimError(
                f"The table has just one column, {listed(table.names)}, and nnsim needs an input and a target. "
                "Separate the columns by commas, semicolons, tabs or spaces."
            )
        lacking = "an input" if choice.targets else "the target"
        raise NnsimError(" ".join([f"No column is fit to be {lacking}.", *left_out[:3]]))
    dataset, counts = dataset_of(table, choice, progress), tally(table, choice)
    notices = list(counts.notes)
    names = listed([table.columns[place].name for place in choice.targets])
    if targets is None:
        notices.append(f"Took {names} as the target, for {choice.task}.")
    elif request.task is None:
        notices.append(f"Took {choice.task} as the task for {names}.")
    notices += left_out
    notices += [f"Skipped {skip}." for skip in counts.skips[:_MOST_SKIPS_TOLD]]
    if others := sum(skip.rows for skip in counts.skips[_MOST_SKIPS_TOLD:]):
        notices.append(f"Skipped {counted(others, 'more row')} with a gap or a stray value in other columns.")
    return dataset, Report(counts.skipped, tuple(notices))
