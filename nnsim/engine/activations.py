"""The activation functions. Each takes a summing junction a and gives the output φ(a) and the slope φ′(a).

Each is declared here with all that nnsim knows about it. Menus, the walkthrough and the exports follow from that.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from nnsim.engine.compiling import choose, compiled, elementwise, flat, inlined, interleaved, matrix, switch
from nnsim.engine.elementary import SINE_RANGE, exponentials, log1p, sine_and_cosine
from nnsim.engine.names import TIE, Choice, Floats

LEAK = 0.01
# Adds an ONNX node and gives the name of its result, as in g("Add", a, 1).
OnnxGraph = Callable[..., str]


@dataclass(frozen=True, kw_only=True)
class Activation(Choice):
    number: int
    on_layer: Callable[[Floats, Floats, Floats], None]
    latex: tuple[str, str] | None  # φ(a) and φ′(a). A semicolon parts the case a > 0 from the rest.
    numpy: str  # the body of a function of a. It never overflows, however large a is.
    torch: str  # a module of torch.nn or, where PyTorch has none, an expression in a
    # onnxruntime has no float64 Elu, Softplus or Gelu, its LeakyRelu has a float32 slope, and it fuses
    # a · Sigmoid(a) into a float32 operator. So these are put together from simpler operators.
    onnx: Callable[[OnnxGraph, str], str]
    rises: bool = True  # it never falls
    is_straight: bool = False  # it is made of straight pieces, so an exact a gives an exact y
    low: float = 0.0  # an output neuron's target for a point that is not of its class

    @property
    def threshold(self) -> float:
        """A lone output neuron chooses the second class above this: midway between its two targets."""
        return (self.low + 1) / 2


ACTIVATIONS: dict[str, Activation] = {}


def activation[Function: Callable[..., Any]](
    title: str, hint: str, whole_layer: bool = False, **facts: Any
) -> Callable[[Function], Function]:
    """Declare a function of one number or, with `whole_layer`, one that fills a layer's outputs and slopes."""

    def declare(function: Function) -> Function:
        pasted = inlined(function)
        on_layer = pasted if whole_layer else elementwise(pasted)
        ACTIVATIONS[function.__name__] = Activation(title, hint, number=len(ACTIVATIONS), on_layer=on_layer, **facts)
        return pasted

    return declare


@activation(
    "Step",
    "1 if a is above 0, else 0: the neuron fires or it does not.",
    is_straight=True,
    latex=("1;0", "0"),
    numpy=f"return np.where(a > {TIE}, 1.0, 0.0)  # rounding must not move a point off the line a = 0",
    torch=f"(a > {TIE}) + 0 * a  # 0 * a gives it a slope, of 0",
    onnx=lambda g, a: g("Where", g("Greater", a, TIE), 1, 0),
)
def step(a: float) -> tuple[float, float]:
    return (1.0 if a > TIE else 0.0), 0.0


@activation(
    "Identity",
    "Passes a on unchanged, so the layer stays linear.",
    is_straight=True,
    latex=("a", "1"),
    numpy="return a",
    torch="nn.Identity()",
    onnx=lambda _, a: a,
)
def identity(a: float) -> tuple[float, float]:
    return a, 1.0


_SIGMOID = r"\frac{1}{1 + e^{-a}}"


def _onnx_decay(g: OnnxGraph, a: str) -> str:
    """e^−|a|, which never overflows."""
    return g("Exp", g("Neg", g("Abs", a)))


def _onnx_sigmoid(g: OnnxGraph, a: str) -> str:
    return g("Div", g("Exp", g("Min", a, 0)), g("Add", _onnx_decay(g, a), 1))


@activation(
    "Sigmoid",
    "A smooth step from 0 to 1.",
    latex=(_SIGMOID, r"y\,(1 - y)"),
    numpy="return np.exp(-np.logaddexp(0, -a))  # 1 / (1 + exp(-a)), without overflow",
    torch="nn.Sigmoid()",
    onnx=_onnx_sigmoid,
)
def sigmoid(a: float) -> tuple[float, float]:
    """1 / (1 + e⁻ᵃ), arranged so that the exponential never overflows."""
    e, _ = exponentials(-abs(a))
    larger = 1.0 / (1.0 + e)
    smaller = e * larger
    return choose(a >= 0.0, larger, smaller), larger * smaller


