"""The named parts of a model's flat parameters."""

from collections.abc import Iterable
from math import prod
from typing import NamedTuple

import numpy as np

from nnsim.engine.names import Floats, Integers
from nnsim.model.initialisers import initial_weights
from nnsim.model.value import whole_number

NEW = -1  # in place of a neuron's or a layer's old number


class Tensor(NamedTuple):
    """Its name and its shape are PyTorch's. It is stored the way the engine wants it, with its outputs last."""

    name: str
    shape: tuple[int, ...]
    stored: tuple[int, ...]
    axes: tuple[int, ...]  # the stored axes, in PyTorch's order
    fan_in: int = 0
    fan_out: int = 0  # 0 for a bias or a gain
    first_value: float = 0.0  # of a bias or a gain
    start: int = 0

    @property
    def is_weights(self) -> bool:
        """A matrix, filters or an embedding: what the initialiser, L1 and L2 act on."""
        return self.fan_out > 0

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + self.size)

    @property
    def places(self) -> Integers:
        """Where each of its values is among the parameters."""
        places = np.arange(self.start, self.start + self.size, dtype=np.int64)
        return places.reshape(self.stored).transpose(self.axes).reshape(self.shape)


def vector(name: str, size: int, first_value: float = 0.0) -> Tensor:
    return Tensor(name, (size,), (size,), (0,), first_value=first_value)


def matrix(name: str, inputs: int | tuple[int, ...], outputs: int) -> Tensor:
    """`inputs` is a count, or a shape. The engine has a picture's channels last, and PyTorch has them first."""
    stored = (inputs, outputs) if isinstance(inputs, int) else (*inputs, outputs)
    count = prod(stored[:-1])
    return Tensor(name, (outputs, count), stored, (3, 2, 0, 1) if len(stored) == 4 else (1, 0), count, outputs)


def linear_layer(name: str, inputs: int | tuple[int, ...], outputs: int) -> tuple[Tensor, Tensor]:
    return matrix(f"{name}.weight", inputs, outputs), vector(f"{name}.bias", outputs)


def filters(name: str, size: int, channels: int, count: int) -> tuple[Tensor, Tensor]:
    weights, biases = linear_layer(name, (size, size, channels), count)
    return weights._replace(shape=(count, channels, size, size), fan_out=count * size * size), biases


def embedding(name: str, symbols: int, width: int) -> Tensor:
    return Tensor(f"{name}.weight", (symbols, width), (symbols, width), (0, 1), width, symbols)


def in_a_row(tensors: Iterable[Tensor]) -> tuple[Tensor, ...]:
    """Each starts where the one before it ends."""
    placed: list[Tensor] = []
    for tensor in tensors:
        placed.append(tensor._replace(start=placed[-1].span.stop if placed else 0))
    return tuple(placed)


def first_parameters(tensors: Iterable[Tensor], init: str, seed: int) -> Floats:
    rng = np.random.default_rng(whole_number(seed, "The seed", 0))
    return np.concatenate(
        [
            initial_weights(init, rng, t.fan_in, t.fan_out, t.size) if t.is_weights else np.full(t.size, t.first_value)
            for t in tensors
        ]
    )
