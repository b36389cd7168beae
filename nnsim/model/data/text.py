"""Text, as one run of symbols. A row holds its start in that run, its steps, and the first step that counts."""

import functools
import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from nnsim.engine.names import Floats, Integers
from nnsim.engine.tape.layout import TapeRows, sequences
from nnsim.errors import NnsimError
from nnsim.model import limits
from nnsim.model.data.layout import Inputs, Layout
from nnsim.model.value import one_of, whole_number

Symbols = NDArray[np.int16]  # each by its place in `Text.symbols`
UNITS = ("character", "word")
MARK = ""  # starts and ends each line. It is symbol 0, and no text can hold it.
START, STEPS, FIRST_COUNTED = range(3)
_LINE_END = re.compile(r"\r\n?|\n")


def _checked(text: object, what: str) -> str:
    if not isinstance(text, str):
        raise NnsimError(f"{what} must be text, not {type(text).__name__}.")
    try:
        limits.TEXT_BYTES.check(len(text.encode()))
    except UnicodeError:
        raise NnsimError(f"{what} holds something that is no character. It was decoded wrongly.") from None
    return text


def _pieces(text: str, unit: str) -> Sequence[str]:
    return text.split() if unit == "word" else text


def _numbered(pieces: Sequence[str], unit: str, leading: tuple[str, ...] = ()) -> tuple[tuple[str, ...], Symbols]:
    """The symbols, sorted after the leading ones, and each piece's place among them."""
    symbols = (*leading, *sorted(set(pieces)))
    limits.SYMBOLS._replace(what=f"different {unit}s").check(len(symbols))
    if isinstance(pieces, str):
        table = np.zeros(0x110000, np.int16)
        table[[ord(symbol) for symbol in symbols[len(leading) :]]] = range(len(leading), len(symbols))
        return symbols, table[np.frombuffer(pieces.encode("utf-32-le"), "<u4")]
    places = {symbol: place for place, symbol in enumerate(symbols)}
    return symbols, np.fromiter(map(places.__getitem__, pieces), np.int16, len(pieces))


