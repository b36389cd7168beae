"""Each operation's backward against finite differences of its forward, on seeded random shapes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nnsim import Network
from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.machine import parameter_groups
from nnsim.engine.names import LOG_WIDTH, Hyperparameters, Loss, Monitor
from nnsim.engine.tape.assembly import KINDS
from nnsim.engine.tape.layout import sequences, single_steps
from nnsim.engine.tape.machine import TapeMachine
from nnsim.engine.tape.operations.attention import attend, norm
from nnsim.engine.tape.operations.augmentation import jitter
from nnsim.engine.tape.operations.elementwise import activation, add, dropout, noise
from nnsim.engine.tape.operations.linear import linear, lookup
from nnsim.engine.tape.operations.losses import sigmoid_cross_entropy, softmax_cross_entropy, squared_error
from nnsim.engine.tape.operations.pictures import convolve, pad, pool, rearrange
from nnsim.engine.tape.operations.recurrence import CELLS, recur
from nnsim.engine.tape.recording import Tape, Weights

ROOM = 6000  # parameters, of which a tape uses the first few
HIDDEN = [name for name in ACTIVATIONS if name != "softmax"]


class Bench:
    """A tape that gives out weights as they are asked for, and rows that fit it."""

    def __init__(self, seed, shape=None, steps=1, symbols=None):
        self.rng, self.used, self.symbols = np.random.default_rng(seed), 0, symbols
        self.tape = Tape(ROOM, (1,) if symbols else shape or (self.size(),), longest=steps)

    def size(self, least=1, most=9):
        return int(self.rng.integers(least, most + 1))

    def weights(self, rows, columns):
        self.used += rows * columns
        return Weights(self.used - rows * columns, rows, columns)

    def layer(self, x, outputs):
        return linear(self.tape, "", x, self.weights(x.width, outputs), self.weights(1, outputs))

    def filtered(self, x, filters, size=1, stride=1):
        w = self.weights(size * size * x.shape[2], filters)
        return convolve(self.tape, "", x, w, self.weights(1, filters), size, stride)

    def end(self, x):
        squared_error(self.tape, "", self.layer(x, 1))

    def rows(self):
        count, longest, width = self.size(1, 19), self.tape.longest, self.tape.inputs.width
        lengths = self.rng.integers(1, longest + 1, count)
        run = self.rng.normal(size=(count * longest, width))
        if self.symbols:
            run = self.rng.integers(self.symbols, size=count * longest, dtype=np.int16)
        targets = self.rng.integers(2, size=(count, 1)).astype(float)
        return sequences(run, np.arange(count) * longest, lengths, self.rng.integers(lengths), targets)


def of_linear(seed):
    bench = Bench(seed, steps=40)
    bench.end(bench.layer(bench.tape.inputs, bench.size(1, 30)))
    return bench


def of_lookup(seed):
    bench = Bench(seed, steps=5, symbols=7)
    tape, width = bench.tape, bench.size(1, 20)
    symbols = lookup(tape, "", tape.inputs, bench.weights(7, width), bench.weights(1, width))
    bench.end(add(tape, "", symbols, lookup(tape, "", tape.step, bench.weights(5, width))))
    return bench


def of_activation(name):
    def build(seed):
        bench = Bench(seed, steps=3)
        x = bench.layer(bench.tape.inputs, bench.size())
        bench.end(add(bench.tape, "", x, activation(bench.tape, "", x, name)))
        return bench

    return build


def of_noise_and_dropout(seed):
    bench = Bench(seed, steps=3)
    x = bench.layer(bench.tape.inputs, 4)
    bench.end(dropout(bench.tape, "", add(bench.tape, "", x, bench.layer(noise(bench.tape, "", bench.size()), 4))))
    return bench


def of_convolution(seed):
    rng = np.random.default_rng([seed, 1])
    bench = Bench(seed, (*rng.integers(4, 12, 2).tolist(), 3))
    x = bench.filtered(jitter(bench.tape, "", bench.tape.inputs, 0, 0), bench.size(1, 5))
    x = pad(bench.tape, "", rearrange(bench.tape, "", x, rng.permutation(x.shape[0] * x.shape[1])), bench.size(1, 2))
    bench.end(bench.filtered(x, bench.size(), bench.size(1, 5), bench.size(1, 3)))
    return bench


def of_pooling(averages):
    def build(seed):
        bench = Bench(seed, (7, 9, 2))
        bench.end(pool(bench.tape, "", bench.filtered(bench.tape.inputs, bench.size()), bench.size(1, 4), averages))
        return bench

    return build


def of_cell(cell):
    def build(seed):
        bench = Bench(seed, steps=70 if seed == 0 else 6)
        units = bench.size()
        sums = CELLS[cell].gates * units
        bench.end(recur(bench.tape, "", bench.layer(bench.tape.inputs, sums), bench.weights(units, sums), cell))
        return bench

    return build


def of_attention(is_masked):
    def build(seed):
        bench = Bench(seed, steps=30)
        heads, size = bench.size(1, 3), bench.size()
        q, k, v = (bench.layer(bench.tape.inputs, heads * size) for _ in range(3))
        bench.end(attend(bench.tape, "", q, k, v, heads, is_masked))
        return bench

    return build


def of_norm(seed):
    bench = Bench(seed, steps=4)
    x = bench.layer(bench.tape.inputs, bench.size(3, 20))
    bench.end(norm(bench.tape, "", x, bench.weights(1, x.width), bench.weights(1, x.width)))
    return bench


def of_softmax(seed):
    bench = Bench(seed, steps=4)
    softmax_cross_entropy(bench.tape, "", bench.layer(bench.tape.inputs, bench.size(2, 20)))
    return bench


def of_sigmoid(seed):
    bench = Bench(seed, steps=2)
    sigmoid_cross_entropy(bench.tape, "", bench.layer(bench.tape.inputs, 1), seed % 3 - 1, (-1.0) ** seed)
    return bench


BENCHES = {
    **{b.__name__[3:]: b for b in (of_linear, of_lookup, of_noise_and_dropout, of_convolution, of_norm)},
    "softmax": of_softmax,
    "sigmoid cross-entropy": of_sigmoid,
    **{name: of_activation(name) for name in HIDDEN},
    **{cell: of_cell(cell) for cell in CELLS},
    "max": of_pooling(False),
    "average": of_pooling(True),
    "masked attention": of_attention(True),
    "attention": of_attention(False),
}


def test_every_operation_has_a_bench():
    assert {entry.operation for build in BENCHES.values() for entry in build(0).tape.entries} == set(KINDS)


@pytest.mark.parametrize("name", BENCHES)
def test_the_gradient_agrees_with_finite_differences(name):
    for seed in range(6):
        bench = BENCHES[name](seed)
        parameters, rows = bench.rng.normal(0, 0.4, ROOM), bench.rows()
        machine = TapeMachine(bench.tape, parameters)
        if name == "noise_and_dropout":
            found, loss = training_gradient(machine, rows)
        else:
            found, loss = machine.summed_gradient(rows), lambda machine=machine, rows=rows: machine.forward(rows).loss
        places = bench.rng.permutation(bench.used)[:60]
        differences = np.zeros(len(places))
        for k, place in enumerate(places):
            for h in (1e-6, -1e-6):
                machine.parameters[place] = parameters[place] + h
                differences[k] += loss() / (2 * h)
            machine.parameters[place] = parameters[place]
        assert_allclose(found[places], differences, rtol=1e-5, atol=1e-7 * max(1, abs(loss())))
        assert found[: bench.used].any() and not found[bench.used :].any()


def training_gradient(machine, rows):
    """With dropout and the first update's noise. The loss is read from what that pass leaves on the tape."""
    zeros, size = np.zeros((2, ROOM)), len(rows.starts)
    hyper = Hyperparameters(0, 0, parameter_groups((0, ROOM, 1, 0.0)), size, zeros[0], zeros[1], dropout=0.3)
    net = machine._net

    def loss():
        machine.descend(rows, hyper, Monitor(rows, rows, np.empty((1, LOG_WIDTH))), zeros, 0)
        height, memory = net.starts[-(-size // machine._lanes)], net.memory.reshape(-1, machine._lanes)
        (losses, counted) = (net.signals[number] for number in (net.score, machine._tape.counted.number))
        return float((memory[losses[0] :: losses[3]][:height] * memory[counted[0] :: counted[3]][:height]).sum())

    loss()
    return net.gradient.copy(), loss


@pytest.mark.parametrize("name", HIDDEN)
def test_a_dense_network_on_the_tape_equals_the_dense_engine(name):
    rng = np.random.default_rng(3)
    network = Network.create([5, 13, 9, 4], name)
    network = network.changed(parameters=rng.normal(0, 0.5, network.parameters.size))
    tape = Tape(network.parameters.size, (5,))
    x = tape.inputs
    for w, b, hidden in zip(network.tensors[::2], network.tensors[1::2], (name, name, "identity"), strict=True):
        x = activation(tape, "", linear(tape, "", x, Weights(w.start, *w.stored), Weights(b.start, 1, b.size)), hidden)
    softmax_cross_entropy(tape, "", x)
    inputs, labels = rng.normal(size=(150, 5)), rng.integers(4, size=150)
    rows, machine = single_steps(inputs, labels[:, None].astype(float)), TapeMachine(tape, network.parameters)
    dense = network.machine().forward(inputs, np.eye(4)[labels], Loss.cross_entropy)
    assert_allclose(machine.forward(rows).outputs, dense.outputs.T, rtol=0, atol=1e-14)
    assert machine.forward(rows).loss == pytest.approx(dense.loss, rel=1e-14)
    assert machine.forward(rows).mistakes == np.count_nonzero(dense.choices != labels)
    gradient = network.machine().gradient(inputs, np.eye(4)[labels], Loss.cross_entropy)
    assert_allclose(machine.summed_gradient(rows) / 150, gradient, rtol=0, atol=1e-14)


def test_noise_is_standard_normal_and_its_channels_are_independent():
    tape = Tape(0, (1,))
    noise(tape, "", 3)
    z = TapeMachine(tape, np.zeros(0)).forward(single_steps(np.zeros((40_000, 1)))).outputs
    assert_allclose(z.mean(axis=0), 0, atol=0.02)
    assert_allclose(np.cov(z.T), np.eye(3), atol=0.03)
    assert_allclose((np.abs(z) > 2).mean(axis=0), 0.0455, atol=0.004)


def test_a_trace_has_each_operations_value_and_gradient():
    tape = Tape(3, (2,), is_traced=True)
    sums = linear(tape, "sum", tape.inputs, Weights(0, 2, 1), Weights(2, 1, 1))
    squared_error(tape, "loss", activation(tape, "squash", sums, "tanh"))
    x, a, y, _ = TapeMachine(tape, np.array([0.5, -1, 0.25])).trace(single_steps(np.array([[3.0, 1]]), np.ones((1, 1))))
    assert (a.label, a.sources, a.values.item(), y.label, y.sources) == ("sum", (0,), 0.75, "squash", (1,))
    assert x.gradient[0] == pytest.approx(a.gradient.item() * np.array([0.5, -1]))
    assert (y.values.item(), y.gradient.item()) == pytest.approx((np.tanh(0.75), np.tanh(0.75) - 1))
    assert a.gradient.item() == pytest.approx((np.tanh(0.75) - 1) / np.cosh(0.75) ** 2)


@pytest.mark.parametrize(
    "changes",
    [
        {"symbols": np.full(10, 7, np.int16)},
        {"symbols": np.full(10, -1, np.int16)},
        {"symbols": np.zeros(9, np.int16)},
        {"symbols": np.empty(0, np.int16), "numbers": np.zeros(10)},
        {"starts": np.array([-1, 5])},
        {"starts": np.array([0, 2**63 - 1])},
        {"lengths": np.array([6, 1])},
        {"lengths": np.array([0, 1])},
        {"first_counted": np.array([5, 0])},
        {"first_counted": np.array([0])},
        {"targets": np.zeros((1, 1))},
        {"targets": np.zeros((2, 2))},
        {"targets": np.zeros((2, 0))},
        {"channels": 0},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_rows_that_do_not_fit_never_reach_the_compiled_code(changes):
    machine = TapeMachine(of_lookup(0).tape, np.zeros(ROOM))
    rows = sequences(np.zeros(10, np.int16), np.array([0, 5]), np.array([5, 5]), np.array([0, 0]), np.ones((2, 1)))
    assert machine.forward(rows).loss == 5
    with pytest.raises(ValueError, match="fit"):
        machine.forward(rows._replace(**changes))


@pytest.mark.parametrize(
    "record",
    [
        lambda tape: linear(tape, "", tape.inputs, Weights(0, 17, 1)),
        lambda tape: linear(tape, "", tape.inputs, Weights(90, 18, 1)),
        lambda tape: linear(tape, "", tape.inputs, Weights(0, 18, 2), Weights(40, 1, 3)),
        lambda tape: linear(tape, "", Tape(1, (9,)).signal((18,)), Weights(0, 18, 1)),
        lambda tape: lookup(tape, "", tape.inputs, Weights(0, 5, 2)),
        lambda tape: convolve(tape, "", tape.inputs, Weights(0, 32, 1), Weights(40, 1, 1), 4, 1),
        lambda tape: pool(tape, "", tape.inputs, 4, False),
        lambda tape: add(tape, "", tape.inputs, tape.step),
    ],
)
def test_an_operation_that_does_not_fit_is_never_recorded(record):
    with pytest.raises(ValueError, match="fit"):
        record(Tape(100, (3, 3, 2)))
