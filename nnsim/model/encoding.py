"""From a row in the data's own units to the network's inputs, and from its outputs back."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nnsim.engine.names import Floats
from nnsim.errors import NnsimError
from nnsim.model import limits
from nnsim.model.dataset import Column, Dataset, label_text
from nnsim.model.network import as_rows
from nnsim.model.value import finite_numbers

# The order of the kinds is the order of the network's inputs.
_RANKS = {"value": 0, "is": 0, "square": 1, "product": 2, "sine": 3}


class Feature(NamedTuple):
    """One input of the network. `other` is a product's second column, or the category that "is" tests."""

    kind: str
    column: int
    other: int = 0

    def title(self, columns: tuple[Column, ...]) -> str:
        name = columns[self.column].name
        if self.kind == "is":
            return f"{name} = {columns[self.column].categories[self.other]}"
        if self.kind == "product":
            second = columns[self.other].name
            return name + second if len(name + second) <= 4 else f"{name} × {second}"
        return {"value": name, "square": f"{name}²", "sine": f"sin {name}"}[self.kind]

    def fits(self, columns: tuple[Column, ...]) -> bool:
        if self.kind not in _RANKS or not 0 <= self.column < len(columns):
            return False
        categories = columns[self.column].categories
        if self.kind == "is":
            return 0 <= self.other < len(categories)
        if self.kind == "product":
            return not categories and self.column < self.other < len(columns) and not columns[self.other].categories
        return not categories and self.other == 0

    def of(self, scaled: Floats) -> Floats:
        """The feature's value for each row of scaled inputs."""
        x = scaled[:, self.column]
        match self.kind:
            case "is":
                return np.asarray(x == self.other, np.float64)
            case "square":
                return x * x
            case "product":
                return x * scaled[:, self.other]
            case "sine":
                return np.sin(x)
        return x


def in_order(features: Iterable[Feature]) -> tuple[Feature, ...]:
    return tuple(sorted(set(features), key=lambda f: (_RANKS[f.kind], f.column, f.other)))


def plain_features(columns: tuple[Column, ...], place: int) -> tuple[Feature, ...]:
    """A column as it is, or one-hot if it has categories."""
    return tuple(Feature("is", place, k) for k in range(len(columns[place].categories))) or (Feature("value", place),)


def derived_features(columns: tuple[Column, ...], places: Iterable[int]) -> tuple[Feature, ...]:
    """The squares, products and sines of some columns."""
    numeric = sorted({place for place in places if not columns[place].categories})
    singles = [Feature(kind, place) for kind in ("square", "sine") for place in numeric]
    return in_order(singles + [Feature("product", a, b) for a in numeric for b in numeric if a < b])


class Scale(NamedTuple):
    """A mean and a deviation for each column. Columns with categories have 0 and 1."""

    means: tuple[float, ...]
    deviations: tuple[float, ...]

    @classmethod
    def fitted(cls, values: Floats, columns: tuple[Column, ...]) -> Self:
        pairs = []
        for x, column in zip(values.T, columns, strict=True):
            if column.categories or not len(x):
                pairs.append((0.0, 1.0))
            elif x.min() == x.max():  # rounding could give equal values a tiny deviation
                pairs.append((float(x[0]), 1.0))
            else:
                pairs.append((float(x.mean()), float(x.std()) or 1.0))
        return cls(*zip(*pairs, strict=True))

    def fits(self, columns: tuple[Column, ...]) -> bool:
        return len(self.means) == len(self.deviations) == len(columns) and all(
            (mean, deviation) == (0, 1) if column.categories else np.isfinite(mean) and 0 < deviation < np.inf
            for column, mean, deviation in zip(columns, self.means, self.deviations, strict=True)
        )

    def apply(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray((values - np.array(self.means)) / np.array(self.deviations))

    def undo(self, scaled: Floats) -> Floats:
        return np.asarray(scaled * np.array(self.deviations) + np.array(self.means))


@dataclass(frozen=True)
class Encoding:
    """Columns are scaled first, and features are computed from the scaled values."""

    features: tuple[Feature, ...]
    input_scale: Scale | None = None
    target_scale: Scale | None = None  # regression only

    @classmethod
    def plain(cls, dataset: Dataset) -> Self:
        columns = dataset.input_columns
        limits.INPUTS.check(sum(len(column.categories) or 1 for column in columns))
        return cls(tuple(f for place in range(len(columns)) for f in plain_features(columns, place)))

    def standardised(self, dataset: Dataset) -> Self:
        """A copy with means and deviations from the training rows. They stay frozen from then on."""
        train = ~dataset.test
        return replace(
            self,
            input_scale=Scale.fitted(dataset.inputs[train], dataset.input_columns),
            target_scale=None if dataset.classes else Scale.fitted(dataset.targets[train], dataset.target_columns),
        )

    def check(self, dataset: Dataset) -> None:
        columns = dataset.input_columns
        if (
            not all(feature.fits(columns) for feature in self.features)
            or self.features != in_order(self.features)
            or not (self.input_scale is None or self.input_scale.fits(columns))
            or not (self.target_scale is None or self.target_scale.fits(dataset.target_columns))
        ):
            raise NnsimError("The input features or their scaling do not fit the data's columns.")

    def titles(self, dataset: Dataset) -> list[str]:
        return [feature.title(dataset.input_columns) for feature in self.features]

    def encode(self, rows: Floats) -> Floats:
        """(rows, columns) to (rows, features)."""
        with np.errstate(all="ignore"):
            scaled = self.input_scale.apply(rows) if self.input_scale else rows
            if len(self.features) == rows.shape[1] and all(feature.kind == "value" for feature in self.features):
                return scaled
            x = np.empty((len(rows), len(self.features)))
            for place, feature in enumerate(self.features):
                x[:, place] = feature.of(scaled)
        return x

    def decode(self, outputs: Floats) -> Floats:
        """(rows, outputs) in the targets' own units."""
        with np.errstate(all="ignore"):
            return self.target_scale.undo(outputs) if self.target_scale else outputs


def stored_rows(rows: ArrayLike, columns: tuple[Column, ...]) -> Floats:
    """Rows as a user gives them, with each category as its name or its place, as a data set stores them."""
    if not any(column.categories for column in columns):
        return as_rows(finite_numbers(rows, "Inputs"), len(columns))
    cells: NDArray[Any] = as_rows(np.array(rows, dtype=object), len(columns))
    for place, column in enumerate(columns):
        if not column.categories:
            continue
        # Where the names are numbers themselves, a number is always a name.
        numbered = any(name.isdecimal() for name in column.categories)
        known = {} if numbered else {str(k): k for k in range(len(column.categories))}
        known |= {name: k for k, name in enumerate(column.categories)}
        try:
            cells[:, place] = [known[label_text(cell)] for cell in cells[:, place]]
        except KeyError as error:
            names = ", ".join(column.categories)
            raise NnsimError(f"“{column.name}” has no category {error}. It knows: {names}.") from None
    return finite_numbers(cells, "Inputs")