def _answer_start(line: Sequence[str], mark: str) -> int:
    if mark not in line:
        shown = line if isinstance(line, str) else " ".join(line)
        raise NnsimError(f"Each line needs “{mark}” before its answer, but “{shown[:40]}” has none.")
    return line.index(mark) + (len(mark) if isinstance(line, str) else 1)


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Text(Layout):
    run: Symbols
    symbols: tuple[str, ...]
    unit: str
    context: int | None  # of running text; None for lines
    answer_after: str | None

    name: ClassVar[str] = "text"
    tasks: ClassVar[tuple[str, ...]] = ("next_symbol",)

    @classmethod
    def of_lines(cls, lines: Iterable[str], answer_after: str | None, unit: str) -> tuple[Text, Inputs]:
        one_of(unit, UNITS, "unit")
        try:
            text = _checked(lines if isinstance(lines, str) else "\n".join(lines), "The text")
        except TypeError:
            raise NnsimError("The lines must be a list of strings.") from None
        rows = [pieces for line in _LINE_END.split(text) if (pieces := _pieces(line, unit))]
        if not rows:
            raise NnsimError("There are no lines with anything on them.")
        limits.ROWS.check(len(rows))
        steps = np.array([len(row) + 1 for row in rows], np.int64)
        limits.STEPS.check(int(steps.max()) - 1)
        if answer_after is not None and not _checked(answer_after, "`answer_after`"):
            raise NnsimError("`answer_after` cannot be empty. Leave it out if the lines have no answers.")
        counted = [_answer_start(row, answer_after) for row in rows] if answer_after else np.zeros_like(steps)
        joined = list(chain.from_iterable(rows)) if unit == "word" else "".join(map(str, rows))
        symbols, numbers = _numbered(joined, unit, (MARK,))
        run = np.insert(numbers, np.cumsum([0, *(steps - 1).tolist()]), 0)
        layout = cls.assembled(run=run, symbols=symbols, unit=unit, context=None, answer_after=answer_after)
        return layout, np.column_stack([np.cumsum(steps) - steps, steps, counted])

    @classmethod
    def running(cls, text: str, context: int, unit: str) -> tuple[Text, Inputs]:
        context = whole_number(context, "The context", 1)
        limits.STEPS.check(context)
        pieces = _pieces(_checked(text, "The text"), one_of(unit, UNITS, "unit"))
        if (count := (len(pieces) - 1) // context) < 1:
            raise NnsimError(
                f"With a context of {context}, a text needs at least {context + 1} {unit}s, "
                f"and this one has {len(pieces)}."
            )
        limits.ROWS.check(count)
        symbols, run = _numbered(pieces, unit)
        starts = np.arange(count, dtype=np.int64) * context
        layout = cls.assembled(run=run, symbols=symbols, unit=unit, context=context, answer_after=None)
        return layout, np.column_stack([starts, np.full(count, context), np.zeros_like(starts)])

    def check(self) -> None:
        one_of(self.unit, UNITS, "unit")
        limits.SYMBOLS.check(len(self.symbols))
        limits.STEPS.check(self.context or 0)
        if len(self.symbols) < 2:
            raise NnsimError(f"The text needs at least two different {self.unit}s, or there is nothing to predict.")
        if (
            len(set(self.symbols)) != len(self.symbols)
            or (self.symbols[0] == MARK) != self.has_lines
            or self.run.dtype != np.int16
            or self.run.ndim != 1
            or not (self.run.size and 0 <= self.run.min() <= self.run.max() < len(self.symbols))
        ):
            raise NnsimError("The text does not fit its symbols.")

    @property
    def has_lines(self) -> bool:
        return self.context is None

    @property
    def is_in_order(self) -> bool:
        return not self.has_lines

    @property
    def is_scored_whole(self) -> bool:
        return self.answer_after is not None

    def fits(self, inputs: Inputs, columns: int, targets: int) -> bool:
        return not columns and inputs.shape[1:] == (3,) and inputs.dtype == np.int64

    def check_rows(self, inputs: Inputs) -> None:
        starts, steps, first_counted = inputs.T
        is_inside = (starts >= 0) & (starts < len(self.run) - steps) & (steps <= limits.STEPS.most + 1)
        if not (is_inside & (first_counted >= 0) & (first_counted < steps)).all():
            raise NnsimError("A row lies outside its text.")

    def fingerprints(self, inputs: Inputs) -> Integers:
        """From the symbols themselves, and not from their numbers, which a new symbol would change."""
        digests = b"".join(hashlib.blake2b(symbol.encode(), digest_size=8).digest() for symbol in self.symbols)
        codes, found = np.frombuffer(digests, "<u8"), np.zeros(len(inputs), np.uint64)
        rows = np.arange(len(inputs))
        for step in range(self.longest(inputs) + 1):
            rows = rows[inputs[rows, STEPS] >= step]
            mixed = (found[rows] ^ codes[self.run[inputs[rows, START] + step]]) * np.uint64(0x9E3779B97F4A7C15)
            found[rows] = mixed ^ (mixed >> np.uint64(32))
        return found.view(np.int64)

    def copies(self, inputs: Inputs) -> Integers | None:
        different, groups = np.unique(self.fingerprints(inputs), return_inverse=True)
        return None if len(different) == len(inputs) else groups

    def longest(self, inputs: Inputs) -> int:
        return int(inputs[:, STEPS].max(initial=1))

    def counted_steps(self, inputs: Inputs) -> Integers:
        return np.asarray(inputs[:, STEPS] - inputs[:, FIRST_COUNTED])

    def samples(self, inputs: Inputs, rows: Integers, targets: Floats, scaled: Callable[[Floats], Floats]) -> TapeRows:
        starts, steps, first_counted = np.ascontiguousarray(inputs[rows].T)
        return sequences(self.run, starts, steps, first_counted, targets, is_scored_whole=self.is_scored_whole)

    def describe(self, inputs: Inputs) -> str:
        rows = "lines" if self.has_lines else f"rows of {self.context} {self.unit}s"
        return f"{len(inputs):,} {rows} with {len(self.symbols)} symbols"

    @functools.cached_property
    def _places(self) -> dict[str, int]:
        return {symbol: place for place, symbol in enumerate(self.symbols)}

    def log_counts(self) -> Floats:
        """Softmax makes each symbol's share of the text from these, for writing that starts from nothing."""
        with np.errstate(divide="ignore"):
            return np.log(np.bincount(self.run, minlength=len(self.symbols)))

    def encode(self, text: str) -> list[int]:
        """The numbers of a text's symbols."""
        try:
            return [self._places[piece] for piece in _pieces(_checked(text, "The prompt"), self.unit)]
        except KeyError as error:
            raise NnsimError(
                f"The {self.unit} {error} is not in the data, so the model has no symbol for it."
            ) from None

    def continued(self, text: str, numbers: Iterable[int]) -> str:
        """A text with more symbols after it."""
        gap = " " if self.unit == "word" else ""
        more = gap.join(self.symbols[number] for number in numbers)
        return text + (gap if more and text[-1:].strip() else "") + more