@activation(
    "Tanh",
    "A smooth step from −1 to 1.",
    low=-1.0,
    latex=(r"\tanh a", "1 - y^2"),
    numpy="return np.tanh(a)",
    torch="nn.Tanh()",
    onnx=lambda g, a: g("Tanh", a),
)
def tanh(a: float) -> tuple[float, float]:
    _, e_minus_1 = exponentials(-2.0 * abs(a))
    y = math.copysign(e_minus_1 / (2.0 + e_minus_1), a)
    return y, 1.0 - y * y


@activation(
    "ReLU",
    "0 for a negative a, else a itself. The bend makes it non-linear.",
    is_straight=True,
    latex=("a;0", "1;0"),
    numpy="return np.maximum(a, 0)",
    torch="nn.ReLU()",
    onnx=lambda g, a: g("Relu", a),
)
def relu(a: float) -> tuple[float, float]:
    return (0.0, 0.0) if a <= 0.0 else (a, 1.0)


@activation(
    "Softmax",
    "Turns the outputs into shares that add up to 1, one for each class.",
    whole_layer=True,
    latex=None,
    numpy="e = np.exp(a - a.max(axis=1, keepdims=True))\nreturn e / e.sum(axis=1, keepdims=True)",
    torch="nn.Softmax(dim=1)",
    onnx=lambda g, a: g("Softmax", a, axis=1),
)
def softmax(a: Floats, y: Floats, slope: Floats) -> None:
    """eᵃ / Σeᵃ down each column. Subtracting the column's largest a changes nothing and avoids overflow."""
    neurons, samples = a.shape
    largest = total = matrix(slope, 0, 1, samples)
    for j in range(neurons):
        for s in range(samples):
            largest[0, s] = a[j, s] if j == 0 or a[j, s] > largest[0, s] else largest[0, s]
    for j in range(neurons):
        for s in range(samples):
            y[j, s] = a[j, s] - largest[0, s]
    values, slopes = flat(y), flat(slope)
    for k in range(values.size):
        values[k] = exponentials(values[k])[0]
    for j in range(neurons):
        for s in range(samples):
            total[0, s] = y[j, s] + (total[0, s] if j else 0.0)
    for j in range(neurons):
        for s in range(samples):
            y[j, s] /= total[0, s]
    for k in range(values.size):
        slopes[k] = values[k] * (1.0 - values[k])  # ∂yⱼ/∂aⱼ only; the losses add the terms between neurons


@activation(
    "Leaky ReLU",
    "Like ReLU, but 1% of a negative a gets through.",
    basic=False,
    is_straight=True,
    latex=(rf"a;{LEAK}\,a", f"1;{LEAK}"),
    numpy=f"return np.where(a > 0, a, {LEAK} * a)",
    torch=f"nn.LeakyReLU({LEAK})",
    onnx=lambda g, a: g("Max", a, g("Mul", a, LEAK)),
)
def leaky_relu(a: float) -> tuple[float, float]:
    return (a, 1.0) if a > 0.0 else (LEAK * a, LEAK)


def _onnx_elu(g: OnnxGraph, a: str) -> str:
    """eᵇ − 1 is tanh(b/2)(eᵇ + 1), which keeps its digits near 0."""
    b = g("Min", a, 0)
    return g("Add", g("Max", a, 0), g("Mul", g("Tanh", g("Mul", b, 0.5)), g("Add", g("Exp", b), 1)))


@activation(
    "ELU",
    "Like ReLU, but it bends smoothly down to −1.",
    basic=False,
    latex=("a;e^a - 1", "1;e^a"),
    numpy="return np.where(a > 0, a, np.expm1(np.minimum(a, 0)))",
    torch="nn.ELU()",
    onnx=_onnx_elu,
)
def elu(a: float) -> tuple[float, float]:
    e, e_minus_1 = exponentials(-abs(a))
    return (a, 1.0) if a > 0.0 else (e_minus_1, e)


def _onnx_softplus(g: OnnxGraph, a: str) -> str:
    """What rounding takes from 1 + e is given back after the logarithm."""
    e = _onnx_decay(g, a)
    total = g("Add", e, 1)
    lost = g("Div", g("Sub", e, g("Sub", total, 1)), total)
    return g("Add", g("Max", a, 0), g("Add", g("Log", total), lost))


