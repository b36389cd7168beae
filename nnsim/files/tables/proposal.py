"""The target, the task and the inputs to use, as far as the user has not chosen them."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nnsim.errors import NnsimError
from nnsim.files.tables.cells import quoted
from nnsim.files.tables.labels import cleaned, loosely
from nnsim.files.tables.roles import ROW_NUMBERS, holds_classes, is_named_as_identifier, likely_targets, poor_column
from nnsim.files.tables.selection import Choice
from nnsim.files.tables.table import Table, TableColumn
from nnsim.model.dataset import CLASSIFICATION, REGRESSION
from nnsim.model.notation import counted, percent

# A name, a number from 1, text with commas between several of them, or a list.
Columns = str | int | Sequence[str | int]

# The share of the rows that one input, and all inputs together, may cost.
_MOST_MISSING, _MOST_SKIPPED = 0.4, 0.5


@dataclass(frozen=True)
class Proposal:
    choice: Choice  # without a target or without inputs where the table has none to offer
    left_out: Mapping[int, str]  # for each column that is not proposed, why: "it numbers the rows"


def listed(names: Sequence[str], most: int = 12) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more


def named_column(table: Table, name: str) -> int | None:
    """By its exact name, or else by the only name that differs from it just in spelling."""
    if (exact := cleaned(name)) in (names := table.names):
        return names.index(exact)
    loose = loosely(name)
    alike = [place for place, other in enumerate(names) if loosely(other) == loose]
    return alike[0] if len(alike) == 1 else None


def find_columns(table: Table, wanted: Columns) -> tuple[int, ...]:
    """Their places. Text is a name before it is a number."""
    if isinstance(wanted, str):
        wanted = [wanted] if named_column(table, wanted) is not None else wanted.split(",")
    places = []
    for item in [wanted] if isinstance(wanted, numbers.Number | int) else wanted:
        place, text = named_column(table, item) if isinstance(item, str) else None, str(item).strip()
        if place is None and text.isdecimal() and len(text) < 9 and 1 <= int(text) <= len(table.columns):
            place = int(text) - 1
        if place is None:
            known = f"one of {listed(table.names)}, or " if table.header else ""
            raise NnsimError(f"There is no column {quoted(text)}. Give {known}a number from 1 to {len(table.columns)}.")
        places.append(place)
    return tuple(dict.fromkeys(places))


def _own_results(table: Table) -> tuple[list[int], dict[int, str]]:
    """In a table that nnsim wrote, the targets, and the columns of results that would give them away."""
    names = table.names
    pairs = [(names.index(n[10:]), p) for p, n in enumerate(names) if n.startswith("predicted ") and n[10:] in names]
    if not pairs:
        return [], {}
    results = [p for p in range(pairs[0][1], len(names)) if names[p].startswith(("predicted ", "output "))]
    return [target for target, _ in pairs], dict.fromkeys(results, "it holds a network's predictions")


def _repeats(column: TableColumn, target: TableColumn) -> bool:
    """Whether it is the target under other names, like "alive" beside "survived"."""
    if column.codes is None or target.codes is None or column.distinct != target.distinct or column.filled < 30:
        return False
    both = (column.codes >= 0) & (target.codes >= 0)
    pairs = np.bincount(column.codes[both].astype(np.int64) * target.distinct + target.codes[both])
    return bool(np.count_nonzero(pairs) == target.distinct and 2 * target.distinct < column.filled)


def _too_gappy(table: Table, places: list[int], targets: Sequence[int]) -> dict[int, str]:
    """The columns that would cost too many rows, taking the fullest first."""
    usable = np.ones(len(table), bool)
    for place in targets:
        usable &= ~table.columns[place].missing
    rows, left_out = np.count_nonzero(usable), {}
    for number, place in enumerate(sorted(places, key=lambda place: -table.columns[place].filled)):
        missing = table.columns[place].missing
        remaining = usable & ~missing
        share = 1 - table.columns[place].filled / len(table)
        alone = rows and np.count_nonzero(missing & usable) > _MOST_MISSING * rows
        if number and (alone or np.count_nonzero(remaining) < (1 - _MOST_SKIPPED) * rows):
            left_out[place] = f"it is missing in {percent(share)} of the rows"
        else:
            usable = remaining
    return left_out


def propose(
    table: Table, targets: Sequence[int] | None = None, task: str | None = None, inputs: Sequence[int] | None = None
) -> Proposal:
    """Fill in whatever is None. It never raises: `tally` says whether the choice can be used."""
    places = range(len(table.columns))
    left_out = {place: reason for place in places if (reason := poor_column(table, place))}
    predicted, results = _own_results(table)
    left_out |= results
    left_out |= {
        place: "it marks training and test rows"
        for place in places
        if {label.lower() for label in table.columns[place].labels[:3]} == {"train", "test"}
    }
    if targets is None:
        good = [p for p in places if p not in left_out and 2 * table.columns[p].filled >= len(table)]
        free = [place for place in good if place not in (inputs or ())]
        targets = predicted or likely_targets(table, free)
        targets = free[-1:] if set(targets) & set(inputs or ()) else targets
    if task is None:
        classes = len(targets) == 1 and holds_classes(table.columns[targets[0]])
        task = CLASSIFICATION if classes else REGRESSION
    if inputs is None:
        others = [place for place in places if place not in left_out and place not in targets]
        if len(targets) == 1:
            target = table.columns[targets[0]]
            copies = [place for place in others if _repeats(table.columns[place], target)]
            # In a made-up exercise one input may well decide the class, but then it is a number among few.
            copies = [p for p in copies if len(others) > 2 or table.columns[p].kind is not target.kind]
            if len(copies) < len(others):
                left_out |= dict.fromkeys(copies, f"it only repeats {quoted(target.name)}")
        left_out |= _too_gappy(table, [place for place in others if place not in left_out], targets)
        # In a table of x = 1, 2, 3 and y, the x is all there is to learn from.
        inputs = [place for place in others if place not in left_out] or [
            place
            for place, reason in left_out.items()
            if reason == ROW_NUMBERS and place not in targets and not is_named_as_identifier(table.columns[place])
        ]
    used = {*targets, *inputs}
    return Proposal(
        Choice(tuple(targets), task, tuple(inputs)),
        {place: left_out[place] for place in sorted(left_out) if place not in used},
    )


def left_out_lines(table: Table, proposal: Proposal) -> list[str]:
    """A sentence for each reason."""
    names: dict[str, list[str]] = {}
    for place, reason in proposal.left_out.items():
        names.setdefault(reason, []).append(table.columns[place].name)
    return [
        f"Left out {listed(group)}: {reason}."
        if len(group) == 1
        else f"Left out {counted(len(group), 'column')}, {listed(group)}, each because {reason}."
        for reason, group in names.items()
    ]
