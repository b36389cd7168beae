"""The door from Python to the compiled maths: a machine owns the buffers and checks every shape.

A machine belongs to one thread at a time, except for `cancel`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from nnsim.engine.cancellation import enlist
from nnsim.engine.names import LOG_WIDTH, PARAMETER_GROUP, Counter, Floats, Hyperparameters, Integers, Monitor
from nnsim.engine.optimizers import OPTIMIZERS
from nnsim.errors import Cancelled

_PLAIN_FIELDS = [(name, kind) for name, kind in Hyperparameters.__annotations__.items() if kind in (bool, int, float)]


def read_only(values: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """numba compiles anew for each combination of type, layout and write flag, so it gets just one."""
    flags = values.flags
    if values.dtype == dtype and flags.c_contiguous and flags.aligned and not flags.writeable:
        return values
    view: NDArray[Any] = np.require(values, dtype, ["C", "A"]).view()
    view.flags.writeable = False
    return view


NO_INTEGERS = read_only(np.empty(0), np.int64)


def aligned(count: int, length: int, make: Callable[[int], Floats] = np.empty) -> Floats:
    """Buffers that each start on a cache line, where vector loads are fastest."""
    pitch = length + -length % 8 + 8  # one line more, or buffers of a round size would compete for the same cache slots
    memory = make(count * pitch + 8)
    start = -memory.ctypes.data % 64 // 8
    return memory[start : start + count * pitch].reshape(count, pitch)[:, :length]


def parameter_groups(*groups: tuple[int, int, int, float]) -> NDArray[Any]:
    """From each one's start, count, period and learning rate."""
    return np.array(list(groups), PARAMETER_GROUP)


def _is_buffer(values: Floats) -> bool:
    return values.dtype == np.float64 and values.flags.carray


def _in_usual_types(hyper: Hyperparameters) -> Hyperparameters:
    """A penalty of 1 in place of 1.0 would cost a compile."""
    plain = {name: kind(getattr(hyper, name)) for name, kind in _PLAIN_FIELDS}
    return Hyperparameters(
        groups=read_only(hyper.groups, PARAMETER_GROUP),
        free=read_only(hyper.free, np.float64),
        penalised=read_only(hyper.penalised, np.float64),
        **plain,
    )


class Answers(NamedTuple):
    outputs: Floats  # (answers, width)
    choices: Integers  # the class of each
    loss: float  # summed
    mistakes: int


class Machine[Rows](ABC):
    """One model in an engine's hands. `parameters` is its own copy, which `descend` changes."""

    _loaded: ClassVar[set[type]] = set()
    parameters: Floats
    _net: Any  # what the engine's kernels take

    def __init__(self, groups: int = 1) -> None:
        self.counters = np.zeros(len(Counter), np.int64)
        self.order: Integers = NO_INTEGERS  # the rows in the order of the epoch that made the last update
        self._groups = groups
        enlist(self)

    @classmethod
    def is_loaded(cls) -> bool:
        """Whether this engine's machine code is in memory, so that no call will wait for the compiler."""
        return cls in cls._loaded

    @classmethod
    def load(cls) -> None:
        """Compile this engine, or read it from the cache. Any thread may call."""
        if not cls.is_loaded():
            cls._call_every_kernel()
            cls._loaded.add(cls)

    def cancel(self) -> None:
        """Make the running call, and every later one, raise `Cancelled`. Any thread may call."""
        self.counters[Counter.cancelled] = 1

    def descend(
        self,
        rows: Rows,
        hyper: Hyperparameters,
        monitor: Monitor,
        moments: Floats,
        updates: int,
        until_mistake: bool = False,
    ) -> Floats:
        """Make up to `updates` updates, going on from `counters`, and return the new entries of the log.

        The optimizer's `moments`, (2, parameters), change in place.
        """
        (rows, count), hyper, size = self._checked(rows), _in_usual_types(hyper), self.parameters.size
        held_out = self._checked(monitor.test)[0], self._checked(monitor.validation)[0]
        monitor = Monitor(*held_out, monitor.log, int(monitor.sparseness), *map(float, monitor[4:]))
        updates, until_mistake = min(int(updates), 2**62), bool(until_mistake)
        if (
            not 0 <= self.counters[Counter.position] < count
            or not 1 <= hyper.batch <= count
            or not 0 <= hyper.optimizer < len(OPTIMIZERS)
            or hyper.groups.shape != (self._groups,)
            or not all(0 <= start <= start + n <= size and period > 0 for start, n, period, _ in hyper.groups.tolist())
            or moments.shape != (2, size)
            or not hyper.free.shape == hyper.penalised.shape == (size,)
            or monitor.log.shape[1:] != (LOG_WIDTH,)
            or not len(monitor.log)
            or not (_is_buffer(moments) and _is_buffer(monitor.log))
            or updates < 0
            or (until_mistake and not self._finds_mistakes(rows))
        ):
            raise ValueError("The training state does not fit the network and its rows")
        if self.order.size != count:
            self.order = np.zeros(count, np.int64)
            self.counters[Counter.ordered_epoch] = -1
        self.counters[Counter.stopped] = self.counters[Counter.logged] = 0
        self._loop()(self._net, rows, hyper, monitor, moments, self.order, self.counters, updates, until_mistake)
        self._raise_if_cancelled()
        return monitor.log[: self.counters[Counter.logged]]

    def summed_gradient(self, rows: Rows, loss: int = 0) -> Floats:
        """∂loss/∂parameters, summed over the rows, without penalties or dropout. Resets the counters."""
        size, count = self.parameters.size, self._checked(rows)[1]
        unused = np.zeros((2, size))
        hyper = Hyperparameters(
            loss, 0, parameter_groups((0, size, 1, 0.0)).repeat(self._groups), count, unused[0], unused[1]
        )
        self.counters[: Counter.cancelled], self.order = 0, NO_INTEGERS
        self.descend(rows, hyper, Monitor(rows, rows, np.empty((1, LOG_WIDTH))), unused, 0)
        return np.array(self._net.gradient[:size])

    @abstractmethod
    def answer(self, rows: Rows, loss: int, keeps_outputs: bool = True) -> Answers:
        """Pass the rows forward. Without `keeps_outputs`, only the loss and the mistakes are of use."""

    @classmethod
    @abstractmethod
    def _call_every_kernel(cls) -> None: ...

    @abstractmethod
    def _loop(self) -> Callable[..., None]:
        """The training loop, compiled for this engine."""

    @abstractmethod
    def _checked(self, rows: Rows) -> tuple[Rows, int]:
        """The rows as the kernels take them, and how many can be learnt from. Raises ValueError unless they fit."""

    @abstractmethod
    def _finds_mistakes(self, rows: Rows) -> bool: ...

    def _raise_if_cancelled(self) -> None:
        if self.counters[Counter.cancelled]:
            raise Cancelled
