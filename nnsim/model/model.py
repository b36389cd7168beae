"""What the models of all families have in common. Training, files and undo know nothing more about them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nnsim.engine.machine import Machine, parameter_groups
from nnsim.engine.names import Flags, Floats, Integers
from nnsim.errors import NnsimError
from nnsim.model.data.dataset import Dataset
from nnsim.model.data.encoding import Encoding
from nnsim.model.exposure import Exposure
from nnsim.model.settings import Settings
from nnsim.model.tensors import Tensor
from nnsim.model.value import Value, finite_numbers, one_of

# A parameter that training leaves alone while it is under the mouse, as `Model.place_of` takes it; or None.
Held = Hashable


class Sampler(Hashable, Protocol):
    """Turns rows of a data set into an engine's samples. Models with equal samplers share their samples."""

    def __call__(self, dataset: Dataset, encoding: Encoding, rows: Flags | Integers) -> Any: ...


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Model(Value, ABC):
    parameters: Floats  # all of `tensors`, one after the other
    locks: Flags  # like `parameters`; True where training must not change it
    exposure: Exposure = field(compare=False)

    family: ClassVar[str]
    engine: ClassVar[type[Machine[Any]]]
    augments: ClassVar[bool] = False  # it can move and turn its training pictures

    @property
    @abstractmethod
    def tensors(self) -> tuple[Tensor, ...]: ...

    def by_name(self, vector: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """Copies of the parts of anything that is laid out like the parameters, with PyTorch's names and shapes."""
        return {tensor.name: vector[tensor.places] for tensor in self.tensors}

    def state_dict(self) -> dict[str, Floats]:
        """A copy of each tensor, with the name and the shape that it has in PyTorch."""
        return self.by_name(self.parameters)

    def with_state_dict(self, arrays: Mapping[str, ArrayLike]) -> Self:
        """A copy with these values. The tensors that are not named stay as they are."""
        return self.changed(parameters=self._written(self.parameters, arrays, takes_one_for_all=False))

    def with_locks(self, masks: Mapping[str, ArrayLike]) -> Self:
        """A copy in which each named tensor is locked (True), free (False), or locked where its mask is True."""
        return self.changed(locks=self._written(self.locks, masks, takes_one_for_all=True))

    def _written(self, vector: NDArray[Any], arrays: Mapping[str, ArrayLike], takes_one_for_all: bool) -> NDArray[Any]:
        if not isinstance(arrays, Mapping):
            raise NnsimError(f"This needs a dict from names to arrays, not a {type(arrays).__name__}.")
        vector, tensors = vector.copy(), {tensor.name: tensor for tensor in self.tensors}
        for name, given in arrays.items():
            tensor, values = tensors[one_of(name, tensors, "tensor")], finite_numbers(given, f"The values of {name}")
            if values.shape != tensor.shape and not (takes_one_for_all and values.ndim == 0):
                raise NnsimError(f"{name} has the shape {tensor.shape}, not {values.shape}.")
            vector[tensor.places] = values
        return vector

    def place_of(self, parameter: Any) -> int | None:
        """Where a parameter is in `parameters`, if it exists. Unless a family has names for them, it is that place."""
        return int(parameter) if isinstance(parameter, int) and 0 <= parameter < self.parameters.size else None

    def index(self, parameter: Any) -> int:
        if (place := self.place_of(parameter)) is None:
            raise NnsimError("The network has no such weight.")
        return place

    @property
    def penalised(self) -> Flags:
        """Where L1 and L2 act."""
        return np.repeat([tensor.is_weights for tensor in self.tensors], [tensor.size for tensor in self.tensors])

    @property
    def free(self) -> Flags:
        """Where training may change it."""
        return ~self.locks

    def groups(self, settings: Settings) -> NDArray[Any]:
        """The runs of parameters that have an optimizer of their own, in the order of their updates."""
        return parameter_groups((0, self.parameters.size, 1, settings.learning_rate))

    @property
    def multiplications(self) -> int:
        """In the forward pass of one step of one row."""
        return self.parameters.size

    @property
    @abstractmethod
    def forward_cost(self) -> int:
        """About how many nanoseconds that takes. Only for choosing sizes and threads."""

    def log_gain(self, largest: float) -> float:
        """No signal outgrows the inputs by more than e to this power, while no parameter exceeds `largest`."""
        return sum(math.log1p((tensor.fan_in + 1) * largest) for tensor in self.tensors if tensor.is_weights)

    @property
    def outline(self) -> str:
        """Its shape in a few signs, such as "2-8-1"."""
        return self.family

    def suited(self, dataset: Dataset) -> Dataset:
        """The data as this model learns from it."""
        return dataset

    @abstractmethod
    def check_data(self, dataset: Dataset, encoding: Encoding, settings: Settings) -> None:
        """Raise NnsimError unless it can learn from that data, with those settings."""

    @abstractmethod
    def fitting_losses(self, dataset: Dataset) -> tuple[str, ...]:
        """The default first."""

    @property
    def counts_mistakes(self) -> bool:
        """Whether mistakes take the place of the loss, on show and in the stop conditions."""
        return False

    @property
    @abstractmethod
    def sampler(self) -> Sampler: ...

    @abstractmethod
    def machine_for(self, dataset: Dataset, training: Settings | None = None) -> Machine[Any]:
        """For measuring or, with its settings, for training."""

    @abstractmethod
    def predict(self, inputs: ArrayLike, /) -> Floats:
        """The outputs for inputs as the model takes them."""

    def predict_for(self, dataset: Dataset, encoding: Encoding, inputs: ArrayLike) -> Floats:
        """The same in the data's own units."""
        return self.predict(inputs)

    def choose_for(self, dataset: Dataset, encoding: Encoding, inputs: ArrayLike) -> Integers:
        """The number of the class that it chooses for each row."""
        return np.asarray(self.predict_for(dataset, encoding, inputs).argmax(axis=1), np.int64)

    def generate(
        self, dataset: Dataset, encoding: Encoding, count: int, prompt: str, temperature: float, seed: int, length: int
    ) -> Any:
        raise NnsimError("Only a model of text or a GAN can generate.")

    def forecast(self, dataset: Dataset, encoding: Encoding, steps: int) -> Floats:
        raise NnsimError("Only a recurrent network on a series can forecast.")

    def measure_fakes(self, dataset: Dataset, encoding: Encoding) -> tuple[float, ...]:
        """For a task without targets, its measures after the epoch."""
        raise NnsimError("Only a GAN makes fakes.")
