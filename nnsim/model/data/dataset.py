"""Rows with their ids, their sides and their targets, in their own units. A layout says what a row is."""

import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from nnsim.engine.names import Flags, Floats, Integers
from nnsim.errors import NnsimError
from nnsim.model import limits
from nnsim.model.data.columns import Column, check_values, class_colour, classes_of, fill_for, numbered_columns
from nnsim.model.data.holdout import BY_COPIES, BY_ROWS, SPLITS, held_out, last_rows
from nnsim.model.data.layout import TABLE, Inputs, Layout
from nnsim.model.data.origin import Origin
from nnsim.model.data.pictures import Pictures
from nnsim.model.data.row_keys import numbered_apart, row_keys
from nnsim.model.data.series import Series
from nnsim.model.data.text import Text
from nnsim.model.value import Value, finite_numbers, one_of

CLASSIFICATION, REGRESSION = TASKS = ("classification", "regression")
NEXT_SYMBOL, GENERATION = "next_symbol", "generation"  # these have no target columns
_EVERY = slice(None)
_ROW_FIELDS = ("inputs", "targets", "ids", "keys", "test", "validation", "placed")


@dataclass(frozen=True)
class Recipe:
    """How a built-in data set's points were drawn."""

    name: str
    count: int
    noise: float
    groups: int = 2  # arms of a spiral, or clusters
    seed: int = 0


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Dataset(Value):
    """Class targets are one label for each row. Regression targets are (rows,) or (rows, outputs)."""

    task: str
    layout: Layout
    input_columns: tuple[Column, ...]  # only a table has them
    target_columns: tuple[Column, ...]  # in classification just one, whose categories are the classes
    inputs: Floats  # (rows, input columns); NaN is a gap, which only a data set with `fills` can have
    fills: tuple[float, ...] | None  # what stands in for a gap in each input column, from the training rows
    targets: Floats  # (rows, target columns)
    ids: Integers  # ascending; a row keeps its id when others come and go
    keys: Integers = field(compare=False)  # from the inputs that a row came with; it keeps its key when it is moved
    test: Flags
    validation: Flags  # no row is both
    placed: Flags  # placed by hand, so kept when the other points are drawn again
    colours: tuple[str, ...]  # one for each class
    test_share: float | None  # the share that the rows were last split by
    validation_share: float = field(compare=False)
    split_by: str = field(compare=False)  # one of SPLITS
    recipe: Recipe | None
    name: str
    credit: str
    source: Path | None = field(compare=False)  # the file that it was read from, which no export may replace
    origin: Origin | None = field(compare=False)

    def __init__(
        self, inputs: ArrayLike, targets: ArrayLike | None = None, task: str = CLASSIFICATION, *, split: str = BY_COPIES
    ) -> None:
        one_of(split, (BY_COPIES, BY_ROWS), "split")
        x = finite_numbers(inputs, "Inputs")
        x = x[:, None] if x.ndim == 1 else x
        if x.ndim != 2:
            raise NnsimError(f"Inputs must be (rows, inputs), not of the shape {x.shape}.")
        if (targets is None) != (one_of(task, TABLE.tasks, "task") == GENERATION):
            raise NnsimError('Data for task="generation" has no targets, and all other data needs them.')
        if targets is None:
            t, target_columns = np.empty((len(x), 0)), tuple[Column, ...]()
        elif task == CLASSIFICATION:
            classes, t = classes_of(targets)
            target_columns = (Column("class", classes),)
        else:
            t = finite_numbers(targets, "Regression targets")
            t = t[:, None] if t.ndim == 1 else t
            if t.ndim != 2:
                raise NnsimError(f"Regression targets must be (rows,) or (rows, outputs), not {t.shape}.")
            target_columns = (Column("t"),) if t.shape[1] == 1 else numbered_columns("t", t.shape[1])
        built = self.of_columns(task, numbered_columns("x", x.shape[1]), target_columns, x, t, split_by=split)
        self._fill(**{name: getattr(built, name) for name in self.__dataclass_fields__})

    @classmethod
    def images(cls, pixels: ArrayLike, labels: ArrayLike | None = None) -> Self:
        """From (n, height, width) or (n, channels, height, width). In uint8, 255 is 1. A GAN needs no labels."""
        layout, rows = Pictures.of(pixels)
        if labels is None:
            return cls.of_layout(GENERATION, layout, rows)
        classes, targets = classes_of(labels)
        return cls.of_columns(CLASSIFICATION, (), (Column("class", classes),), rows, targets, layout=layout)

    @classmethod
    def lines(cls, lines: Iterable[str], answer_after: str | None = None, unit: str = "character") -> Self:
        """Each line that is not empty is a row. With `answer_after`, only what follows that mark is to be learnt."""
        return cls.of_layout(NEXT_SYMBOL, *Text.of_lines(lines, answer_after, unit))

    @classmethod
    def text(cls, text: str, context: int = 32, unit: str = "character") -> Self:
        """Running text, cut into rows of `context` symbols."""
        return cls.of_layout(NEXT_SYMBOL, *Text.running(text, context, unit))

    @classmethod
    def series(cls, values: ArrayLike, context: int = 24) -> Self:
        """A row is `context` values from any offset, and its target is the next."""
        layout, rows = Series.of(values, context)
        targets = layout.values[layout.context :, None]
        return cls.of_columns(REGRESSION, (), (Column("next value"),), rows, targets, layout=layout)

    @classmethod
    def of_layout(cls, task: str, layout: Layout, inputs: Inputs) -> Self:
        return cls.of_columns(task, (), (), inputs, np.empty((len(inputs), 0)), layout=layout)

    @classmethod
    def of_columns(
        cls,
        task: str,
        input_columns: tuple[Column, ...],
        target_columns: tuple[Column, ...],
        inputs: Floats,
        targets: Floats,
        **others: Any,
    ) -> Self:
        """A data set from values that are already stored as columns store them."""
        count = len(inputs)
        classes = len(target_columns[0].categories) if target_columns else 0
        defaults = {
            "layout": TABLE,
            "validation": np.zeros(count, bool),
            "validation_share": 0.0,
            "ids": np.arange(count, dtype=np.int64),
            "test": np.zeros(count, bool),
            "placed": np.zeros(count, bool),
            "colours": tuple(map(class_colour, range(classes))),
            "fills": None,
            "test_share": None,
            "split_by": BY_COPIES,
            "recipe": None,
            "name": "",
            "credit": "",
            "source": None,
            "origin": None,
        }
        if (layout := others.get("layout", TABLE)) is TABLE:
            check_values(inputs, input_columns, gaps=others.get("fills") is not None)
        elif not layout.fits(inputs, len(input_columns), len(target_columns)):
            raise NnsimError(f"The data set's rows do not fit its {layout.name}.")
        layout.check_rows(inputs)
        if "keys" not in others:
            others["keys"] = numbered_apart(layout.fingerprints(inputs))
        columns = {"input_columns": input_columns, "target_columns": target_columns}
        dataset = cls.assembled(task=task, inputs=inputs, targets=targets, **columns | defaults | others)
        check_values(targets, target_columns)
        if (dataset.test & dataset.validation).any():
            raise NnsimError("No row can be for both testing and validation.")
        if dataset.fills is not None:
            check_values(np.array([dataset.fills], float), input_columns)
        if dataset.origin and not dataset.origin.fits(len(input_columns)):
            raise NnsimError("The layout of the data's table does not fit its columns.")
        if (np.diff(dataset.ids) <= 0).any() or dataset.ids.min(initial=0) < 0 or dataset.ids.max(initial=0) >= 2**53:
            raise NnsimError("The rows' ids must ascend from 0 or more.")
        return dataset

    def check(self) -> None:
        count, width, outputs = len(self.inputs), len(self.input_columns), len(self.target_columns)
        limits.ROWS.check(count)
        limits.OUTPUTS.check(outputs)
        has_targets = one_of(self.task, self.layout.tasks, "task") in TASKS
        if (self.layout is TABLE and not width) or (has_targets and not outputs):
            raise NnsimError("A data set needs at least one input and one target.")
        limits.CLASSES.check(len(self.classes))
        if len(self.targets) != count:
            raise NnsimError(f"There are {count:,} rows of inputs, but {len(self.targets):,} of targets.")
        categorical = [bool(column.categories) for column in self.target_columns]
        if self.task == CLASSIFICATION and not self.classes:
            raise NnsimError("There are no classes: the data set has no labelled rows.")
        if (
            not self.layout.fits(self.inputs, width, outputs)
            or self.targets.shape != (count, outputs * has_targets)
            or any(getattr(self, name).shape != (count,) for name in _ROW_FIELDS[2:])
            or categorical != ([True] if self.task == CLASSIFICATION else [False] * outputs)
        ):
            raise NnsimError("The data set's values do not fit its columns.")
        one_of(self.split_by, SPLITS, "split")
        if len(set(self.classes)) != len(self.classes):
            raise NnsimError("Two classes cannot have the same name.")
        if len(self.colours) != len(self.classes) or not all(
            re.fullmatch("#[0-9a-fA-F]{6}", colour) for colour in self.colours
        ):
            raise NnsimError("Each class needs one colour, written like #0072b2.")

    def __len__(self) -> int:
        return len(self.inputs)

    @property
    def classes(self) -> tuple[str, ...]:
        """Empty unless the task is to classify."""
        return self.target_columns[0].categories if self.target_columns else ()

    @functools.cached_property
    def labels(self) -> Integers:
        """Each row's class number. Empty in regression."""
        labels = self.targets[:, 0].astype(np.int64) if self.classes else np.empty(0, np.int64)
        labels.flags.writeable = False
        return labels

    @functools.cached_property
    def test_count(self) -> int:
        return int(np.count_nonzero(self.test))

    @functools.cached_property
    def validation_count(self) -> int:
        return int(np.count_nonzero(self.validation))

    @functools.cached_property
    def train(self) -> Flags:
        train = ~(self.test | self.validation)
        train.flags.writeable = False
        return train

    @functools.cached_property
    def longest(self) -> int:
        """The steps of the longest row."""
        return self.layout.longest(self.inputs)

    @functools.cached_property
    def train_counts(self) -> Integers:
        """The training rows of each class."""
        return np.bincount(self.labels[self.train] if self.classes else self.labels, minlength=len(self.classes))

    @property
    def train_count(self) -> int:
        return len(self) - self.test_count - self.validation_count

    @property
    def is_truth_table(self) -> bool:
        return self.recipe is not None and self.recipe.name in ("and", "or", "xor")

    def filled(self, rows: Any = _EVERY, places: Any = _EVERY) -> Floats:
        """`inputs[rows][..., places]`, with the fills in the gaps."""
        values: Floats = self.inputs[rows][..., places]
        if self.fills is None or not (gaps := np.isnan(values)).any():
            return values
        return np.where(gaps, np.array(self.fills)[places], values)

    def spread(self, place: int) -> float:
        """About how far apart a column's numbers lie. Places count through the inputs and on through the targets."""
        rows, width = np.s_[:: max(1, len(self) // 200)], len(self.input_columns)
        values = self.filled(rows, place) if place < width else self.targets[rows, place - width]
        return float(np.ptp(values)) if len(values) else 0.0

    def copies(self) -> Integers | None:
        """For each row, the group of copies that a split keeps together. None if each row goes by itself."""
        return None if self.recipe or self.split_by == BY_ROWS else self.layout.copies(self.inputs)

    def rows_of(self, ids: ArrayLike) -> Integers:
        """The row numbers of those ids that exist."""
        wanted = np.asarray(ids, np.int64).ravel()
        if not len(self):
            return wanted[:0]
        rows = np.searchsorted(self.ids, wanted).clip(max=len(self) - 1)
        found: Integers = rows[self.ids[rows] == wanted]
        return found

    def subset(self, rows: Flags | Integers) -> Self:
        return self.changed(**{name: getattr(self, name)[rows] for name in _ROW_FIELDS})

    def extended(
        self,
        inputs: Floats,
        targets: Floats,
        test: ArrayLike,
        placed: ArrayLike,
        keys: Integers | None = None,
        validation: ArrayLike = False,
    ) -> Self:
        """A copy with more rows, which get new ids."""
        check_values(inputs, self.input_columns) if self.input_columns else self.layout.check_rows(inputs)
        check_values(targets, self.target_columns)
        ids = np.arange(len(inputs)) + (self.ids[-1] + 1 if len(self) else 0)
        keys = row_keys(inputs) if keys is None else keys
        new = (inputs, targets, ids, keys, *(np.broadcast_to(flags, ids.shape) for flags in (test, validation, placed)))
        pairs = zip(_ROW_FIELDS, new, strict=True)
        return self.changed(**{name: np.concatenate([getattr(self, name), rows]) for name, rows in pairs})

    def inheriting_keys(self, earlier: Dataset, known_as: Integers | None = None) -> Self:
        """A copy in which the rows that an earlier data set has too keep the keys that they have there.

        `known_as` gives the `row_keys` that these rows would have had there, if those are not their own.
        """
        _, own, theirs = np.intersect1d(
            self.keys if known_as is None else known_as, row_keys(earlier.inputs), True, return_indices=True
        )
        keys = self.keys.copy()
        keys[own] = earlier.keys[theirs]
        return self.changed(keys=keys)

    def filling_gaps(self) -> Self:
        """A copy whose fills come from its present training rows."""
        train = np.flatnonzero(self.train) if self.train_count < len(self) else _EVERY
        pairs = zip(self.inputs.T, self.input_columns, strict=True)
        return self.changed(fills=tuple(fill_for(np.ascontiguousarray(x[train]), column) for x, column in pairs))

    def with_sides(self, test: Flags, validation: Flags, **others: Any) -> Self:
        """No row that is held out has a say in what fills a gap."""
        dataset = self.changed(test=test, validation=validation, **others)
        return dataset if self.fills is None else dataset.filling_gaps()

    def _drawn(self, among: Flags, share: float, seed: int, stream: int) -> Flags:
        """That share of some rows: their end if they are in order, or else at random from each class."""
        drawn = np.zeros(len(self), bool)
        if share and among.any() and not self.is_truth_table:
            if self.layout.is_in_order:
                drawn[among] = last_rows(int(among.sum()), share)
            else:
                labels, groups = self.labels if self.classes else drawn.astype(np.int64), self.copies()
                drawn[among] = held_out(labels[among], None if groups is None else groups[among], share, seed, stream)
        return drawn

    def split(self, share: float, seed: int) -> Self:
        """A copy that holds out that share for testing, but never a whole class. It has no validation rows."""
        test = self._drawn(np.ones(len(self), bool), share, seed, 1)
        how = BY_ROWS if self.split_by == BY_ROWS else BY_COPIES
        return self.with_sides(test, np.zeros(len(self), bool), test_share=share, validation_share=0.0, split_by=how)

    def with_validation(self, share: float, seed: int) -> Self:
        """A copy in which that share of all the rows is for validation. The test rows stay as they are."""
        if not (share or self.validation_share or self.validation_count):
            return self
        validation = self._drawn(~self.test, share * len(self) / max(len(self) - self.test_count, 1), seed, 2)
        return self.with_sides(self.test, validation, validation_share=share)

    def without_targets(self) -> Self:
        """The same rows, to make more of."""
        if self.task == GENERATION:
            return self
        targets = np.empty((len(self), 0))
        return self.changed(task=GENERATION, target_columns=(), targets=targets, colours=(), recipe=None, origin=None)

    def __repr__(self) -> str:
        return f"<Dataset for {self.task}, {self.layout.describe(self.inputs)}>"
