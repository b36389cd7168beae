"""Immutable values that hold arrays, and the checks on what users pass in."""

import dataclasses
import math
import numbers
from collections.abc import Collection
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nnsim.engine.names import Floats
from nnsim.errors import NnsimError


@dataclasses.dataclass(frozen=True, eq=False, init=False, repr=False)
class Value:
    """A frozen dataclass whose arrays are read-only. Copies share the parts that they leave alone."""

    def changed(self, **fields: Any) -> Self:
        """A copy with other fields. It takes the arrays over, so the caller must not write to them later."""
        return self.assembled(**{name: getattr(self, name) for name in self.__dataclass_fields__} | fields)

    @classmethod
    def assembled(cls, **fields: Any) -> Self:
        """A value straight from its stored fields, which `check` has to accept."""
        value = cls.__new__(cls)
        value._fill(**fields)
        return value

    def check(self) -> None:
        """Raise NnsimError unless the fields fit together. Runs for every copy, so it must be quick."""

    def _fill(self, **fields: Any) -> None:
        for name, field in fields.items():
            if name not in self.__dataclass_fields__:
                raise TypeError(f"{type(self).__name__} has no field {name}")
            if isinstance(field, np.ndarray):
                field.flags.writeable = False
            object.__setattr__(self, name, field)
        self.check()

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        names = (name for name, field in self.__dataclass_fields__.items() if field.compare)
        return all(_same(getattr(self, name), getattr(other, name)) for name in names)

    # Caches look values up by identity: hashing a million rows would cost more than it saves.
    __hash__ = object.__hash__


def _same(one: Any, other: Any) -> bool:
    if one is other:
        return True
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return one is not None and other is not None and np.array_equal(one, other, equal_nan=True)
    return bool(one == other)


def finite_numbers(values: ArrayLike, what: str, gaps: bool = False) -> Floats:
    """A new float64 array of the values. With `gaps`, None and NaN pass, as NaN."""
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufOUS":
            raise TypeError
        array = np.array(array, dtype=np.float64, order="C")
    except TypeError, ValueError, OverflowError:
        raise NnsimError(f"{what} must be numbers, in rows of equal length.") from None
    if (is_bad := np.isinf(array) if gaps else ~np.isfinite(array)).any():
        place, fault = np.argwhere(np.atleast_1d(is_bad))[0].tolist(), "infinite" if gaps else "missing or infinite"
        raise NnsimError(f"{what} must be finite numbers, but the one at {place} is {fault}.")
    return array


def as_rows(values: NDArray[Any], width: int) -> NDArray[Any]:
    """Values as (rows, width). A flat list is one row or, for a single input, one column."""
    if values.ndim < 2 and width and (width == 1 or values.size in (0, width)):
        return values.reshape(-1, width)
    if values.ndim != 2 or values.shape[1] != width:
        raise NnsimError(f"Each row needs {width} inputs, but the rows have the shape {values.shape}.")
    return values


def entries(values: Any, complaint: str) -> list[Any]:
    if isinstance(values, str) or not hasattr(values, "__len__"):
        raise NnsimError(complaint)
    return list(values)


def _is_within(value: numbers.Real, below: float) -> bool:
    try:
        return 0 <= float(value) < below
    except OverflowError:
        return False


def amount(value: Any, what: str, below: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not _is_within(value, below):
        span = "0 or more" if below == math.inf else f"at least 0 and below {below:g}"
        raise NnsimError(f"{what} must be a number that is {span}, not {value!r}.")
    return float(value)


def whole_number(value: object, what: str, least: int, most: int = 2**62) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise NnsimError(f"{what} must be a whole number of at least {least}, not {value!r}.")
    if int(value) > most:
        raise NnsimError(f"{what} can be at most {most:,}.")
    return int(value)


def one_of(name: object, names: Collection[str], what: str) -> str:
    if not isinstance(name, str) or name not in names:
        raise NnsimError(f"There is no {what} called {name!r}. Choose from: {', '.join(names)}.")
    return str(name)
