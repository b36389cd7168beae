"""What a column is likely to be for, going by its name and its values."""

import re
import unicodedata

import numpy as np

from nnsim.files.tables.columns import FEW
from nnsim.files.tables.table import Kind, Table, TableColumn, is_whole

ROW_NUMBERS = "it numbers the rows"
_DATES = "it holds dates or times"
_DATE_WORDS = frozenset(("date", "datetime", "timestamp", "datum", "fecha"))
_MOST_NUMBERED_CLASSES = 10

# Names of targets, the surest first.
_CLASS_NAMES = "class classes klasse classe clase species variety cultivar category cluster digit"
_TARGET_NAMES = (
    "target label labels ziel cible",
    "survived outcome diagnosis churn exited attrition purchased passed response output",
    _CLASS_NAMES,
    "y t result",
)
# Words that hint at a target, but also name inputs.
_TARGET_WORDS = "y price saleprice quality mpg medv charges salary sales profit strength rings tip yield"
_ID_WORDS = frozenset(("id", "uuid", "guid", "index", "idx", "rownames", "rowid", "userid", "unnamed"))
_ID_NAMES = re.compile(r"(?:(?:s|sl|sr|row|serial|sample|case|record) )?(?:code )?(?:no|nr|num|number|row|obs)|#|")


def words(column: TableColumn) -> list[str]:
    """Of the name: SalePrice and sale_price have the same."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", column.name))
    return re.findall(r"[^\W_]+", spaced.casefold()) if column.named else []


def is_named_as_identifier(column: TableColumn) -> bool:
    name = words(column)
    if name[-1:] == ["index"] and len(name) > 1:  # such as a body mass index
        return False
    return column.named and bool(_ID_WORDS & {*name[:1], *name[-1:]} or _ID_NAMES.fullmatch(" ".join(name)))


def _measures_nothing(table: Table, place: int) -> str:
    column = table.columns[place]
    if column.numbers is None or column.distinct < 3 or not is_whole(column.numbers[:10_000]):
        return ""
    values = column.numbers[~np.isnan(column.numbers)]
    # Such as 20240131, or a spreadsheet's count of days.
    if {*words(column)[-1:]} & _DATE_WORDS and values.min() > 10_000:
        return _DATES
    steps, unique = np.diff(values), column.distinct >= 0.9 * len(values)
    named = is_named_as_identifier(column)
    if (steps == 1).all() and (named or (values[0] in (0, 1) and len(values) >= (5 if place == 0 else 20))):
        return ROW_NUMBERS
    if named and (unique or column.distinct > FEW):
        return "it is an identifier"
    if place == 0 and not column.named and unique and len(values) >= 20:
        if table.header or ((steps > 0).all() and values[-1] - values[0] < 1.2 * len(values)):
            return ROW_NUMBERS
        if np.median(values) >= 500_000 and (values % 10 == 0).mean() < 0.3:  # unlike prices, which are round
            return "it looks like an identifier"
    return ""


def poor_column(table: Table, place: int) -> str:
    """Why a column is proposed as neither an input nor a target, or nothing if it may be."""
    column = table.columns[place]
    if column.unusable:
        return column.unusable
    if column.kind is Kind.DATE:
        return _DATES
    if column.kind is Kind.TEXT:
        return f"it is text with {column.distinct:,} different values"
    if column.distinct == 1 and column.filled > 1:
        return "it has the same value in every row"
    if (strays := np.count_nonzero(column.stray)) > max(2, 0.1 * column.filled):
        row = int(column.stray.argmax())
        return f"it mixes numbers with other things, in {strays:,} rows from {table.place(row)} on"
    return _measures_nothing(table, place)


def holds_classes(column: TableColumn) -> bool:
    """Whether it would be predicted as classes and not as a number."""
    if column.kind is not Kind.NUMBER or column.numbers is None:
        return True
    if column.distinct > FEW:
        return False
    if column.distinct == 2 < column.filled or {*_CLASS_NAMES.split(), "label"} & {*words(column)[-1:]}:
        return True
    return column.distinct <= min(_MOST_NUMBERED_CLASSES, column.filled // 2) and is_whole(column.numbers)


def _named_targets(table: Table, places: list[int]) -> list[int]:
    names = {place: words(table.columns[place]) for place in range(len(table.columns))}
    # A small table may have too few rows for its classes to repeat.
    few = [p for p in names if p in places or 1 < table.columns[p].distinct <= FEW]
    for stem in ("y", "t", "target", "output"):
        numbered = [p for p in places if re.fullmatch(stem + r"\d\d?", "".join(names[p]))]
        together = len(numbered) > 1 and numbered == places[-len(numbered) :] != places
        if together and all(table.columns[p].kind is Kind.NUMBER for p in numbered):
            return numbered
    for tier in _TARGET_NAMES:
        for place in reversed(few):
            if " ".join(names[place]) not in tier.split():
                continue
            # In x, y, z the y is a coordinate, and in t, x, v the t is the time.
            if names[place] == ["y"] and ["x"] in names.values() and any(p > place for p in places):
                continue
            if names[place] == ["t"] and place not in places[-1:]:
                continue
            return [place]
    return []


def likely_targets(table: Table, places: list[int]) -> list[int]:
    """`places` are the columns that are worth using."""
    if named := _named_targets(table, places):
        return named
    if not places:
        return []
    first, last = table.columns[places[0]], table.columns[places[-1]]
    sure = {word for tier in _TARGET_NAMES[:3] for word in tier.split()} - {"category", "response", "output"}
    for hints in (sure, {*_TARGET_WORDS.split(), "value"} if last.distinct != 2 else set()):
        for place in reversed(places):
            name = words(table.columns[place])
            coordinate = name[:1] == ["y"] and any(words(column)[:1] == ["x"] for column in table.columns)
            if hints & {*name[-1:], *({*name[:1]} & {"y", "target", "price"})} and not coordinate:
                return [place]
    # Without a telling name, the target stands at one end: the last, unless the values speak for the first.
    if last.kind is Kind.CATEGORY:
        return places[-1:]
    if not table.header and table.columns[-1].kind is Kind.TEXT and places[0] == 0 and last.distinct != 2:
        return places[:1]  # the rows' names take the last place, so the order is mirrored
    if len(places) > 2 and not holds_classes(last) and (first.kind is Kind.CATEGORY or not table.header):
        return places[:1] if holds_classes(first) else places[-1:]
    return places[-1:]
