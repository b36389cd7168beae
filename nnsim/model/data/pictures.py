"""Pictures. A row holds one, channel by channel and line by line: as bytes, where 255 stands for 1, or as numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nnsim.engine.names import Floats, Integers
from nnsim.engine.tape.layout import TapeRows, single_steps
from nnsim.errors import NnsimError
from nnsim.model import limits
from nnsim.model.data.layout import Inputs, Layout
from nnsim.model.value import finite_numbers

_SHAPES = "(pictures, height, width) or (pictures, channels, height, width)"


def check_picture(shape: tuple[int, ...]) -> None:
    channels, height, width = shape
    if channels not in (1, 3):
        advice = " If the channels come last, use pixels.transpose(0, 3, 1, 2)." if width in (1, 3) else ""
        raise NnsimError(f"A picture has 1 channel or 3, not {channels:,}.{advice}")
    if min(height, width) < 1:
        raise NnsimError("A picture needs at least one pixel.")
    limits.PICTURE_SIDE.check(max(height, width))


def as_bytes(values: Inputs) -> NDArray[np.uint8]:
    """A data set's pixels, where numbers go from 0 to 1."""
    return np.asarray(values if values.dtype == np.uint8 else np.rint(values.clip(0, 1) * 255), np.uint8)


def as_numbers(values: Inputs) -> Floats:
    return np.asarray(values / 255 if values.dtype == np.uint8 else values)


def _stack(pixels: ArrayLike) -> Inputs:
    try:
        return np.asarray(pixels)
    except ValueError:
        raise NnsimError("The pictures must all have the same size.") from None


def _rows(stack: Inputs, shape: tuple[int, ...]) -> Inputs:
    values = np.array(stack, order="C") if stack.dtype == np.uint8 else finite_numbers(stack, "Pixels")
    return values.reshape(-1, prod(shape))


def picture_rows(pixels: ArrayLike, shape: tuple[int, ...]) -> Inputs:
    """From one picture of that shape, or any number of them. One channel needs no axis."""
    stack, grey = _stack(pixels), shape[1:] if shape[0] == 1 else shape
    if not {shape, grey} & {stack.shape, stack.shape[1:]}:
        raise NnsimError(
            f"The model takes pictures of the shape {shape}, as channels, height and width, "
            f"but these pixels have the shape {stack.shape}."
        )
    return _rows(stack, shape)


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Pictures(Layout):
    shape: tuple[int, int, int]  # channels, height, width

    name: ClassVar[str] = "pictures"
    noun: ClassVar[str] = "picture"
    tasks: ClassVar[tuple[str, ...]] = ("classification", "generation")

    @classmethod
    def of(cls, pixels: ArrayLike) -> tuple[Pictures, Inputs]:
        stack = _stack(pixels)
        if stack.ndim not in (3, 4):
            raise NnsimError(f"Pixels must be {_SHAPES}, not of the shape {stack.shape}.")
        layout = cls.assembled(shape=(1, *stack.shape[1:])[-3:])
        layout._check_count(len(stack))
        return layout, _rows(stack, layout.shape)

    def check(self) -> None:
        check_picture(self.shape)

    def _check_count(self, count: int) -> None:
        limits.PICTURES.check(count)
        limits.PIXEL_VALUES.check(count * prod(self.shape))

    def fits(self, inputs: Inputs, columns: int, targets: int) -> bool:
        self._check_count(len(inputs))
        return not columns and inputs.shape[1:] == (prod(self.shape),) and inputs.dtype in (np.uint8, np.float64)

    def check_rows(self, inputs: Inputs) -> None:
        limits.check_size(inputs)

    def samples(self, inputs: Inputs, rows: Integers, targets: Floats, scaled: Callable[[Floats], Floats]) -> TapeRows:
        return single_steps(inputs, targets, rows)

    def describe(self, inputs: Inputs) -> str:
        return f"{len(inputs):,} pictures of {'×'.join(map(str, self.shape))}"


def picture_shape(layout: Layout) -> tuple[int, int, int]:
    if not isinstance(layout, Pictures):
        raise NnsimError("This data set holds no pictures.")
    return layout.shape
