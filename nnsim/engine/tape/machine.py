"""A tape in the engine's hands."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nnsim.engine.machine import Answers, Machine, aligned, read_only
from nnsim.engine.names import Floats
from nnsim.engine.tape.assembly import assemble
from nnsim.engine.tape.layout import RUN_TYPES, Program, TapeRows, single_steps
from nnsim.engine.tape.operations.linear import linear
from nnsim.engine.tape.operations.losses import squared_error
from nnsim.engine.tape.recording import Signal, Tape, Weights

# A chunk has as many bundles as fit in these bytes, so that it stays in the cache. The last bits depend on both.
CHUNK_BYTES, CHUNK_SAMPLES = 1_500_000, 128
_SORTED_SAMPLES = 256  # about as many rows at a time are sorted by their length
_TYPES = (*RUN_TYPES, np.int64, np.int64, np.int64, np.float64)


class Traced(NamedTuple):
    """One operation on one sample. Each array is (steps, *shape), and a gradient is that of the summed loss."""

    operation: str
    label: str
    sources: tuple[int, ...]  # the places in the trace of what went in
    values: Floats
    gradient: Floats | None
    kept: Floats | None  # what the operation's recording function says that it keeps


class TapeMachine(Machine[TapeRows]):
    _net: Program

    def __init__(self, tape: Tape, parameters: Floats) -> None:
        from nnsim.engine.compiling.tiles import LANES

        if parameters.shape != (tape.parameters,) or not tape.output.number:
            raise ValueError("The parameters do not fit the tape")
        self._tape, self._lanes, self._known = tape, LANES, list[tuple[TapeRows, TapeRows]]()
        nodes, group_starts, signals, tensors, width = assemble(tape)
        bundles = min(max(CHUNK_BYTES // (width * tape.longest * LANES * 8), 1), CHUNK_SAMPLES // LANES)
        self.chunk = bundles * LANES  # samples
        height = bundles * tape.longest
        signals = np.where(signals < 0, -1, signals * [height, height, 1, 1])
        weights, gradient = aligned(2, tape.size)
        weights[:] = np.concatenate([parameters, *(values.ravel() for values in tape.constants)])
        self.parameters = weights[: tape.parameters]
        (memory,), (scratch,) = aligned(1, width * height * LANES, np.zeros), aligned(1, tape.scratch * LANES)
        buffers = memory, weights, self.parameters, gradient[: tape.parameters], scratch
        starts, places = np.zeros(bundles + 1, np.int64), np.zeros(_SORTED_SAMPLES // self.chunk * self.chunk, np.int64)
        ends = tape.longest, tape.output.number, tape.score.number
        self._net = Program(nodes, group_starts, signals, tensors, *buffers, starts, places, *ends)
        super().__init__(len(tape.group_starts))

    def forward(self, rows: TapeRows, keeps_outputs: bool = True) -> Answers:
        """The outputs are those of the steps that count, row after row."""
        from nnsim.engine.tape.kernels import forward_rows

        rows, _ = self._checked(rows)
        ends = np.cumsum([0, *(rows.lengths - rows.first_counted).tolist()] if keeps_outputs else [0], dtype=np.int64)
        outputs = np.empty((ends[-1], self._tape.output.width))
        loss, mistakes = forward_rows(self._net, rows, outputs, ends[:-1].copy(), self.counters)
        self._raise_if_cancelled()
        return Answers(outputs, outputs.argmax(axis=1).astype(np.int64), loss, int(mistakes))

    def answer(self, rows: TapeRows, loss: int, keeps_outputs: bool = True) -> Answers:
        return self.forward(rows, keeps_outputs)

    @property
    def gradient(self) -> Floats:
        return self._net.gradient.copy()

    def forget(self) -> None:
        """Put the state that a recurrent tape carries back to 0."""
        self._net.memory[:] = 0

    def trace(self, rows: TapeRows, with_gradients: bool = True) -> list[Traced]:
        """The input, then each operation, with values and gradients on one sample. The tape has to be a traced one.

        The parameters' gradient is left in `gradient`.
        """
        if not self._tape.is_traced or rows.starts.shape != (1,):
            raise ValueError("Only one row on a traced tape fits a trace")
        if with_gradients:
            self.summed_gradient(rows)
        self.forward(rows, keeps_outputs=False)
        steps, memory = int(rows.lengths[0]), self._net.memory[:: self._lanes]

        def read(signal: Signal, part: int = 0) -> Floats | None:
            start, (_, _, width, pitch) = self._net.signals[signal.number, part], self._net.signals[signal.number]
            if start < 0 or not width:
                return None
            return (
                memory[start : start + steps * pitch]
                .reshape(steps, pitch)[:, :width]
                .reshape(steps, *signal.shape)
                .copy()
            )

        given = self._tape.inputs
        places, found = {given: 0}, [Traced("input", "input", (), np.asarray(read(given)), read(given, 1), None)]
        for entry in self._tape.entries[: self._net.group_starts[1]]:
            *inputs, y, kept = entry.signals
            places[y], sources = len(found), tuple(places[signal] for signal in inputs if signal in places)
            found.append(
                Traced(entry.operation.name, entry.label, sources, np.asarray(read(y)), read(y, 1), read(kept))
            )
        return found

    @classmethod
    def _call_every_kernel(cls) -> None:
        tape = Tape(1, (1,))
        squared_error(tape, "", linear(tape, "", tape.inputs, Weights(0, 1, 1)))
        machine, rows = cls(tape, np.zeros(1)), single_steps(np.zeros((1, 1)), np.zeros((1, 1)))
        machine.forward(rows)
        machine.summed_gradient(rows)

    def _loop(self) -> Callable[..., None]:
        from nnsim.engine.tape.kernels import descend

        return descend

    def _checked(self, rows: TapeRows) -> tuple[TapeRows, int]:
        """Reading millions of symbols would take longer than a slice, so the last few rows are remembered."""
        checked = next((checked for given, checked in self._known if given is rows), None)
        if checked is None:
            arrays = (read_only(array, kind) for array, kind in zip(rows, _TYPES, strict=False))  # type: ignore[arg-type]
            checked = TapeRows(*arrays, int(rows.channels), bool(rows.is_scored_whole))  # type: ignore[call-arg, arg-type]
            if not self._fits(checked):
                raise ValueError("The rows do not fit the tape")
            self._known = [(rows, checked), *self._known[:3]]
        return checked, rows.starts.size

    def _fits(self, rows: TapeRows) -> bool:
        tape, count, width = self._tape, rows.starts.size, self._tape.inputs.width
        runs, predicts_next = (rows.numbers, rows.bytes, rows.symbols), rows.targets.shape == (count, 0)
        if any(array.ndim != 1 for array in runs) or rows.targets.ndim != 2:
            return False
        if not rows.starts.shape == rows.lengths.shape == rows.first_counted.shape == (count,):
            return False
        if not count:
            return True
        return bool(
            sum(run.size > 0 for run in runs) == 1
            and (tape.symbols is None) == (rows.symbols.size == 0)
            and (tape.symbols is None or 0 <= rows.symbols.min() <= rows.symbols.max() < tape.symbols)
            and rows.channels > 0
            and width % rows.channels == 0
            and rows.targets.shape in ((0, 0), (count, tape.target_width), (count, 0))
            and (not predicts_next or tape.target_width == width)
            and ((rows.first_counted >= 0) & (rows.first_counted < rows.lengths) & (rows.lengths <= tape.longest)).all()
            and rows.starts.min() >= 0
            and (rows.starts <= sum(run.size for run in runs) // width - predicts_next - rows.lengths).all()
        )

    def _finds_mistakes(self, rows: TapeRows) -> bool:
        return False
