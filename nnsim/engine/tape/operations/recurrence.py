"""Recurrent cells. A step takes its input's share of the sums, x = Wx + b, and adds the last state's share, Uh.

Each cell has a step forward and a step backward, on one row of each signal. `kept` begins with room for Uh, and its
gradient with that of Uh. `before` is the step before: zeros at the start.
"""

from collections.abc import Callable
from typing import NamedTuple

from nnsim.engine.compiling import block, compiled, inlined, switch, transposed
from nnsim.engine.names import Counter, Floats
from nnsim.engine.tape.in_place import apply_sigmoid, apply_tanh
from nnsim.engine.tape.layout import Chunk, Node, Operands
from nnsim.engine.tape.products import add_product, set_product
from nnsim.engine.tape.recording import Signal, Tape, Weights, operation, require


class Step(NamedTuple):
    x: Floats
    kept: Floats
    h: Floats
    kept_before: Floats
    h_before: Floats


def rnn_forward(v: Step) -> None:
    for j in range(v.h.size):
        v.h[j] = v.x[j] + v.kept[j]
    apply_tanh(v.h, 0, v.h.size)


def rnn_backward(v: Step, d: Step) -> None:
    for j in range(v.h.size):
        d.kept[j] = d.h[j] * (1.0 - v.h[j] * v.h[j])
        d.x[j] += d.kept[j]


def gru_forward(v: Step) -> None:
    """It keeps r, z, the candidate's share of Uh, and the candidate n."""
    units = v.h.size
    for j in range(2 * units):
        v.kept[j] += v.x[j]
    apply_sigmoid(v.kept, 0, 2 * units)
    for j in range(units):
        r, recalled = v.kept[j], v.kept[2 * units + j]
        v.kept[3 * units + j] = v.x[2 * units + j] + r * recalled
    apply_tanh(v.kept, 3 * units, 4 * units)
    for j in range(units):
        z, n = v.kept[units + j], v.kept[3 * units + j]
        v.h[j] = (1.0 - z) * n + z * v.h_before[j]


def gru_backward(v: Step, d: Step) -> None:
    units = v.h.size
    for j in range(units):
        r, z, recalled, n = v.kept[j], v.kept[units + j], v.kept[2 * units + j], v.kept[3 * units + j]
        of_n = d.h[j] * (1.0 - z) * (1.0 - n * n)  # of the sum inside it, and so for the gates
        of_z = d.h[j] * (v.h_before[j] - n) * z * (1.0 - z)
        of_r = of_n * recalled * r * (1.0 - r)
        d.kept[j], d.kept[units + j], d.kept[2 * units + j] = of_r, of_z, of_n * r
        d.x[j] += of_r
        d.x[units + j] += of_z
        d.x[2 * units + j] += of_n
        d.h_before[j] += d.h[j] * z


def lstm_forward(v: Step) -> None:
    """It keeps i, f, g, o, the memory c, and tanh c."""
    units = v.h.size
    for j in range(4 * units):
        v.kept[j] += v.x[j]
    apply_sigmoid(v.kept, 0, 2 * units)
    apply_tanh(v.kept, 2 * units, 3 * units)
    apply_sigmoid(v.kept, 3 * units, 4 * units)
    for j in range(units):
        i, f, g = v.kept[j], v.kept[units + j], v.kept[2 * units + j]
        v.kept[4 * units + j] = v.kept[5 * units + j] = f * v.kept_before[4 * units + j] + i * g
    apply_tanh(v.kept, 5 * units, 6 * units)
    for j in range(units):
        o, squashed = v.kept[3 * units + j], v.kept[5 * units + j]
        v.h[j] = o * squashed


