"""One neuron at the probe: its equation with the real numbers, and its place on its curve."""

from typing import NamedTuple

import numpy as np

from nnsim.analysis.dense.signals import activation_curve, signals_at
from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.names import Floats
from nnsim.model.dense.network import Neuron
from nnsim.model.experiment import Experiment
from nnsim.model.notation import is_exact, rounded, subscript

_MOST_TERMS = 8


class WorkedLine(NamedTuple):
    rule: str
    working: str
    result: str = ""


class NeuronReading(NamedTuple):
    a: float
    y: float
    lines: list[WorkedLine]
    curve: Floats  # (points, 2)


def _sign(decimals: int, *values: float) -> str:
    return "=" if all(is_exact(float(value), decimals) for value in values) else "≈"


def read_neuron(experiment: Experiment, neuron: Neuron, probe: tuple[float, ...], decimals: int) -> NeuronReading:
    network, (layer, place), signals = experiment.network, neuron, signals_at(experiment, probe)
    w, b, received = network.weights[layer][:, place], float(network.biases[layer][place]), signals.outputs[layer]
    a, y = float(signals.sums[layer][place]), float(signals.outputs[layer + 1][place])

    def term(weight: float, value: float | None = None) -> str:
        factor = "" if value is None else rounded(value, decimals)
        factor = factor and f"\u00a0×\u00a0{f'({factor})' if factor.startswith('−') else factor}"
        return (
            f"{'−' if rounded(weight, decimals).startswith('−') else '+'}\u00a0{rounded(abs(weight), decimals)}{factor}"
        )

    shown = len(w) if len(w) <= _MOST_TERMS else _MOST_TERMS - 2
    terms = [*map(term, w[:shown], received, strict=False), *["+ …"] * (shown < len(w)), term(b)]
    working = " ".join(terms).removeprefix("+\u00a0")
    working = "−" + working[2:] if working.startswith("−\u00a0") else working
    letter = "y" if layer else "x"
    symbols = [f"w{subscript(i)}{letter}{subscript(i)}" for i in range(1, len(w) + 1)]
    symbols = symbols if len(symbols) <= 3 else [symbols[0], "…", symbols[-1]]
    name = network.activations[layer]
    function = ACTIVATIONS[name].title if "lu" in name else name
    lines = [
        WorkedLine(f"a = {' + '.join([*symbols, 'b'])}", ""),
        WorkedLine(
            "",
            f"{_sign(decimals, *w, *received, b)} {working} {_sign(decimals, *w, *received, b, a)}",
            rounded(a, decimals),
        ),
        WorkedLine(
            f"y = {function}(a) ",
            _sign(decimals, y) if ACTIVATIONS[name].is_straight or not a else "≈",
            rounded(y, decimals),
        ),
    ]
    if layer == network.depth - 1 and (scale := experiment.encoding.target_scale):
        own = y * scale.deviations[place] + scale.means[place]
        title = experiment.dataset.target_columns[place].name
        lines.append(WorkedLine(f"{title} ", "≈", rounded(own, decimals, scale.deviations[place])))

    reach = 4.0 * 2.0 ** max(0, np.ceil(np.log2(max(min(abs(a), 1e300), 1) / 3.9))) if np.isfinite(a) else 4.0
    # The points beside 0 keep a step's edge upright.
    along = np.sort(np.concatenate([np.linspace(-reach, reach, 81), np.linspace(-4, 4, 20), [1e-9]]))
    heights = activation_curve(name, along, np.delete(signals.sums[layer], place))
    return NeuronReading(a, y, lines, np.column_stack([along, np.nan_to_num(heights)]))


def input_lines(experiment: Experiment, neuron: Neuron, probe: tuple[float, ...], decimals: int) -> list[WorkedLine]:
    """What the network makes of the probe's own units: for one input, or for a first-layer neuron's scaled ones."""
    encoding, columns = experiment.encoding, experiment.dataset.input_columns
    x, scale = encoding.encode(np.array([probe]))[0], encoding.input_scale
    if neuron.layer < 0:
        feature = encoding.features[neuron.place]
        lines = [
            WorkedLine(
                f"{feature.title(columns)} ", _sign(decimals, x[neuron.place]), rounded(x[neuron.place], decimals)
            )
        ]
        if not scale or feature.kind == "is":
            return lines
        for place in dict.fromkeys(feature.factors):
            numbers = (probe[place], scale.means[place], scale.deviations[place])
            own, mean, deviation = (rounded(number, decimals, numbers[2]) for number in numbers)
            scaled = rounded((numbers[0] - numbers[1]) / numbers[2], decimals)
            lines.insert(
                -1, WorkedLine(f"{columns[place].name}, standardised ", f"≈ ({own} − {mean}) / {deviation} ≈", scaled)
            )
        return lines
    if neuron.layer > 0 or not scale:
        return []
    pairs = [(f.column, value) for f, value in zip(encoding.features, x, strict=True) if f.kind == "value"]
    changes = [
        f"{rounded(probe[place], decimals, scale.deviations[place])}\u00a0→\u00a0{rounded(value, decimals)}"
        for place, value in pairs[:4]
    ]
    return [WorkedLine(f"standardised: {', '.join(changes)}{', …' * (len(pairs) > 4)}", "")]