@activation(
    "Softplus",
    "A ReLU with a rounded corner: ln(1 + eᵃ).",
    basic=False,
    latex=(r"\ln(1 + e^a)", _SIGMOID),
    numpy="return np.logaddexp(0, a)  # ln(1 + exp(a)), without overflow",
    torch="nn.Softplus(threshold=40)",  # the usual threshold of 20 is exact only in float32
    onnx=_onnx_softplus,
)
def softplus(a: float) -> tuple[float, float]:
    """ln(1 + eᵃ), which is max(a, 0) + ln(1 + e^−|a|)."""
    e, _ = exponentials(-abs(a))
    return choose(a <= 0.0, 0.0, a) + log1p(e), sigmoid(a)[0]


@activation(
    "SiLU",
    "a times sigmoid(a): a smooth ReLU with a small dip.",
    basic=False,
    rises=False,
    latex=(rf"a\,s,\ s = {_SIGMOID}", r"s + a\,s\,(1 - s)"),
    numpy="return a * np.exp(-np.logaddexp(0, -a))  # a * sigmoid(a), without overflow",
    torch="nn.SiLU()",
    onnx=lambda g, a: g("Mul", a, _onnx_sigmoid(g, a)),
)
def silu(a: float) -> tuple[float, float]:
    gate, gate_slope = sigmoid(a)
    return a * gate, gate + a * gate_slope


def _onnx_gelu(g: OnnxGraph, a: str) -> str:
    b = g("Min", g("Max", a, -30), 30)
    inner = g("Add", b, g("Mul", g("Mul", g("Mul", b, b), b), 0.044715))
    return g("Mul", a, _onnx_sigmoid(g, g("Mul", inner, 2 * math.sqrt(2 / math.pi))))


@activation(
    "GELU",
    "The smooth ReLU that language models use.",
    basic=False,
    rises=False,
    latex=(
        r"\tfrac{1}{2}a\,(1 + u),\ u = \tanh\big(c\,(a + 0.044715\,a^3)\big),\ c = \sqrt{2/\pi}",
        r"\tfrac{1}{2}\big(1 + u + a\,c\,(1 - u^2)(1 + 0.134145\,a^2)\big)",
    ),
    numpy="b = np.clip(a, -30, 30)  # tanh is flat from there on, and the cube could overflow\n"
    "return 0.5 * a * (1 + np.tanh(np.sqrt(2 / np.pi) * (b + 0.044715 * b**3)))",
    torch='nn.GELU(approximate="tanh")',
    onnx=_onnx_gelu,
)
def gelu(a: float) -> tuple[float, float]:
    """½a(1 + tanh u) with u = √(2/π)(a + 0.044715a³), which is a · sigmoid(2u)."""
    b = 30.0 if a > 30.0 else -30.0 if a < -30.0 else a  # beyond ±30 the gate is 0 or 1, and a³ may overflow
    scale = 2.0 * math.sqrt(2.0 / math.pi)
    gate, gate_slope = sigmoid(scale * (b + 0.044715 * b * b * b))
    return a * gate, gate + b * gate_slope * scale * (1.0 + 3 * 0.044715 * b * b)


@activation(
    "Sine",
    "sin a: a wave, good for patterns that repeat.",
    whole_layer=True,
    basic=False,
    rises=False,
    latex=(r"\sin a", r"\cos a"),
    numpy="return np.sin(a)",
    torch="torch.sin(a)",
    onnx=lambda g, a: g("Sin", a),
)
def sine(sums: Floats, outputs: Floats, slopes: Floats) -> None:
    a, y, slope = flat(sums), flat(outputs), flat(slopes)
    for k in range(a.size):
        y[k], slope[k] = sine_and_cosine(a[k])
    for k in range(a.size):
        if abs(a[k]) > SINE_RANGE:
            y[k], slope[k] = math.sin(a[k]), math.cos(a[k])


# Each activation has a loop of its own, because a choice inside the loop would stop its vectorisation.
_activate = switch([each.on_layer for each in ACTIVATIONS.values()])


def _activate_layer(number: int, sums: Floats, outputs: Floats, slopes: Floats) -> None:
    """Fill a layer's outputs and slopes from its sums, all (neurons, samples)."""
    _activate(number, sums, outputs, slopes)


activate, activate_many = compiled(_activate_layer), interleaved(_activate_layer)


HIDDEN_ACTIVATIONS = {name: choice for name, choice in ACTIVATIONS.items() if name != "softmax"}