def lstm_backward(v: Step, d: Step) -> None:
    units = v.h.size
    for j in range(units):
        i, f, g, o = v.kept[j], v.kept[units + j], v.kept[2 * units + j], v.kept[3 * units + j]
        c_before, squashed = v.kept_before[4 * units + j], v.kept[5 * units + j]
        of_c = d.kept[4 * units + j] = d.kept[4 * units + j] + d.h[j] * o * (1.0 - squashed * squashed)
        d.kept_before[4 * units + j] += of_c * f
        d.kept[j] = of_c * g * i * (1.0 - i)  # of the sum inside each gate
        d.kept[units + j] = of_c * c_before * f * (1.0 - f)
        d.kept[2 * units + j] = of_c * i * (1.0 - g * g)
        d.kept[3 * units + j] = d.h[j] * squashed * o * (1.0 - o)
    for j in range(4 * units):
        d.x[j] += d.kept[j]


class Cell(NamedTuple):
    gates: int  # sums for each unit
    kept: int  # values for each unit
    forward: Callable[[Step], None]
    backward: Callable[[Step, Step], None]


CELLS = {
    "rnn": Cell(1, 1, compiled(rnn_forward), compiled(rnn_backward)),
    "gru": Cell(3, 4, compiled(gru_forward), compiled(gru_backward)),
    "lstm": Cell(4, 6, compiled(lstm_forward), compiled(lstm_backward)),
}
_step_forward, _step_backward = (
    switch([c.forward for c in CELLS.values()]),
    switch([c.backward for c in CELLS.values()]),
)


def recur(tape: Tape, label: str, x: Signal, u: Weights, cell: str, carries: bool = False) -> Signal:
    """The state h after each step. If it `carries`, each call goes on from where the same sample's last one ended."""
    units, kept = u.rows, CELLS[cell].kept * u.rows
    require(x.width == u.columns == CELLS[cell].gates * units and x.has_gradient)
    first = tape.signal((units,), True), tape.signal((kept,), True)
    kind = list(CELLS).index(cell)
    return tape.record(
        RECUR, label, (x, *first), (units,), u, kept=kept, kept_has_gradient=True, mode=kind, size=carries
    )


@inlined
def _at(signals: Operands, n: int, first: int, bundle: int) -> Step:
    kept, h = (signals.x3[bundle], signals.x2[bundle]) if n == first else (signals.kept[n - 1], signals.y[n - 1])
    return Step(signals.x[n], signals.kept[n], signals.y[n], kept, h)


def recur_forward(node: Node, v: Operands, chunk: Chunk) -> None:
    units, sums = v.w.shape
    for bundle in range(chunk.starts.size - 1):
        first, end = chunk.starts[bundle], chunk.starts[bundle + 1]
        for n in range(first, end):
            if chunk.counters[Counter.cancelled.value]:
                return
            h = block(v.x2, bundle, 1, 0, units) if n == first else block(v.y, n - 1, 1, 0, units)
            set_product(block(v.kept, n, 1, 0, sums), h, v.w, v.b)
            _step_forward(node.mode, _at(v, n, first, bundle))
        for state, signal in ((v.x2, v.y), (v.x3, v.kept)):
            for c in range(state.shape[1] if node.size else 0):
                state[bundle, c] = signal[end - 1, c]


def recur_backward(node: Node, v: Operands, d: Operands, chunk: Chunk) -> None:
    """Backpropagation through time: each step adds to the gradient of the state before it."""
    units, sums = v.w.shape
    for bundle in range(chunk.starts.size - 1):
        first, end = chunk.starts[bundle], chunk.starts[bundle + 1]
        for n in range(end - 1, first - 1, -1):
            if chunk.counters[Counter.cancelled.value]:
                return
            _step_backward(node.mode, _at(v, n, first, bundle), _at(d, n, first, bundle))
            if n > first:
                add_product(block(d.y, n - 1, 1, 0, units), block(d.kept, n, 1, 0, sums), transposed(v.w))
        for n in range(first + 1, end, 64):
            steps = min(64, end - n)
            add_product(d.w, transposed(block(v.y, n - 1, steps, 0, units)), block(d.kept, n, steps, 0, sums))


RECUR = operation("recur", recur_forward, recur_backward)
