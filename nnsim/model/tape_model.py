"""The models that run on the tape. A family says which tensors it has, and records its forward pass."""

import functools
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import msgspec
import numpy as np

from nnsim.engine.activations import HIDDEN_ACTIVATIONS
from nnsim.engine.names import Flags, Integers
from nnsim.engine.tape.layout import TapeRows
from nnsim.engine.tape.machine import TapeMachine
from nnsim.engine.tape.recording import NO_WEIGHTS, Signal, Tape, Weights
from nnsim.errors import NnsimError
from nnsim.model import limits
from nnsim.model.data.dataset import Dataset
from nnsim.model.data.encoding import Encoding
from nnsim.model.exposure import UNEXPOSED
from nnsim.model.model import Model, Sampler
from nnsim.model.settings import Settings
from nnsim.model.task import TASK_NAMED
from nnsim.model.tensors import Tensor, first_parameters, in_a_row
from nnsim.model.value import one_of, whole_number


class Spec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a user asks for, checked as it is made."""

    def _whole(self, field: str, what: str, least: int, limit: limits.Limit) -> None:
        value = whole_number(getattr(self, field), what, least)
        limit.check(value)
        msgspec.structs.force_setattr(self, field, value)

    def _switches(self, *fields: str) -> None:
        for field in fields:
            if not isinstance(value := getattr(self, field), bool | np.bool_):
                raise NnsimError(f"{field} must be True or False, not {value!r}.")
            msgspec.structs.force_setattr(self, field, bool(value))


def hidden_activation(name: object) -> str:
    return one_of(name, HIDDEN_ACTIVATIONS, "hidden activation")


class Mode(NamedTuple):
    """What a tape is for."""

    longest: int = 1  # steps
    has_dropout: bool = False
    is_writing: bool = False  # it ends on the output layer's sums, and a recurrent state lives on from call to call
    is_traced: bool = False
    shift: float = 0.0  # of pictures, at random
    turn: float = 0.0
    depth: int | None = None  # it ends after this many layers


class NamedWeights(NamedTuple):
    """Finds a model's tensors for the tape."""

    tensors: Mapping[str, Tensor]
    learns: bool = True

    def __call__(self, name: str) -> Weights:
        tensor = self.tensors[name]
        return Weights(tensor.start, tensor.size // tensor.stored[-1], tensor.stored[-1], self.learns)

    def layer(self, name: str) -> tuple[Weights, Weights]:
        """Its weights, and its biases if it has any."""
        return self(f"{name}.weight"), self(f"{name}.bias") if f"{name}.bias" in self.tensors else NO_WEIGHTS


class Architecture(Spec, frozen=True):
    """All of a model but its values."""

    @property
    @abstractmethod
    def input_shape(self) -> tuple[int, ...]: ...

    @property
    def most_steps(self) -> int:
        return 1

    @abstractmethod
    def declare(self) -> Iterator[Tensor]:
        """Its tensors."""

    @abstractmethod
    def record(self, tape: Tape, weights: NamedWeights, mode: Mode) -> Signal:
        """Write the forward pass and its loss on the tape."""


@functools.lru_cache(maxsize=32)
def tensors_of(architecture: Architecture) -> tuple[Tensor, ...]:
    return in_a_row(architecture.declare())


def blank_tape(
    architecture: Architecture,
    input_shape: tuple[int, ...],
    mode: Mode = Mode(),  # noqa: B008
) -> tuple[Tape, NamedWeights]:
    tensors = tensors_of(architecture)
    tape = Tape(tensors[-1].span.stop, input_shape, longest=mode.longest, is_traced=mode.is_traced)
    return tape, NamedWeights({tensor.name: tensor for tensor in tensors})


@functools.lru_cache(maxsize=16)
def tape_of(architecture: Architecture, mode: Mode) -> Tape:
    tape, weights = blank_tape(architecture, architecture.input_shape, mode)
    architecture.record(tape, weights, mode)
    return tape


@functools.lru_cache(maxsize=32)
def _multiplications(architecture: Architecture) -> int:
    return tape_of(architecture, Mode()).multiplications


def check_size(architecture: Architecture) -> None:
    """Raise unless its layers fit together, and it is within the limits."""
    steps = architecture.most_steps
    limits.PARAMETERS.check(tensors_of(architecture)[-1].span.stop)
    limits.ROW_BYTES.check(8 * steps * sum(signal.width for signal in tape_of(architecture, Mode(steps)).signals))


class TapeSampler(NamedTuple):
    channels: int = 1  # of pictures that the model sees pixel by pixel

    def __call__(self, dataset: Dataset, encoding: Encoding, rows: Flags | Integers) -> TapeRows:
        numbers, targets = np.arange(len(dataset))[rows], TASK_NAMED[dataset.task].targets(dataset, encoding, rows)
        scaled = encoding.encode if dataset.input_columns else encoding.scaled_targets
        return dataset.layout.samples(dataset.inputs, numbers, targets, scaled)._replace(channels=self.channels)


@dataclass(frozen=True, eq=False, init=False, repr=False)
class TapeModel[Shape: Architecture](Model):
    architecture: Shape

    engine: ClassVar[type[TapeMachine]] = TapeMachine

    def __init__(self, *_: Any, **__: Any) -> None:
        raise NnsimError(f"Make one with {type(self).__name__}.create(…).")

    @classmethod
    def of(cls, architecture: Shape, init: str = "glorot", seed: int = 0) -> Self:
        check_size(architecture)
        parameters = first_parameters(tensors_of(architecture), init, seed)
        locks = np.zeros(parameters.size, bool)
        return cls.assembled(architecture=architecture, parameters=parameters, locks=locks, exposure=UNEXPOSED)

    def check(self) -> None:
        if not self.parameters.shape == self.locks.shape == (self.tensors[-1].span.stop,):
            raise NnsimError("The model's weights and locks do not fit its layers.")

    @property
    def tensors(self) -> tuple[Tensor, ...]:
        return tensors_of(self.architecture)

    @property
    def multiplications(self) -> int:
        return _multiplications(self.architecture)

    @property
    def forward_cost(self) -> int:
        return 300 + self.multiplications // 12

    def locked(self, weights: bool | None = None, biases: bool | None = None) -> Self:
        """A copy with all weights or all biases locked or free. None leaves them as they are. See `with_locks`."""
        wanted = {tensor.name: weights if tensor.is_weights else biases for tensor in self.tensors}
        return self.with_locks({name: lock for name, lock in wanted.items() if lock is not None})

    def fitting_losses(self, dataset: Dataset) -> tuple[str, ...]:
        return ("squared_error",) if dataset.task == "regression" else ("cross_entropy",)

    @property
    def sampler(self) -> Sampler:
        return TapeSampler()

    def machine(self, mode: Mode = Mode()) -> TapeMachine:  # noqa: B008
        return TapeMachine(tape_of(self.architecture, mode), self.parameters)

    def machine_for(self, dataset: Dataset, training: Settings | None = None) -> TapeMachine:
        if training is None:
            return self.machine(Mode(dataset.longest))
        return self.machine(Mode(dataset.longest, training.dropout > 0, shift=training.shift, turn=training.turn))

    def __repr__(self) -> str:
        facts = ", ".join(f"{name}={value!r}" for name, value in msgspec.structs.asdict(self.architecture).items())
        return f"<{type(self).__name__} {facts}>"
