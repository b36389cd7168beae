"""How one value in a convolutional network comes about, in real numbers."""

from typing import NamedTuple

import numpy as np

from nnsim.analysis.convolutional.inspection import Inspection, layer_at, patch_of
from nnsim.analysis.convolutional.view_state import Spot
from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.names import Floats
from nnsim.model.convolutional.convnet import Conv, Pool
from nnsim.model.notation import is_exact, rounded

_MOST_TERMS = 6
_ROUNDED = [np.pi]  # stands for terms that no number of decimals shows in full


class Working(NamedTuple):
    """One line: the formula, the same with numbers in it, and the result. A ^{…} is an exponent."""

    formula: str
    numbers: str  # with its = or ≈ in front, like the result
    result: str


def channel_sums(inspection: Inspection, spot: Spot) -> Floats:
    """Patch times weights, summed in each channel that goes in."""
    patch = patch_of(inspection, spot)
    assert patch.places is not None
    with np.errstate(all="ignore"):
        return np.asarray(np.nansum(patch.values * inspection.weights(patch.places), axis=(1, 2)))


def arithmetic(inspection: Inspection, spot: Spot, source: int, decimals: int) -> list[Working]:
    """`source` is the channel that gets a term of its own where there are too many for all."""

    def number(value: float) -> str:
        return rounded(float(value), decimals)

    def sign(*values: float) -> str:
        return "=" if all(is_exact(float(value), decimals) for value in values) else "≈"

    def line(formula: str, numbers: str, terms: list[float], result: float) -> Working:
        return Working(formula, numbers and f"{sign(*terms)} {numbers}", f"{sign(*terms, result)} {number(result)}")

    def added(terms: list[float]) -> str:
        return " + ".join(map(number, terms)).replace("+ −", "− ")

    values = inspection.at(spot.layer)
    a, y = (float(part[spot[1:]]) for part in values[:2])
    if spot.layer < 0:
        return [line("x", "", [], y)]
    own, patch = layer_at(inspection.network, spot.layer), patch_of(inspection, spot)
    if isinstance(own, Pool):
        terms = patch.values.ravel().tolist()
        if own.kind == "max":
            listed = ", ".join(map(number, terms)) if len(terms) <= 9 else ""
            return [line("y = the largest in the patch", listed and f"max({listed})", terms, y)]
        terms = terms if len(terms) <= 9 else [sum(terms)]
        return [line("y = the mean of the patch", f"({added(terms)}) / {patch.values.size}", terms, y)]
    sums = channel_sums(inspection, spot)
    is_each = len(sums) <= _MOST_TERMS
    terms = [
        *(sums if is_each else [sums[source], sums.sum() - sums[source]]),
        inspection.network.parameters[patch.bias],
    ]
    formula = "Σ patch ⊙ filter" if isinstance(own, Conv) else "Σ inputs ⊙ weights"
    if len(sums) > 1:
        formula = f"each channel's {formula}" if is_each else "this channel's sum + the others'"
    first = line(f"a = {formula} + b", added(terms), terms, a)
    if own:
        function = ACTIVATIONS[own.activation]
        return [first, line(f"y = {function.title}(a)", "", _ROUNDED * bool(a and not function.is_straight), y)]
    powers = [f"e^{{{number(value)}}}" for value in np.sort(values.sums, None)[::-1][:3]]
    rest = " + …" * (values.sums.size > len(powers))
    return [first, line("y = e^{a} / Σ e^{a}", f"e^{{{number(a)}}} / ({' + '.join(powers)}{rest})", _ROUNDED, y)]
