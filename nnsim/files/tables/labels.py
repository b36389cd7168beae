"""Text cells as categories."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nnsim.files.tables.cells import quoted
from nnsim.files.tables.numbers import written
from nnsim.files.tables.table import TableColumn
from nnsim.model import limits

# "None", "-" and "Na" are absent: they name real things.
_NOTHING = frozenset(("", "?", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "null", "NULL", "\\N")) | {
    f"#{error}" for error in ("N/A", "DIV/0!", "VALUE!", "REF!", "NAME?", "NUM!", "NULL!")
}
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\ufeff]")
# The apostrophe that keeps a spreadsheet from taking text for a formula.
_GUARD = re.compile(r"^'(?=[=+\-@])")


def cleaned(cell: str) -> str:
    """Without the differences that nobody can see."""
    return _GUARD.sub("", " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split()))


def loosely(name: str) -> str:
    """What the spellings of one name have in common: x₁ and X1, or body_mass and Body mass."""
    return re.sub(r"^# (?=.)|[\s_]+", "", unicodedata.normalize("NFKC", cleaned(name)).casefold()).removesuffix(".")


def is_missing(cell: str) -> bool:
    return cell.strip() in _NOTHING


def _missing_names(names: set[str]) -> frozenset[str]:
    """Among codes like EU and AS, NA is one more code."""
    others = names - _NOTHING
    are_codes = all(re.fullmatch("[A-Z]{2,5}", name) for name in others) and any(len(name) == 2 for name in others)
    return _NOTHING - {"NA"} if are_codes and len(others) > 1 and "YES" not in others else _NOTHING


def usual_spellings(counts: Counter[str]) -> dict[str, str]:
    """Male, male and MALE become the commonest of them. In a and A, or AaBb and aabb, the case is the meaning."""
    groups = defaultdict(list)
    for name, _ in counts.most_common():
        groups[unicodedata.normalize("NFKC", name).casefold().removesuffix(".")].append(name)
    return {
        name: names[0]
        for key, names in groups.items()
        if (len(key) > 2 or key == "no") and all(n in (n.lower(), n.upper(), n.title(), n.capitalize()) for n in names)
        for name in names[1:]
    }


def label_order(name: str) -> tuple[bool, float, str]:
    return (False, number.value, name) if (number := written(name)) else (True, 0.0, name)


def _unlabelled(column: TableColumn, step: Callable[[], None]) -> TableColumn:
    return replace(column, missing=column.cells.mapped(is_missing, bool, step), distinct=limits.INPUTS.most + 1)


def with_labels(column: TableColumn, step: Callable[[], None]) -> TableColumn:
    """Without any if there are too many. Where the file lists them, each is taken as written."""
    raw, declared = Counter[str](), column.declared.exact
    for cells in column.cells.parts(step):
        raw.update(cells)
        if len(raw) > 2 * limits.INPUTS.most:
            return _unlabelled(column, step)
    names = {cell: cleaned(cell) for cell in raw}
    nothing = frozenset([""]) if declared else _missing_names(set(names.values()))
    counts: Counter[str] = Counter()
    for cell, name in names.items():
        if name not in nothing:
            counts[name] += raw[cell]
    usual = {} if declared else usual_spellings(counts)
    if len(counts) - len(usual) > limits.INPUTS.most:
        return _unlabelled(column, step)
    places = {name: place for place, name in enumerate(sorted(counts.keys() - usual.keys(), key=label_order))}
    code = {cell: places.get(usual.get(name, name), -1) for cell, name in names.items()}
    codes, notes = column.cells.mapped(code.__getitem__, np.int16, step), []
    if usual:
        pairs = ", ".join(f"{quoted(odd)} as {quoted(name)}" for odd, name in list(usual.items())[:3])
        notes.append(f"read {pairs}" + (f" and {len(usual) - 3:,} more like that" if len(usual) > 3 else ""))
    if "NA" in places and not declared:
        notes.append("took “NA” as a name like the others, not as a missing value")
    return replace(column, missing=codes < 0, labels=(*places,), codes=codes, distinct=len(places), notes=(*notes,))
