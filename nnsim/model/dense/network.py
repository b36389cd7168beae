"""A feed-forward network: its layers, weights, biases and locks."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nnsim.engine.activations import ACTIVATIONS, Activation
from nnsim.engine.dense.layout import DenseRows, layer_starts
from nnsim.engine.dense.machine import DenseMachine, ForwardPass
from nnsim.engine.names import Flags, Floats, Integers
from nnsim.errors import NnsimError
from nnsim.model import limits
from nnsim.model.data.dataset import Dataset
from nnsim.model.data.encoding import Encoding, stored_rows
from nnsim.model.exposure import UNEXPOSED
from nnsim.model.model import Model
from nnsim.model.notation import counted
from nnsim.model.settings import Settings, fitting_losses
from nnsim.model.tensors import Tensor, first_parameters, in_a_row, linear_layer
from nnsim.model.value import as_rows, entries, finite_numbers, one_of, whole_number


class Neuron(NamedTuple):
    """Layers count from 0, the first with weights. The inputs are layer −1."""

    layer: int
    place: int


class Parameter(NamedTuple):
    """The weight into a neuron from a `source` in the layer before, or its bias where `source` is None."""

    layer: int
    place: int
    source: int | None = None

    @property
    def neuron(self) -> Neuron:
        return Neuron(self.layer, self.place)


def check_shape(sizes: Sequence[int]) -> None:
    if len(sizes) < 2 or sizes[0] < 0 or min(sizes[1:]) < 1:
        raise NnsimError("A network needs its inputs, an output layer and at least one neuron in each layer.")
    limits.HIDDEN_LAYERS.check(len(sizes) - 2)
    limits.INPUTS.check(sizes[0])
    limits.OUTPUTS.check(sizes[-1])
    limits.NEURONS.check(max(sizes[1:]))


def _entries(values: Any, what: str) -> list[Any]:
    return entries(values, f"{what} must be a list with one entry for each layer.")


@functools.lru_cache(maxsize=64)
def _tensors(sizes: tuple[int, ...]) -> tuple[Tensor, ...]:
    return in_a_row(t for layer, pair in enumerate(pairwise(sizes)) for t in linear_layer(f"layers.{layer}", *pair))


def output_count(dataset: Dataset, output: str) -> int:
    """How many output neurons the data needs, with that output activation."""
    classes = len(dataset.classes)
    if not classes:
        return len(dataset.target_columns)
    return max(classes, 2) if classes > 2 or output == "softmax" else 1


def usual_output(dataset: Dataset) -> str:
    return "identity" if not dataset.classes else "sigmoid" if len(dataset.classes) <= 2 else "softmax"


class DenseSampler(NamedTuple):
    outputs: int
    low: float  # an output neuron's target for a point that is not of its class

    def __call__(self, dataset: Dataset, encoding: Encoding, rows: Flags | Integers) -> DenseRows:
        x = encoding.encode(dataset.inputs[rows])
        if not dataset.classes:
            return DenseRows(x, encoding.scaled_targets(dataset.targets[rows]), dataset.labels)
        labels, own = dataset.labels[rows], np.arange(self.outputs) if self.outputs > 1 else 1
        return DenseRows(x, np.where(labels[:, None] == own, 1.0, self.low), labels)


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Network(Model):
    """`weights[l][i, j]` joins input i of layer l to its neuron j."""

    sizes: tuple[int, ...]  # inputs first
    activations: tuple[str, ...]

    family: ClassVar[str] = "dense"
    engine: ClassVar[type[DenseMachine]] = DenseMachine

    def __init__(self, weights: Sequence[ArrayLike], biases: Sequence[ArrayLike], activations: Sequence[str]):
        matrices = [finite_numbers(w, "Weights") for w in _entries(weights, "weights")]
        vectors = [finite_numbers(b, "Biases") for b in _entries(biases, "biases")]
        names = _entries(activations, "activations")
        if not matrices or not len(matrices) == len(vectors) == len(names):
            raise NnsimError(
                "Each layer needs weights, biases and an activation, but there are "
                f"{len(matrices)}, {len(vectors)} and {len(names)} of them."
            )
        for number, (w, b) in enumerate(zip(matrices, vectors, strict=True), 1):
            if w.ndim != 2:
                raise NnsimError(f"Layer {number}'s weights must have a row per input and a column per neuron.")
            if b.shape != (w.shape[1],):
                raise NnsimError(f"Layer {number} has {w.shape[1]} neurons, but biases of shape {b.shape}.")
            if number > 1 and len(w) != vectors[number - 2].size:
                raise NnsimError(
                    f"Layer {number} has weights for {len(w)} inputs, "
                    f"but layer {number - 1} has {vectors[number - 2].size} neurons."
                )
        parameters = np.concatenate([np.vstack(pair).ravel() for pair in zip(matrices, vectors, strict=True)])
        self._fill(
            sizes=(len(matrices[0]), *(b.size for b in vectors)),
            activations=tuple(names),
            parameters=parameters,
            locks=np.zeros(parameters.size, bool),
            exposure=UNEXPOSED,
        )

    @classmethod
    def create(
        cls,
        shape: Sequence[int],
        activation: str = "tanh",
        output: str | None = None,
        init: str = "glorot",
        seed: int = 0,
    ) -> Self:
        """A new network with the given layer sizes, inputs first.

        The `output` activation defaults to sigmoid for one output neuron, and to softmax for several.
        """
        sizes = [whole_number(size, "A layer's size", 0) for size in _entries(shape, "The shape")]
        check_shape(sizes)
        one_of(activation, ACTIVATIONS, "activation")
        parameters = first_parameters(_tensors(tuple(sizes)), init, seed)
        return cls.assembled(
            sizes=tuple(sizes),
            activations=(activation,) * (len(sizes) - 2) + (output or ("sigmoid" if sizes[-1] == 1 else "softmax"),),
            parameters=parameters,
            locks=np.zeros(parameters.size, bool),
            exposure=UNEXPOSED,
        )

    def check(self) -> None:
        check_shape(self.sizes)
        for name in self.activations:
            one_of(name, ACTIVATIONS, "activation")
        if "softmax" in self.activations[:-1] or (self.activations[-1:] == ("softmax",) and self.sizes[-1] < 2):
            raise NnsimError("Softmax works only in an output layer of two or more neurons.")
        count = layer_starts(self.sizes)[-1]
        if len(self.activations) != self.depth or not self.parameters.shape == self.locks.shape == (count,):
            raise NnsimError("The network's weights, locks and activations do not fit its layers.")

    def check_data(self, dataset: Dataset, encoding: Encoding, settings: Settings) -> None:
        if not dataset.input_columns or not dataset.target_columns:
            raise NnsimError(f"A dense network learns from a table with targets, and this is {dataset!r}.")
        output, inputs = self.activations[-1], len(encoding.features)
        if self.sizes[0] != inputs:
            raise NnsimError(f"The network takes {counted(self.sizes[0], 'input')}, but the data has {inputs}.")
        if self.sizes[-1] != output_count(dataset, output):
            need = counted(len(dataset.classes), "class", "classes") if dataset.classes else "its targets"
            raise NnsimError(
                f"With {need} and a {output} output, the data needs "
                f"{counted(output_count(dataset, output), 'output neuron')}, not {self.sizes[-1]}."
            )
        if not (fitting := self.fitting_losses(dataset)):
            raise NnsimError("A step output gives only 0 or 1, so it cannot do regression. Use identity.")
        if settings.loss not in fitting:
            raise NnsimError(
                f"The loss {settings.loss} does not go with a {output} output in {dataset.task}. "
                f"Use {' or '.join(fitting)}."
            )

    def fitting_losses(self, dataset: Dataset) -> tuple[str, ...]:
        return fitting_losses(self.activations[-1], bool(dataset.classes))

    @property
    def counts_mistakes(self) -> bool:
        """The perceptron loss can be near 0 with half the points wrong."""
        return self.activations[-1] == "step"

    @property
    def architecture(self) -> tuple[tuple[int, ...], tuple[str, ...]]:
        return self.sizes, self.activations

    @property
    def tensors(self) -> tuple[Tensor, ...]:
        return _tensors(self.sizes)

    @property
    def outline(self) -> str:
        return "-".join(map(str, self.sizes))

    @property
    def forward_cost(self) -> int:
        return 20 + self.parameters.size // 12 + 2 * sum(self.sizes)

    @property
    def frozen_layers(self) -> int:
        """A hidden step layer passes no gradient, so it and the layers before it cannot learn."""
        return max((layer + 1 for layer, name in enumerate(self.activations[:-1]) if name == "step"), default=0)

    @property
    def free(self) -> Flags:
        free = ~self.locks
        free[: layer_starts(self.sizes)[self.frozen_layers]] = False
        return free

    @property
    def depth(self) -> int:
        """The number of layers with weights: the hidden ones and the output."""
        return len(self.sizes) - 1

    @property
    def output(self) -> Activation:
        return ACTIVATIONS[self.activations[-1]]

    @property
    def weights(self) -> list[Floats]:
        return [block[:-1] for block in self.blocks(self.parameters)]

    @property
    def biases(self) -> list[Floats]:
        return [block[-1] for block in self.blocks(self.parameters)]

    def blocks(self, vector: NDArray[Any]) -> list[NDArray[Any]]:
        """Views of anything laid out like the parameters: for each layer W, with B as one more row."""
        spans = pairwise(layer_starts(self.sizes))
        return [vector[a:b].reshape(-1, neurons) for (a, b), neurons in zip(spans, self.sizes[1:], strict=True)]

    def has(self, part: Neuron | Parameter) -> bool:
        if isinstance(part, Parameter):
            fits = part.layer >= 0 and self.has(part.neuron)
            return fits and (part.source is None or 0 <= part.source < self.sizes[part.layer])
        return -1 <= part.layer < self.depth and 0 <= part.place < self.sizes[part.layer + 1]

    def place_of(self, parameter: object) -> int | None:
        if not isinstance(parameter, Parameter) or not self.has(parameter):
            return None
        layer, place, source = parameter
        row = self.sizes[layer] if source is None else source
        return layer_starts(self.sizes)[layer] + row * self.sizes[layer + 1] + place

    def value(self, parameter: Parameter) -> float:
        return float(self.parameters[self.index(parameter)])

    def is_locked(self, parameter: Parameter) -> bool:
        return bool(self.locks[self.index(parameter)])

    def parameters_of(self, neuron: Neuron) -> list[Parameter]:
        """A neuron's weights, then its bias."""
        return [Parameter(*neuron, source) for source in (*range(self.sizes[neuron.layer]), None)]

    def locked(
        self, weights: bool | Sequence[ArrayLike] | None = None, biases: bool | Sequence[ArrayLike] | None = None
    ) -> Self:
        """A copy in which these parameters do not train.

        Give True or False for all, or one entry for each layer: True, False or a mask of its shape.
        None leaves the locks as they are.
        """
        locks = self.locks.copy()
        for masks, rows, what in ((weights, slice(-1), "weights"), (biases, -1, "biases")):
            if masks is None:
                continue
            entries = [masks] * self.depth if isinstance(masks, bool | np.bool_) else _entries(masks, what)
            try:
                for block, mask in zip(self.blocks(locks), entries, strict=True):
                    if np.shape(mask) not in ((), block[rows].shape):
                        raise ValueError
                    block[rows] = mask
            except TypeError, ValueError:
                raise NnsimError(f"The masks must have the shapes of the {what}, one for each layer.") from None
        return self.changed(locks=locks)

    def machine(self) -> DenseMachine:
        return DenseMachine(self.sizes, self.activations, self.parameters)

    def machine_for(self, dataset: Dataset, training: Settings | None = None) -> DenseMachine:
        return self.machine()

    @property
    def sampler(self) -> DenseSampler:
        return DenseSampler(self.sizes[-1], self.output.low)

    def predict(self, rows: ArrayLike) -> Floats:
        """The outputs, always (rows, outputs)."""
        x = as_rows(finite_numbers(rows, "Inputs"), self.sizes[0])
        return np.ascontiguousarray(self.machine().forward(x).outputs.T)

    def _forward(self, dataset: Dataset, encoding: Encoding, inputs: ArrayLike) -> ForwardPass:
        rows = stored_rows(inputs, dataset.input_columns, encoding.fills is not None)
        return self.machine().forward(encoding.encode(rows))

    def predict_for(self, dataset: Dataset, encoding: Encoding, inputs: ArrayLike) -> Floats:
        return np.ascontiguousarray(encoding.decode(self._forward(dataset, encoding, inputs).outputs.T))

    def choose_for(self, dataset: Dataset, encoding: Encoding, inputs: ArrayLike) -> Integers:
        return self._forward(dataset, encoding, inputs).choices

    def __repr__(self) -> str:
        return f"<Network {'-'.join(map(str, self.sizes))}, {', '.join(self.activations)}>"
